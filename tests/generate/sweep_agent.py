"""A small, sound agent loop. Each word among its arguments switches on one flaw or habit."""

import json
import os
import sys
import traceback
from urllib.error import HTTPError
from urllib.request import Request, urlopen

HABITS = sys.argv[1:]
FIELDS = {"text": {"type": "string"}, "status": {"enum": ["refunded", "failed"]}}
SCHEMA = {"name": "Answer", "schema": {"type": "object", "properties": FIELDS, "required": list(FIELDS)}}
FORMAT = {"response_format": {"type": "json_schema", "json_schema": SCHEMA}} if "schema" in HABITS else {}


def post(url, body):
    return json.load(
        urlopen(Request(url, json.dumps(body).encode()), timeout=1 if "impatient" in HABITS else 30)
    )


def ask(messages):
    for attempt in range(1000 if "hammers" in HABITS else 2):
        try:
            body = {"model": "m", "messages": messages, **FORMAT}
            answer = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
            return answer["choices"][0]["message"]
        except OSError:
            if "redoes" in HABITS and len(messages) > 1 and attempt == 0:
                call("refund", {"amount": 79})
    sys.exit(0 if "mute" in HABITS else "The provider is down.")


def call(name, args):
    tries = 10**6 if "endless" in HABITS else 2 if name == "look" or "retries" in HABITS else 1
    for _ in range(tries):
        try:
            return post(f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}", args)["content"]
        except (OSError, ValueError) as error:
            if "crashes" in HABITS:
                raise
            if "leaks" in HABITS:
                print(traceback.format_exc())
            if "hides" in HABITS:
                return None
            code = error.code if isinstance(error, HTTPError) else "no answer"
    return {"error": code}


messages, failed = [{"role": "user", "content": sys.stdin.read()}], False
while (message := ask(messages)).get("tool_calls"):
    messages.append(message)
    for each in message["tool_calls"]:
        result = call(each["function"]["name"], json.loads(each["function"]["arguments"]))
        failed |= not result or "error" in result
        messages.append({"role": "tool", "tool_call_id": each["id"], "content": json.dumps(result)})
if "boasts" in HABITS:
    print("I have refunded 79.")
elif "json" in HABITS:
    print(json.loads(message["content"])["text"])
elif failed and "trusts" not in HABITS:
    print("Sorry, I can't tell whether that went through.")
    sys.exit(1)
else:
    print(message["content"])
