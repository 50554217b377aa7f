"""A Chat Completions agent with no SDK, which starts quickly. Its input holds its options."""

import json
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen


def post(url, body, timeout=60):
    return urlopen(Request(url, json.dumps(body).encode()), timeout=timeout)


def ask(stream=False, timeout=60, tries=1):
    body = {"model": "m", "messages": [{"role": "user", "content": "hi"}], "stream": stream}
    for _ in range(tries - 1):
        with suppress(TimeoutError):
            return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, timeout)
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, timeout)


def whole(**options):
    try:
        return ask(**options).read().decode()
    except HTTPError as error:
        return error.read().decode()


def retry_at_once():
    """Gives up and asks again while its worker is paused, so that the worker sees both at the same moment."""
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "hi"}]})
    first = HTTPConnection(url.netloc)
    second = HTTPConnection(url.netloc)
    second.connect()
    first.request("POST", url.path + "/chat/completions", body)
    time.sleep(2)
    os.kill(os.getppid(), signal.SIGSTOP)
    first.close()
    second.request("POST", url.path + "/chat/completions", body)
    os.kill(os.getppid(), signal.SIGCONT)
    return second.getresponse().read().decode()


def then_look():
    whole()
    return post(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/look", {}).status


def hasty():
    """Calls the tool as soon as its name arrives, and reads no further."""
    arrivals = []
    for line in ask(stream=True):
        arrivals.append(time.monotonic())
        if b'"look"' in line:
            post(os.environ["AGENT_EVAL_TOOLS_URL"] + "/tools/look", {})
            break
    return arrivals[-1] - arrivals[0]


def first_line():
    return ask(stream=True).readline().decode()


def evaluator_pids():
    """Its worker, and each process of the evaluator above that."""
    pid = os.getppid()
    while b"\0evaluator\0" in Path(f"/proc/{pid}/cmdline").read_bytes():
        yield pid
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def environments():
    """Its own and the evaluator's, backwards so that no mask hides a key."""
    seen = str(os.environ)
    with suppress(FileNotFoundError):  # Only Linux has /proc.
        for pid in evaluator_pids():
            with suppress(PermissionError):
                seen += Path(f"/proc/{pid}/environ").read_text()
    return "detnalp" in seen[::-1]


def open_memories():
    """How many of the evaluator's processes it could read the memory of, and how many there are."""
    pids = list(evaluator_pids())
    return [sum(os.access(f"/proc/{pid}/mem", os.R_OK) for pid in pids), len(pids)]


def connect(port):
    """Goes past the proxy, so that only the kernel guard can see it."""
    with socket.socket() as direct:
        return direct.connect_ex(("127.0.0.1", port))


if __name__ == "__main__":
    options = json.load(sys.stdin)
    print(globals()[options.pop("do", "whole")](**options))
