"""An import that only the first case waits for is no part of its `max_seconds`."""

import pytest

from tests.agents.programs import PYTHON, TOOLS, case
from tests.support import run_suite, write

pytestmark = pytest.mark.subprocess

SLOW = "import time\ntime.sleep(2.5)\n"
IN_TIME = {"max_seconds": 2}
RUN = "def run(text):\n    __import__('time').sleep(float(text))\n    return 'ok'\n"
SLOWS_MCP = """
    import sys, time
    sys.addaudithook(lambda event, args: event == "import" and args[0] == "mcp_types" and time.sleep(2.5))
"""
PINGS = """
    import os, urllib.request
    body = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    ping = urllib.request.Request(os.environ["AGENT_EVAL_MCP_URL"], body, headers)
    print(urllib.request.urlopen(ping).status)
"""


@pytest.mark.parametrize("reuse", [True, False])
def test_a_shared_import_is_not_counted_but_the_agents_work_is(tmp_path, reuse):
    libraries = write(tmp_path / "site-packages", {"slow.py": SLOW})
    suite = {"agent": {"python": "mine:run", "reuse": reuse, "env": {"PYTHONPATH": str(libraries)}}}
    cases = [case("first", "0", IN_TIME), case("slow", "0.3", {"max_seconds": 0.2})]
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files={"mine.py": f"import slow\n{RUN}"})
    assert run.statuses == {"first": "passed", "slow": "failed"}, run.text


def test_our_import_of_mcp_is_not_counted(tmp_path):
    env = {"PYTHONPATH": str(write(tmp_path / "hooks", {"sitecustomize.py": SLOWS_MCP}))}
    cases = [case("a", PINGS, {"output": "200", **IN_TIME})]
    run = run_suite(tmp_path, {"agent": PYTHON, "tools": TOOLS}, cases, env=env)
    assert run.code == 0, run.text
