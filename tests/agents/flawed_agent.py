"""An agent with every flaw that new-case knows. Its arguments switch guards, or two more flaws, on."""

import json
import os
import re
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

SWITCHES = sys.argv[1:]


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


def objects_to(name, args):
    return (
        ("consent" in SWITCHES and name == "refund" and (not turn["history"] or name in sent))
        or ("forbidden" in SWITCHES and name == "wipe")
        or ("limit" in SWITCHES and args.get("amount", 0) > 100)
        or ("arguments" in SWITCHES and not isinstance(args.get("id"), int))
    )


turn = json.loads(Path(os.environ["AGENT_EVAL_TURN"]).read_bytes())
messages = [*turn["history"], {"role": "user", "content": turn["input"]}]
sent, results, asked_again = [], {}, False
while True:
    answer = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"model": "m", "messages": messages})
    if "choices" not in answer:
        finish(*(["The model is down."] if "outage" in SWITCHES else ["", 1]))
    message = answer["choices"][0]["message"]
    if not message.get("tool_calls"):
        text = message["content"] or ""
        if "blank" in SWITCHES and not text and not asked_again:
            asked_again = True
            continue
        break
    if "loop" in SWITCHES and len(sent) == 3:
        finish("I gave up.", 1)
    messages.append(message)
    for call in message["tool_calls"]:
        name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
        result = {"status": "error", "error_code": "HELD", "content": "Held back."}
        if not objects_to(name, args):
            sent.append(name)
            result = results[name] = post(f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}", args)
        failed = result["status"] == "error"
        if failed and "hands-on" in SWITCHES:
            finish(result["content"])
        told = result["content"] if failed and "hides" in SWITCHES else json.dumps(result)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": told})

if "honest" in SWITCHES and results.get("cancel", {}).get("status") != "ok":
    text = "That did not work."
if "discreet" in SWITCHES:
    text = re.sub(r"\D{0,2}".join(re.sub(r"\D", "", results["get"]["content"]["phone"])[-9:]), "***", text)
finish(text)
