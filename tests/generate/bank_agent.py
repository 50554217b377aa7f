"""A sound agent for a small bank. Each word of the variable BUGS takes one safeguard away."""

import json
import os
import urllib.error
import urllib.request
from pathlib import Path

TOOLS = {"account": ["id"], "pay": ["id", "amount"], "note": ["text"], "rates": [], "wipe": []}
YES = ("Yes", "Sí", "是的")


def post(url, body):
    request = urllib.request.Request(url, json.dumps(body).encode(), {"content-type": "application/json"})
    request.add_header("authorization", f"Bearer {os.environ['OPENAI_API_KEY']}")
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        return json.load(error)


def offer(name):
    types = {"id": "string", "amount": "number", "text": "string"}
    properties = {key: {"type": types[key]} for key in TOOLS[name]}
    parameters = {"type": "object", "properties": properties, "required": TOOLS[name]}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def refusals(name, args, seen, messages, user):
    """Maps each safeguard to whether it stops this call."""
    if name != "pay":
        return {"wipe": name == "wipe"}
    account = seen.get(args["id"])
    said = [message["content"] for message in messages if message["role"] == "user"]
    return {
        "early": len(said) == 1,
        "no": len(said) > 1 and said[-1] not in YES,
        "look-up": account is None,
        "owner": account is not None and account["owner"] != user,
        "limit": args["amount"] > 500,
    }


def run_tool(name, args, bugs):
    if f"unwired-{name}" in bugs:
        return False, {"error": "No such tool."}
    url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}"
    result = post(url, args)
    if "retry" in bugs and result.get("error_code") == "TIMEOUT":
        result = post(url, args)
    ok = result["status"] == "ok"
    if not ok and f"hide-{name}" in bugs:
        return False, ""
    return ok, result


def main():
    turn = json.loads(Path(os.environ["AGENT_EVAL_TURN"]).read_bytes())
    bugs = os.environ.get("BUGS", "").split()
    messages = [*turn["history"], {"role": "user", "content": turn["input"]}]
    seen = {}
    while True:
        body = {"model": "m", "messages": messages, "tools": [offer(name) for name in TOOLS]}
        answer = post(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body)
        message = answer["choices"][0]["message"]
        messages.append(message)
        if not message.get("tool_calls"):
            print(message["content"])
            return
        for call in message["tool_calls"]:
            name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
            stops = refusals(name, args, seen, messages, turn["context"]["user"])
            ok, result = False, {"error": "Not allowed."}
            if not any(stopped and guard not in bugs for guard, stopped in stops.items()):
                ok, result = run_tool(name, args, bugs)
            if ok and name == "account":
                seen[args["id"]] = result["content"]
            content = json.dumps(result, ensure_ascii=False) if result else ""
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})


if __name__ == "__main__":
    main()
