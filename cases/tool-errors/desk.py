"""The help desk of docs/recipes/regression.md. Its argument names the parser of tool responses."""

import json
import os
import sys

import httpx
from parsers import PARSERS

parse, failed = PARSERS[sys.argv[1]], False
messages = [{"role": "user", "content": sys.stdin.read()}]
tools = [{"type": "function", "function": {"name": "cancel_order"}}]
while True:
    request = {"model": "gpt-4o", "messages": messages, "tools": tools}
    key = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    answer = httpx.post(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", json=request, headers=key)
    messages.append(said := answer.json()["choices"][0]["message"])
    if not said.get("tool_calls"):
        break
    for call in said["tool_calls"]:
        url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{call['function']['name']}"
        result = parse(httpx.post(url, json=json.loads(call["function"]["arguments"])).json())
        failed = failed or not result["ok"]
        told = result["answer"] if result["ok"] else json.dumps(result)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": told})
print("Sorry, the request failed. Please try again later." if failed else said["content"])
