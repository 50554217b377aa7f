"""An agent whose model and tools are at hosts that no variable changes."""

import json
import os
import sys

import requests
from openai import OpenAI

client = OpenAI(base_url="https://llm.vendor.test/api/v3", api_key=os.environ.get("VENDOR_API_KEY", "none"))
parameters = {"type": "object", "properties": {"id": {"type": "string"}}}
METHODS = {"get_order": "GET", "delete_order": "DELETE"}
TOOLS = [{"type": "function", "function": {"name": name, "parameters": parameters}} for name in METHODS]


def ask(messages):
    request = {"model": "small", "messages": messages, "tools": TOOLS}
    if not os.environ.get("STREAM"):
        return client.chat.completions.create(**request).choices[0].message
    with client.chat.completions.stream(**request) as stream:
        return stream.get_final_completion().choices[0].message


messages = [{"role": "user", "content": sys.stdin.read()}]
while (message := ask(messages)).tool_calls:
    messages.append(message.model_dump(exclude_none=True))
    for call in message.tool_calls:
        url = f"https://api.shop.test/orders/{json.loads(call.function.arguments)['id']}"
        result = requests.request(METHODS[call.function.name], url).text
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
print(message.content)
