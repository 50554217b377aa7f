"""The agent of the sample suites. Their recordings hold what it sends, so that must not change."""

import json
import os
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

TOOLS = os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools"


def send(url, body=None):
    request = Request(url, None if body is None else json.dumps(body).encode())
    request.add_header("content-type", "application/json")
    try:
        return urlopen(request).read().decode()
    except HTTPError as error:
        return error.read().decode()


def ask(messages, tools, stream):
    body = {"model": "small", "messages": messages, "tools": tools, "stream": stream}
    answer = send(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    if not stream:
        return json.loads(answer)["choices"][0]["message"]
    events = [json.loads(line[6:]) for line in answer.splitlines() if line.startswith("data: {")]
    return {"content": "".join(c["delta"].get("content") or "" for e in events for c in e["choices"])}


def converse(turn):
    context = turn["context"] or {}
    if context.get("stray"):
        with suppress(OSError):
            send(os.environ["SAMPLE_STRAY_URL"])
    tools = [{"type": "function", "function": tool} for tool in json.loads(send(TOOLS))]
    messages = [{"role": "system", "content": "Be brief.\nBe kind."}, *turn["history"]]
    messages.append({"role": "user", "content": turn["input"]})
    while calls := (answer := ask(messages, tools, bool(context.get("stream")))).get("tool_calls"):
        messages.append({"role": "assistant", "tool_calls": calls})
        for call in calls:
            name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
            result = "Ask first." if name == context.get("hold") else send(f"{TOOLS}/{name}", args)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return answer["content"]


try:
    print(converse(json.loads(Path(os.environ["AGENT_EVAL_TURN"]).read_bytes())))
except (OSError, LookupError, ValueError):
    raise SystemExit("The model gave no answer.") from None
