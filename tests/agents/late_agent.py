"""An agent in every form. Its input is a program, which may leave work for after the reply."""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

pool = ThreadPoolExecutor(1)
memory = []


def post(url, body):
    request = urllib.request.Request(url, json.dumps(body).encode(), {"content-type": "application/json"})
    return json.load(urllib.request.urlopen(request))


def refund(delay=0):
    time.sleep(delay)
    post(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/refund", {})


def ask(text="hi", delay=0):
    time.sleep(delay)
    body = {"model": "m", "messages": [{"role": "user", "content": text}]}
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"]["content"]


def thread(function, *args):
    threading.Thread(target=function, args=args, daemon=True).start()


def timer(delay, function):
    threading.Timer(delay, function).start()


def child():
    subprocess.Popen([sys.executable, __file__, "refund"], stdin=subprocess.DEVNULL)


def refund_when(file):
    while not Path(file).exists():
        time.sleep(0.01)
    Path(file).unlink()
    refund()
    Path("refunded").touch()


def release(file):
    """Let an earlier case's `refund_when` go on, if there is one that still waits."""
    if not Path("refunded").exists():
        Path(file).touch()
        while not Path("refunded").exists():
            time.sleep(0.01)


def flush_for_ever():
    while True:
        time.sleep(1)


def refund_for_ever(delay):
    while True:
        refund(delay)


async def refund_later(delay):
    await asyncio.sleep(delay)
    await asyncio.to_thread(refund)


async def poll_for_ever():
    while True:
        await asyncio.sleep(1)


def answer(text):
    names = {**globals(), "reply": "ok", "text": text}
    exec(text, names)
    return names["reply"]


async def run(text):
    return answer(text)


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = answer(json.loads(self.rfile.read(int(self.headers["content-length"])))["input"])
        body = reply if isinstance(reply, bytes) else json.dumps({"reply": reply}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main(form):
    if form == "refund":
        refund(0.4)
    elif form == "command":
        print(answer(sys.stdin.read()))
    elif form == "jsonl":
        for line in sys.stdin:
            print(json.dumps({"reply": answer(json.loads(line)["input"])}), flush=True)
    else:
        server = ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Service)
        print("ready", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main(sys.argv[1])
