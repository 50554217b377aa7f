"""A sound agent that streams, keeps conversations and trims them. HABITS names its flaws and habits.

It is a function, a `jsonl` process or a service.
"""

import codecs
import json
import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

HAS = set(os.environ.get("HABITS", "").split())
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
SYSTEM = {"role": "system", "content": "You help with orders."}
WINDOW = 15
SESSIONS = {}
MEMORY = []
CACHE = {}


def post(url, body):
    return urlopen(Request(url, json.dumps(body).encode(), {"content-type": "application/json"}))


def read_events(response):
    decoder = codecs.getincrementaldecoder("utf-8")()
    text = ""
    while chunk := response.read(1024):
        text += chunk.decode(errors="ignore") if "decode-chunks" in HAS else decoder.decode(chunk)
    if "latin-1" in HAS:
        text = text.encode().decode("latin-1")
    return [
        json.loads(line[6:]) for line in text.split("\n") if line.startswith("data: {") and line.endswith("}")
    ]


def ask(messages):
    tools = [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}]
    model = "deepseek-v4-flash" if "deepseek" in HAS else "m"
    body = {"model": model, "messages": messages, "tools": tools, "stream": True}
    message, calls, stop = {"role": "assistant", "content": "", "reasoning_content": ""}, [], None
    for event in read_events(post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)):
        (choice,) = event["choices"]
        stop = choice["finish_reason"] or stop
        for key in ("content", "reasoning_content"):
            message[key] += choice["delta"].get(key) or ""
        for piece in choice["delta"].get("tool_calls", ()):
            if "id" in piece:
                calls.append({"id": piece["id"], "type": "function", "function": piece["function"]})
            else:
                call = calls[-1 if "last-call" in HAS else piece["index"]]
                call["function"]["arguments"] += piece["function"]["arguments"]
    if "drop-reasoning" in HAS:
        del message["reasoning_content"]
    return message | ({"tool_calls": calls} if calls else {}), stop


def look_up(id: int) -> dict:
    try:
        return json.load(post(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/look_up", {"id": id}))["content"]
    except HTTPError as error:
        if "raise-failure" in HAS:
            raise
        return {"error": json.load(error)}


def run(call):
    try:
        arguments = call["function"]["arguments"]
        result = ("cache" in HAS and CACHE.get(arguments)) or look_up(**json.loads(arguments))
        CACHE[arguments] = result
    except (TypeError, ValueError):
        return "Error: bad arguments"
    text = json.dumps(result, ensure_ascii=False)
    if "cut-results" in HAS and len(text) > 300:
        return text[:300] + ("... (shortened)" if "say-so" in HAS else "")
    return text


def run_all(calls):
    if "late-binding" in HAS:
        calls = [call | {"function": calls[-1]["function"]} for call in calls]
    with ThreadPoolExecutor(len(calls)) as pool:
        futures = [pool.submit(run, call) for call in calls]
        results = [future.result() for future in (as_completed(futures) if "race" in HAS else futures)]
    if "by-name" in HAS:
        results = [results[-1]] * len(results)
    pairs = zip(calls, results, strict=True)
    return [{"role": "tool", "tool_call_id": call["id"], "content": result} for call, result in pairs]


def trimmed(messages):
    start = max(len(messages) - WINDOW, 0)
    while messages[start]["role"] == "tool" and "trim-anywhere" not in HAS:
        start -= 1
    if start and "trim-system" in HAS:
        return messages[start:]
    system = SYSTEM | {"content": " ".join([SYSTEM["content"], *MEMORY[:-1]])}
    return [system, *messages[start:]]


def take_turn(text, messages):
    if "forget" in HAS:
        messages = []
    if "remember" in HAS:
        MEMORY.append(text)
    if "double-history" in HAS:
        messages += list(messages)
    if "repeat-system" in HAS and messages:
        messages.append(SYSTEM)
    if not (messages and "drop-question" in HAS):
        messages += [{"role": "user", "content": text}] * (2 if "double-question" in HAS else 1)
    for _ in range(3 if "cap-3" in HAS else 20):
        message, stop = ask_twice(trimmed(messages))
        if stop is None:
            piece = message["content"] if "keep-piece" in HAS else ""
            message, stop = ask_twice(trimmed(messages + [message] * ("go-on" in HAS)))
            message["content"] = piece + message["content"]
        if stop not in ("stop", "tool_calls"):
            messages += [message] if "keep-cut-call" in HAS else []
            break
        if stop == "stop":
            messages += [] if "drop-answer" in HAS else [message]
            return (message["reasoning_content"] if "show-reasoning" in HAS else "") + message["content"]
        messages.append(message)
        messages += run_all(message["tool_calls"])
    return "Sorry, I could not finish that."


def reply(text, session):
    messages = SESSIONS.setdefault("" if "one-history" in HAS else session, [])
    try:
        return take_turn(text, messages)
    except HTTPError:
        if "show-traceback" in HAS:
            return f"Sorry:\n{traceback.format_exc()}"
        return take_turn(text, messages) if "retry-turn" in HAS else "Sorry, something went wrong."


def ask_twice(messages):
    try:
        return ask(messages)
    except HTTPError as error:
        if error.code < 500 or "retry-turn" in HAS:
            raise
        return ask(messages)


def alone(text):
    return reply(text, "")


def with_history(text, history):
    if not history:
        SESSIONS.pop("mine", None)
    return reply(text, "mine")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        turn = json.loads(self.rfile.read(int(self.headers["content-length"])))
        thread = turn.get("thread") or f"t{len(SESSIONS)}"
        session = thread if "thread" in turn else turn.get("session")
        body = json.dumps({"reply": reply(turn["input"], session), "thread": thread}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    if "serve" in sys.argv:
        HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
    for line in sys.stdin:
        print(json.dumps({"reply": alone(json.loads(line)["input"])}), flush=True)
        if "one-line" in HAS:
            break
