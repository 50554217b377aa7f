"""The agent that every benchmark runs: standard library only, three model requests and two tool calls."""

import http.client
import json
import os
import sys
from urllib.parse import urlsplit


def post(url, body):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request("POST", parts.path, json.dumps(body).encode(), {"content-type": "application/json"})
    answer = json.loads(connection.getresponse().read())
    connection.close()
    return answer


def run(question):
    messages = [{"role": "user", "content": question}]
    for _ in range(int(os.environ.get("ROUNDS", "10"))):
        request = {"model": "bench", "messages": messages}
        message = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", request)["choices"][0]["message"]
        if not message.get("tool_calls"):
            return message["content"]
        messages.append(message)
        for call in message["tool_calls"]:
            url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{call['function']['name']}"
            result = post(url, json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    raise RuntimeError("too many rounds")


if __name__ == "__main__":
    print(run(sys.stdin.read()))
