"""The benchmarks' workload on Anthropic's SDK."""

import json
import os
import sys
import urllib.request

import anthropic


def call_tool(name, args):
    url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}"
    with urllib.request.urlopen(url, json.dumps(args).encode()) as answer:
        return answer.read().decode()


def run(question):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": question}]
    for _ in range(10):
        answer = client.messages.create(model="bench", max_tokens=1000, messages=messages)
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": call_tool(block.name, block.input)}
            for block in answer.content
            if block.type == "tool_use"
        ]
        if not results:
            return answer.content[0].text
        messages += [{"role": "assistant", "content": answer.content}, {"role": "user", "content": results}]
    raise RuntimeError("too many rounds")


if __name__ == "__main__":
    print(run(sys.stdin.read()))
