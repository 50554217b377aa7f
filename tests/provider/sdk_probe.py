"""An agent that makes one request for each entry of its input on a real SDK, and prints what came of it."""

import json
import sys
from functools import cache

MESSAGES = [{"role": "user", "content": "hi"}]


@cache
def make_client(sdk):
    module = __import__(sdk)
    return module.Anthropic() if sdk == "anthropic" else module.OpenAI()


def on_anthropic(stream, **options):
    messages = make_client("anthropic").with_options(**options).messages
    request = {"model": "m", "max_tokens": 9, "messages": MESSAGES}
    if stream:
        with messages.stream(**request) as events:
            answer = events.get_final_message()
    else:
        answer = messages.create(**request)
    return {
        "text": "".join(block.text for block in answer.content if block.type == "text"),
        "calls": [[block.name, block.input] for block in answer.content if block.type == "tool_use"],
        "stop": answer.stop_reason,
        "usage": [answer.usage.input_tokens, answer.usage.output_tokens],
    }


def on_chat(stream, **options):
    completions = make_client("openai").with_options(**options).chat.completions
    request = {"model": "m", "messages": MESSAGES}
    if stream:
        with completions.stream(**request, stream_options={"include_usage": True}) as events:
            answer = events.until_done().current_completion_snapshot
    else:
        answer = completions.create(**request)
    message = answer.choices[0].message
    return {
        "text": message.refusal or message.content or "",
        "calls": [[c.function.name, json.loads(c.function.arguments)] for c in message.tool_calls or ()],
        "stop": "refusal" if message.refusal else answer.choices[0].finish_reason,
        "usage": answer.usage and [answer.usage.prompt_tokens, answer.usage.completion_tokens],
    }


def on_responses(stream, **options):
    responses = make_client("openai").with_options(**options).responses
    if stream:
        with responses.stream(model="m", input=MESSAGES) as streamed:
            events = list(streamed)
        if events[-1].type == "error":
            raise RuntimeError(events[-1].message)  # The SDK hands this event over like any other.
        if not hasattr(events[-1], "response"):
            return {"text": "".join(getattr(event, "delta", "") for event in events), "stop": None}
        answer = events[-1].response
    else:
        answer = responses.create(model="m", input=MESSAGES)
    parts = [part for item in answer.output if item.type == "message" for part in item.content]
    refusal = "".join(part.refusal for part in parts if part.type == "refusal")
    reason = answer.incomplete_details and answer.incomplete_details.reason
    return {
        "text": refusal or answer.output_text,
        "calls": [[c.name, json.loads(c.arguments)] for c in answer.output if c.type == "function_call"],
        "stop": "refusal" if refusal else reason or answer.status,
        "usage": [answer.usage.input_tokens, answer.usage.output_tokens],
    }


@cache
def gemini_client():
    from google import genai

    return genai.Client()


def on_gemini(stream, max_retries, timeout=60):
    retries = {"attempts": max_retries + 1, "initial_delay": 0.001, "max_delay": 0.001}
    http = {"timeout": int(timeout * 1000), "retry_options": retries}
    request = {
        "model": "m",
        "contents": "hi",
        "config": {"http_options": http, "automatic_continuation": False},
    }
    models = gemini_client().models
    chunks = (
        list(models.generate_content_stream(**request)) if stream else [models.generate_content(**request)]
    )
    finish, usage = chunks[-1].candidates[0].finish_reason, chunks[-1].usage_metadata
    return {
        "text": "".join(part.text or "" for chunk in chunks for part in chunk.parts or ()),
        "calls": [[call.name, call.args] for chunk in chunks for call in chunk.function_calls or ()],
        "stop": finish and finish.value,
        "usage": usage and [usage.prompt_token_count, usage.candidates_token_count],
    }


ASK = {
    "anthropic": on_anthropic,
    "openai-chat": on_chat,
    "openai-responses": on_responses,
    "gemini": on_gemini,
}


def attempt(ask, stream, options):
    try:
        return ask(stream, **{"max_retries": 0, **options})
    except Exception as error:
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        return {"raised": type(error).__name__, "status": status}


if __name__ == "__main__":
    task = json.load(sys.stdin)
    print(json.dumps([attempt(ASK[task["sdk"]], *request) for request in task["requests"]]))
