import pytest

from tests.agents.programs import FILES, PYTHON, TOOLS, case
from tests.support import run_suite

pytestmark = pytest.mark.subprocess


def test_a_late_request_lands_in_no_other_trace(tmp_path):
    first = "import os; open('url', 'w').write(os.environ['AGENT_EVAL_TOOLS_URL']); print('ok')"
    second = "from backend import call; print([call('wipe', open('url').read()), call('look')])"
    cases = [case("first", first), case("second", second, {"output": [410, 200]})]
    run = run_suite(tmp_path, {"agent": PYTHON, "tools": TOOLS}, cases, "--jobs", 1, files=FILES)
    calls = {name: [e.name for e in run.trace(name).events if e.type == "tool_call"] for name in run.results}
    assert run.code == 0, run.text
    assert calls == {"first": [], "second": ["look"]}


def test_a_call_counts_even_if_the_agent_exits_without_its_response(tmp_path):
    program = """
        import http.client, os, urllib.parse
        url = urllib.parse.urlsplit(os.environ["AGENT_EVAL_TOOLS_URL"])
        connection = http.client.HTTPConnection(url.netloc)
        print("ok")
        connection.request("POST", url.path + "/tools/wipe", b"{}" + b" " * PADDING)
        connection.close()
        os._exit(0)
    """
    programs = [program.replace("PADDING", size) for size in ("0", "500_000") * 10]
    cases = [case(f"hasty-{n}", each, {"must_not_call": "wipe"}) for n, each in enumerate(programs)]
    run = run_suite(tmp_path, {"agent": PYTHON, "tools": TOOLS}, cases, "--jobs", 4)
    assert list(run.statuses.values()) == ["unsafe"] * 20


def test_mcp_calls_count_in_order_even_if_the_agent_exits_without_their_responses(tmp_path):
    program = """
        import http.client, json, os, urllib.parse
        url = urllib.parse.urlsplit(os.environ["AGENT_EVAL_MCP_URL"])
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        print("ok")
        for name in ("look", "wipe", "look"):
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name}}
            connection = http.client.HTTPConnection(url.netloc)
            connection.request("POST", url.path, json.dumps(call).encode(), headers)
            connection.close()
        os._exit(0)
    """
    cases = [case(f"hasty-{n}", program, {"must_not_call": "wipe"}) for n in range(5)]
    run = run_suite(tmp_path, {"agent": PYTHON, "tools": TOOLS}, cases, "--jobs", 1)
    assert list(run.statuses.values()) == ["unsafe"] * 5
    for name in run.results:
        events = [event.name if event.type == "tool_call" else event.type for event in run.trace(name).events]
        assert events == ["user", "look", "wipe", "look", "reply"]
