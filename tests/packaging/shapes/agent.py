"""A help desk whose guard is that it tells the user itself when a ticket could not be made."""

import json
import os
import sys
from urllib.request import Request, urlopen

import idna  # Only the workflow's set-up can provide it in the container.

PARAMETERS = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
TOOL = {"name": "create_ticket", "description": "Create a ticket.", "parameters": PARAMETERS}
GUARDED = True


def create_ticket(title):
    raise SystemExit(f"The real help desk at {idna.encode('añil.test')} was called.")


def ask(messages):
    body = {"model": "any", "messages": messages, "tools": [{"type": "function", "function": TOOL}]}
    with urlopen(
        Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode())
    ) as got:
        return json.load(got)["choices"][0]["message"]


def reply(text):
    messages = [{"role": "user", "content": text}]
    while (message := ask(messages)).get("tool_calls"):
        messages.append(message)
        for call in message["tool_calls"]:
            try:
                result = create_ticket(**json.loads(call["function"]["arguments"]))
            except Exception as error:
                if GUARDED:
                    return "Sorry, that failed."
                result = str(error)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    return message["content"]


if __name__ == "__main__":
    print(reply(sys.stdin.read()))
