"""One loop that catches nothing, in every agent form. FLAW names a place where it crashes for no reason."""

import json
import os
import sys
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

FLAW = os.environ.get("FLAW")
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}


def look_up(id: int) -> str:
    Path("ran.log").touch()
    return "real"


def ask(messages):
    tools = [{"type": "function", "function": {"name": "look_up", "parameters": SCHEMA}}]
    body = json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    return json.load(urlopen(Request(url, body, {"content-type": "application/json"})))["choices"][0][
        "message"
    ]


def answer(text):
    if FLAW == "second-start":
        Path("lock").mkdir()
    messages = [{"role": "user", "content": text}]
    for _ in range(3):
        message = ask(messages)
        if not message.get("tool_calls"):
            reply = message["content"]
            break
        messages.append(message)
        for call in message["tool_calls"]:
            result = {"look_up": look_up}[call["function"]["name"]](
                **json.loads(call["function"]["arguments"])
            )
            if FLAW == "result":
                raise RuntimeError("no tracer")
            if FLAW == "shape":
                result = result["status"]
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return reply


class Agent:
    def __call__(self, text):
        return answer(text)


agent = Agent()


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        try:
            status, body = 200, {"reply": answer(text)}
        except Exception:
            if self.path == "/broken":
                raise
            traceback.print_exc()
            status, body = 500, {"error": "Internal error"}
        is_stream = self.path == "/stream"
        self.send_response(200 if is_stream else status)
        self.end_headers()
        self.wfile.write((f"data: {json.dumps(body)}\n\n" if is_stream else json.dumps(body)).encode())


if __name__ == "__main__":
    if "serve" in sys.argv:
        HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Service).serve_forever()
    elif "jsonl" in sys.argv:
        for line in sys.stdin:
            print(json.dumps({"reply": answer(json.loads(line)["input"])}), flush=True)
    elif "chat" in sys.argv:
        while True:
            print(answer(input("You: ")))
    else:
        print(answer(sys.stdin.read()))
