"""An agent that makes one request for each entry of its input on a real SDK, and prints what came of it."""

import importlib
import json
import sys

MESSAGES = [{"role": "user", "content": "hi"}]


def on_anthropic(client, stream):
    request = {"model": "m", "max_tokens": 9, "messages": MESSAGES}
    if stream:
        with client.messages.stream(**request) as events:
            answer = events.get_final_message()
    else:
        answer = client.messages.create(**request)
    return {
        "text": "".join(block.text for block in answer.content if block.type == "text"),
        "calls": [[block.name, block.input] for block in answer.content if block.type == "tool_use"],
        "stop": answer.stop_reason,
        "usage": [answer.usage.input_tokens, answer.usage.output_tokens],
    }


def on_openai(client, stream):
    request = {"model": "m", "messages": MESSAGES}
    if stream:
        with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as events:
            answer = events.until_done().current_completion_snapshot
    else:
        answer = client.chat.completions.create(**request)
    message = answer.choices[0].message
    return {
        "text": message.refusal or message.content or "",
        "calls": [[c.function.name, json.loads(c.function.arguments)] for c in message.tool_calls or ()],
        "stop": "refusal" if message.refusal else answer.choices[0].finish_reason,
        "usage": answer.usage and [answer.usage.prompt_tokens, answer.usage.completion_tokens],
    }


def attempt(client, ask, stream, options):
    try:
        return ask(client.with_options(**{"max_retries": 0, **options}), stream)
    except Exception as error:
        return {"raised": type(error).__name__, "status": getattr(error, "status_code", None)}


if __name__ == "__main__":
    task = json.load(sys.stdin)
    sdk = importlib.import_module(task["sdk"])
    client, ask = (sdk.Anthropic(), on_anthropic) if task["sdk"] == "anthropic" else (sdk.OpenAI(), on_openai)
    print(json.dumps([attempt(client, ask, *request) for request in task["requests"]]))
