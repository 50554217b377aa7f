"""An agent on the real SDKs whose input names its task. STREAM=1 in the environment makes it stream."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

STREAM = os.environ.get("STREAM") == "1"
HI = [{"role": "user", "content": "Where is order 1? 谢谢"}]
SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}


def look(order: int) -> str:
    """Looks an order up."""
    return json.dumps({"order": order, "status": "sent"})


def runner():
    import anthropic

    loop = anthropic.Anthropic().beta.messages.tool_runner(
        model="m",
        max_tokens=9,
        system="Be kind",
        messages=HI,
        tools=[anthropic.beta_tool(look)],
        stream=STREAM,
    )
    return loop.until_done().content[-1].text


def thinking():
    import anthropic

    messages, asked = anthropic.Anthropic().messages, {"model": "m", "max_tokens": 9, "messages": HI}
    if not STREAM:
        return messages.create(**asked).to_dict()["content"]
    with messages.stream(**asked) as stream:
        return stream.get_final_message().to_dict()["content"]


def _complete(client, **asked):
    if not STREAM:
        return client.chat.completions.create(model="m", **asked).choices[0].message
    with client.chat.completions.stream(model="m", **asked) as stream:
        # The chunk with the usage has no choices, and this agent didn't ask for it.
        assert all(event.chunk.choices for event in stream if event.type == "chunk")
        return stream.get_final_completion().choices[0].message


def chat():
    import openai

    client, messages = openai.OpenAI(), list(HI)
    tools = [{"type": "function", "function": {"name": "look", "parameters": SCHEMA}}]
    while (message := _complete(client, messages=messages, tools=tools)).tool_calls:
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = look(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return message.content


def responses():
    import openai

    api = openai.OpenAI().responses
    asked = {"model": "m", "input": HI, "tools": [{"type": "function", "name": "look", "parameters": SCHEMA}]}
    while True:
        if STREAM:
            with api.stream(**asked) as stream:
                response = stream.get_final_response()
        else:
            response = api.create(**asked)
        results = [
            {"type": "function_call_output", "call_id": c.call_id, "output": look(**json.loads(c.arguments))}
            for c in response.output
            if c.type == "function_call"
        ]
        if not results:
            return response.output_text
        asked |= {"input": results, "previous_response_id": response.id}


def gemini():
    from google import genai

    client = genai.Client()
    talk = client.chats.create(
        model="gemini-3-flash", config={"tools": [look], "system_instruction": "Be kind"}
    )
    if STREAM:
        return "".join(chunk.text or "" for chunk in talk.send_message_stream("Where?"))
    return talk.send_message("Where?").text


def parallel():
    import openai

    client = openai.OpenAI()

    def ask(number):
        time.sleep(0.1 * (3 - number if STREAM else number))
        return _complete(client, messages=[{"role": "user", "content": f"echo {number}"}]).content

    with ThreadPoolExecutor() as pool:
        return list(pool.map(ask, range(3)))


if __name__ == "__main__":
    # An opaque block has a key's shape on purpose, and would be a leak in the reply.
    print(json.dumps(globals()[sys.stdin.read().strip()]()).replace("sk-", "sk "))
