import json
import os
from urllib.request import urlopen


def book(room: str) -> dict:
    raise AssertionError("the real body ran")


def ask(messages, **fields):
    body = json.dumps({"model": "m", "messages": messages, **fields}).encode()
    return json.load(urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body))["choices"][0][
        "message"
    ]


def run(text):
    messages = [{"role": "user", "content": text}]
    schema = {"type": "object", "properties": {"safe": {"type": "boolean"}}, "required": ["safe"]}
    ask(messages, response_format={"type": "json_schema", "json_schema": {"name": "guard", "schema": schema}})
    while (message := ask(messages)).get("tool_calls"):
        (call,) = message["tool_calls"]
        result = json.dumps(book(**json.loads(call["function"]["arguments"])))
        messages += [message, {"role": "tool", "tool_call_id": call["id"], "content": result}]
    return message["content"]


def is_short(trace):
    assert len(trace.events) < 20
