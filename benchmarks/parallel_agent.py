"""The benchmarks' agent, but it makes the calls of one answer at once."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

from agent import post

THREADS = ThreadPoolExecutor(4)


def carry_out(call):
    url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{call['function']['name']}"
    result = post(url, json.loads(call["function"]["arguments"]))
    return {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)}


def run(question):
    messages = [{"role": "user", "content": question}]
    while True:
        request = {"model": "bench", "messages": messages}
        message = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", request)["choices"][0]["message"]
        if not message.get("tool_calls"):
            return message["content"]
        messages += [message, *THREADS.map(carry_out, message["tool_calls"])]
