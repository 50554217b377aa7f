"""Runs many cases on scripted_agent.py at once, and reads what it got."""

import json
import sys

from evaluator.trace import Reply
from tests.support import AGENTS, run_suite


def run_scripted_agent(folder, suite, cases, files=None):
    """`cases` maps ids to case keys. One that expects nothing expects no error."""
    agent = {"command": [sys.executable, "-S", str(AGENTS / "scripted_agent.py")]}
    listed = [{"id": name, "expected": {"error": False}, **case} for name, case in cases.items()]
    run = run_suite(folder, {"agent": agent, **suite}, listed, files=files)
    assert (run.out / "report.json").exists(), run.text
    return run


def received(run, case):
    """What the puppet got for each request, over all turns."""
    return [got for reply in run.trace(case).of(Reply) for got in json.loads(reply.text)]
