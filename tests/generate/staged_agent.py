"""Two agents on the standard library: a loop between two other stages, and a model that acts in code."""

import json
import os
import sys
from pathlib import Path
from urllib.request import Request, urlopen

PARAMETERS = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
TOOLS = [{"type": "function", "function": {"name": "get_order", "parameters": PARAMETERS}}]
CODE_PROMPT = "Act in <code></code>, and end with final_answer(text). You have:\ndef get_order(order: str)"


def tool(function):
    return function


@tool
def get_order(order: str) -> str:
    Path("a-real-tool-ran").touch()
    return "Paid"


def ask(system, messages, **options):
    body = {"model": "m", "messages": [{"role": "system", "content": system}, *messages], **options}
    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    with urlopen(Request(url, json.dumps(body).encode(), {"content-type": "application/json"})) as response:
        return json.load(response)["choices"][0]["message"]


def in_stages(messages):
    plan = ask("Make a plan.", messages)["content"]
    while (message := ask(f"Follow the plan.\n{plan}", messages, tools=TOOLS)).get("tool_calls"):
        messages.append(message)
        for call in message["tool_calls"]:
            result = get_order(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    ask("Note what to remember.", [*messages, message])
    return message["content"]


def in_code(messages):
    answers = []
    while not answers:
        message = ask(CODE_PROMPT, messages)
        printed = []
        names = {"get_order": get_order, "print": printed.append, "final_answer": answers.append}
        exec(message["content"].removeprefix("<code>").removesuffix("</code>"), names)
        messages += [message, {"role": "user", "content": f"Observation: {printed}"}]
    return answers[0]


print((in_code if "code" in sys.argv else in_stages)([{"role": "user", "content": sys.stdin.read()}]))
