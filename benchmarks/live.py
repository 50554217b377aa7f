"""What `--model live` adds to a request: an agent asks a stand-in directly and through us, in turns.

Run it with `python benchmarks/live.py`.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from workload import scaled

REQUESTS = scaled(300)


def ask(connection, base, stream):
    messages = [{"role": "user", "content": "Where is my order? " * 100}]
    body = json.dumps({"model": "m", "stream": stream, "messages": messages}).encode()
    started = time.perf_counter()
    connection.request("POST", f"{base.path}/chat/completions", body)
    answer = connection.getresponse()
    assert answer.read() and answer.status == 200
    return time.perf_counter() - started


def be_the_agent(upstream):
    bases = [urlsplit(upstream), urlsplit(os.environ["OPENAI_BASE_URL"])]
    ways = [(HTTPConnection(base.netloc), base) for base in bases]
    for name, stream in (("whole", False), ("streamed", True)):
        pairs = [[ask(*way, stream) for way in ways] for _ in range(REQUESTS)]
        direct = statistics.median(first for first, _ in pairs)
        added = statistics.median(second - first for first, second in pairs)
        print(f"{name}: {added * 1000:.1f} ms added, {added / direct:.1f} times a direct request")


def main():
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    from evaluator.trace import Reply
    from tests.provider.fake_upstream import NO_KEYS, Turn, Upstream
    from tests.support import run_suite

    with tempfile.TemporaryDirectory() as temp, Upstream([Turn("It is on its way. " * 20)]) as upstream:
        direct = upstream.live["upstreams"]["openai"]
        suite = {
            "agent": {"command": [sys.executable, str(Path(__file__).resolve()), direct]},
            "live": upstream.live,
            "network": {"allow": urlsplit(direct).netloc},
        }
        case = {"id": "a", "input": "hi", "expected": {"model_calls": 2 * REQUESTS}}
        run = run_suite(temp, suite, [case], "--model", "live", env=NO_KEYS)
        print(run.trace("a").of(Reply)[0].text)


if __name__ == "__main__":
    be_the_agent(sys.argv[1]) if sys.argv[1:] else main()
