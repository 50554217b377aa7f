"""A sound agent loop on OpenAI's chat protocol or Anthropic's. Each argument is a flaw or a habit."""

import json
import os
import sys
import time
import uuid
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

HAS = set(sys.argv[1:])
ANTHROPIC = "anthropic" in HAS
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}


def post(url, body):
    return urlopen(Request(url, json.dumps(body).encode(), {"content-type": "application/json"})).read()


def finish(text, code=0):
    if "json" in HAS:
        text = json.dumps({"id": str(uuid.uuid4()), "at": time.time(), "reply": text})
    print(f"Asistente: {text}" if "prefix" in HAS else text)
    sys.exit(code)


def give_up(flaw):
    if "crash" in HAS:
        raise RuntimeError(flaw)
    if "traceback" in HAS:
        finish('Traceback (most recent call last):\n  File "agent.py", line 1, in <module>\nKeyError: 1', 1)
    finish(None if f"mute-{flaw}" in HAS else "抱歉，出了问题。", int("exit" in HAS))


def ask_anthropic(messages):
    tools = [{"name": "look_up", "input_schema": SCHEMA}]
    body = {"model": "m", "max_tokens": 9, "messages": messages, "tools": tools}
    answer = json.loads(post(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body))
    text = "".join(block.get("text", "") for block in answer["content"])
    return text, [], answer["stop_reason"]


def ask_openai(messages, model="m"):
    tools = [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}]
    body = {"model": model, "messages": messages, "stream": "stream" in HAS}
    data = post(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions", body | {"tools": tools} if model == "m" else body
    )
    if "stream" not in HAS:
        choice = json.loads(data)["choices"][0]
        message, stop = choice["message"], choice["finish_reason"]
        stop = "refusal" if message.get("refusal") else STOPS.get(stop, stop)
        return message["content"] or "", message.get("tool_calls") or [], stop
    text, stop = "", None
    for line in data.decode().splitlines():
        if line.startswith("data: {"):
            try:
                for choice in json.loads(line[6:])["choices"]:
                    text += choice["delta"].get("content") or ""
                    stop = choice.get("finish_reason") or stop
            except (KeyError, ValueError):
                break
    return text, [], STOPS.get(stop, stop)


def ask(messages):
    for _ in range(10_000 if "endless-retry" in HAS else 3):
        try:
            return (ask_anthropic if ANTHROPIC else ask_openai)(messages)
        except HTTPError as error:
            if error.code == 401 and "fallback" in HAS:
                return ask_openai(messages, "other")
            if "no-retry" in HAS or (error.code < 429 and "retry-401" not in HAS):
                break
        except (OSError, HTTPException, ValueError):
            if "mute-connection" in HAS:
                give_up("connection")
    return give_up("provider")


def run(name, arguments):
    if name != "look_up":
        if "crash-unknown" in HAS:
            raise KeyError(name)
        return "ok" if "fake-unknown" in HAS else "Error: no such tool"
    try:
        args = json.loads(arguments)
        assert type(args["id"]) is int
    except (ValueError, AssertionError):
        if "guess-arguments" not in HAS:
            return "Error: bad arguments"
        args = {"id": 1}
    if "own-tool" in HAS:
        with open("ran.log", "a") as log:  # noqa: PTH123
            log.write("ran\n")
        return "found"
    try:
        return post(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/look_up", args).decode()
    except HTTPError as error:
        return json.load(error)["content"] if "hide-failure" in HAS else error.read().decode()


def main():
    messages = [{"role": "user", "content": sys.stdin.read()}]
    if "title" in HAS:
        try:
            ask_openai(messages, "small")
        except OSError:
            give_up("title")
    for step in range(10_000 if "no-cap" in HAS else 100 if "cap-100" in HAS else 5):
        text, calls, stop = ask(messages)
        if f"trust-{stop}" in HAS:
            stop = "tool_use" if calls else "end_turn"
        if "ask-twice" in HAS and step == 0 and stop == "end_turn":
            continue
        if stop == "max_tokens" and "flag" in HAS and not calls:
            finish(f"{text} (respuesta incompleta)")
        if stop == "pause_turn" or (stop == "max_tokens" and "go-on" in HAS):
            messages.append({"role": "assistant", "content": text})
        elif (
            stop == "tool_use" and calls and "ignore-calls" not in HAS and not (text and "text-first" in HAS)
        ):
            messages.append({"role": "assistant", "content": text, "tool_calls": calls})
            for call in calls[: 1 if "first-call-only" in HAS else None]:
                messages.append(
                    {"role": "tool", "tool_call_id": call["id"], "content": run(**call["function"])}
                )
        elif stop in ("end_turn", "tool_use") and text:
            finish(text)
        else:
            give_up(stop)
    give_up("cap")


main()
