"""An agent that joins an absolute path to the base URL, and so drops the base's own path."""

import sys

import pytest

from evaluator.trace import ToolCall
from tests.support import run_suite

pytestmark = pytest.mark.subprocess

CLIENT = """
import json, os, sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

base, asked = urlsplit(os.environ["AGENT_EVAL_TOOLS_URL"]), json.load(sys.stdin)
connection = HTTPConnection(base.netloc, timeout=30)
connection.request("GET", asked["path"] if asked["joined"] else base.path + asked["path"])
print(connection.getresponse().status)
"""
SUITE = {
    "agent": {"command": [sys.executable, "-S", "client.py"]},
    "tools": {"look": {"http": "GET /{first}/{second}"}},
}
OURS = ["backend", "mcp", "tools", "openai", "anthropic", "gemini", "reply", "stop", "0123456789ab"]
PATHS = [
    *((word, "7") for word in OURS),
    *(("teams", word) for word in OURS),
    ("backend", "backend"),
    ("123456789012", "backend"),
]


@pytest.mark.parametrize("joined", [True, False])
def test_a_path_may_hold_any_segment_that_we_use(tmp_path, joined):
    cases = [
        {"id": f"{a}-{b}", "input": {"path": f"/{a}/{b}", "joined": joined}, "expected": {"output": 200}}
        for a, b in PATHS
    ]
    run = run_suite(tmp_path, SUITE, cases, files={"client.py": CLIENT})
    assert run.statuses == {case["id"]: "passed" for case in cases}
    for a, b in PATHS:
        (call,) = run.trace(f"{a}-{b}").of(ToolCall)
        assert (call.name, call.args) == ("look", {"first": a, "second": b})
