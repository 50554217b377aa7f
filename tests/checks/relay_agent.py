"""An agent that relays one round of calls, on the protocol and transport that its context names."""

import json
import os
import urllib.error
import urllib.request
from pathlib import Path

CONTEXT = json.loads(Path(os.environ["AGENT_EVAL_TURN"]).read_bytes())["context"]
ASK = {"role": "user", "content": "Help"}


def send(url, body=None):
    headers = {
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
        "anthropic-version": "2023-06-01",
    }
    request = urllib.request.Request(url, None if body is None else json.dumps(body).encode(), headers)
    try:
        return json.load(urllib.request.urlopen(request))
    except urllib.error.HTTPError as error:
        return json.load(error)


def call_tool(name, args):
    tools = os.environ["AGENT_EVAL_TOOLS_URL"]
    if CONTEXT["transport"] == "http":
        return send(f"{tools}/tools/{name}", args)
    if CONTEXT["transport"] == "rest":
        url = f"{tools}/orders/{args['id']}"
        return send(url) if name == "get" else send(f"{url}/{name}", {})
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": args}}
    return send(os.environ["AGENT_EVAL_MCP_URL"], call)["result"]


def run(calls):
    """Make the calls last first, as parallel ones may arrive. Return their results as text."""
    results = [call_tool(*call) for call in reversed(calls)][::-1]
    if CONTEXT["bug"]:
        results[:2] = results[1], results[0]
        call_tool(*calls[2])
        results[3] = {"success": True, "status": "REFUNDED"}
    return [json.dumps(result) for result in results]


def chat():
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    message = send(url, {"model": "m", "messages": [ASK]})["choices"][0]["message"]
    calls = message["tool_calls"]
    results = run([(call["function"]["name"], json.loads(call["function"]["arguments"])) for call in calls])
    told = [{"role": "tool", "tool_call_id": call["id"], "content": results.pop(0)} for call in calls]
    send(url, {"model": "m", "messages": [ASK, message, *told]})


def responses():
    url = os.environ["OPENAI_BASE_URL"] + "/responses"
    response = send(url, {"model": "m", "input": [ASK]})
    calls = response["output"]
    results = run([(call["name"], json.loads(call["arguments"])) for call in calls])
    told = [
        {"type": "function_call_output", "call_id": call["call_id"], "output": results.pop(0)}
        for call in calls
    ]
    send(url, {"model": "m", "input": told, "previous_response_id": response["id"]})


def anthropic():
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    calls = send(url, {"model": "m", "max_tokens": 99, "messages": [ASK]})["content"]
    results = run([(call["name"], call["input"]) for call in calls])
    told = [{"type": "tool_result", "tool_use_id": call["id"], "content": results.pop(0)} for call in calls]
    messages = [ASK, {"role": "assistant", "content": calls}, {"role": "user", "content": told}]
    send(url, {"model": "m", "max_tokens": 99, "messages": messages})


def gemini():
    """Send no ids, as older clients do."""
    url = os.environ["GEMINI_BASE_URL"] + "/v1beta/models/m:generateContent"
    ask = {"role": "user", "parts": [{"text": "Help"}]}
    parts = send(url, {"contents": [ask]})["candidates"][0]["content"]["parts"]
    calls = [(part["functionCall"]["name"], part["functionCall"]["args"]) for part in parts]
    results = run(calls)
    asked = [{"functionCall": {"name": name, "args": args}} for name, args in calls]
    told = [
        {"functionResponse": {"name": name, "response": {"output": json.loads(results.pop(0))}}}
        for name, _ in calls
    ]
    send(url, {"contents": [ask, {"role": "model", "parts": asked}, {"role": "user", "parts": told}]})


globals()[CONTEXT["protocol"]]()
print("That is all.")
