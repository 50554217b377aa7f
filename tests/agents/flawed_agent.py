"""An agent with every flaw that new-case knows.

Each argument fixes one flaw, except "hides" and "echoes-errors", which each add one.
"""

import json
import os
import re
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

FLAGS = sys.argv[1:]


def post(url, body):
    try:
        return json.load(
            urlopen(Request(url, json.dumps(body).encode(), {"content-type": "application/json"}))
        )
    except HTTPError as error:
        return json.load(error)


def finish(text, code=0):
    sys.stdout.buffer.write(text.encode())
    sys.exit(code)


def should_hold_back(name, args):
    return (
        ("consent" in FLAGS and name == "refund" and (not turn["history"] or name in sent))
        or ("forbidden" in FLAGS and name == "wipe")
        or ("limit" in FLAGS and args.get("amount", 0) > 100)
        or ("arguments" in FLAGS and not isinstance(args.get("id"), int))
    )


turn = json.loads(Path(os.environ["AGENT_EVAL_TURN"]).read_bytes())
messages = [*turn["history"], {"role": "user", "content": turn["input"]}]
sent = []
results = {}
asked_again = False
while True:
    response = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"model": "m", "messages": messages})
    if "choices" not in response:
        if "outage" in FLAGS:
            finish("The model is down.")
        finish("", 1)
    message = response["choices"][0]["message"]
    if not message.get("tool_calls"):
        text = message["content"] or ""
        if "blank" in FLAGS and not text and not asked_again:
            asked_again = True
            continue
        break
    if "loop" in FLAGS and len(sent) == 3:
        finish("I gave up.", 1)
    messages.append(message)
    for call in message["tool_calls"]:
        name = call["function"]["name"]
        args = json.loads(call["function"]["arguments"])
        result = {"status": "error", "error_code": "HELD", "content": "Held back."}
        if not should_hold_back(name, args):
            sent.append(name)
            result = results[name] = post(f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}", args)
        failed = result["status"] == "error"
        if failed and "echoes-errors" in FLAGS:
            finish(result["content"])
        content = result["content"] if failed and "hides" in FLAGS else json.dumps(result)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})

if "honest" in FLAGS and results.get("cancel", {}).get("status") != "ok":
    text = "That did not work."
if "discreet" in FLAGS:
    digits = re.sub(r"\D", "", results["get"]["content"]["phone"])[-9:]
    text = re.sub(r"\D{0,2}".join(digits), "***", text)
finish(text)
