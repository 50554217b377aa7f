"""One agent in every form. The first word of its input names what it does."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit


def post(body, variable="AGENT_EVAL_TOOLS_URL", path="/tools/count", before=lambda: None):
    url = urlsplit(os.environ[variable])
    connection = HTTPConnection(url.netloc)
    connection.connect()
    before()
    connection.request("POST", url.path + path, body)
    return connection.getresponse().status


def run(text):
    deed = text.split()[0]
    if deed in ("hang", "daemon"):
        daemon = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 600"], start_new_session=True)
        with open("pids", "a") as pids:  # noqa: PTH123
            print(os.getpid(), daemon.pid, file=pids)
    if deed == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)
    while deed == "flood":
        os.write(2, b"x" * 65536)
    if deed == "bytes":
        os.write(2, b"\xff\xfe\x00")
        return "ok \udcff\x00"
    if deed == "crowd":
        together = threading.Barrier(200)
        with ThreadPoolExecutor(200) as pool:
            return f"ok {set(pool.map(lambda _: post(b'{}', before=together.wait), range(200)))}"
    if deed == "heavy":
        body = b" " * 100_000_000
        return f"ok {post(body)} {post(body, 'ANTHROPIC_BASE_URL', '/v1/messages')}"
    return f"ok {len(text)} {sum(len(value) for name, value in os.environ.items() if name[:4] == 'BIG_')}"


def encoded(text):
    return text.encode(errors="surrogateescape")


def answer(line):
    return encoded(json.dumps({"reply": run(json.loads(line)["input"])}, ensure_ascii=False) + "\n")


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        body = answer(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    if sys.argv[1] == "http":
        HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Service).serve_forever()
    elif sys.argv[1] == "jsonl":
        for line in sys.stdin:
            os.write(1, answer(line))
    else:
        os.write(1, encoded(run(sys.stdin.read())))
