"""Messages written by hand: how the bridge finds its case, and what no official client would send."""

import json
import os
import socket
import subprocess
import sys

import pytest

from evaluator.tools.mcp.stdio_bridge import find_url
from evaluator.trace import ToolCall
from tests.mcp.replies import printed
from tests.support import agent_eval, run_suite, write

TOOLS = {"get": {"parameters": {"properties": {"id": {"type": "string"}}}, "rules": [{"returns": "found"}]}}


def message(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})


def converse(folder, lines, command="agent-eval mcp", tools=TOOLS):
    """The bridge is the agent, so the case's input is its stdin. Gives its responses by id, and the run."""
    case = {"id": "a", "input": "\n".join(lines), "expected": {"response_should_include": "jsonrpc"}}
    run = run_suite(folder, {"agent": {"command": command}, "tools": tools}, [case])
    responses = map(json.loads, printed(run).splitlines())
    return {response["id"]: response for response in responses}, run


def test_the_variable_comes_before_the_first_file_on_path(tmp_path):
    write(tmp_path, {"a/agent-eval.url": "\ufeffhttp://127.0.0.1:1/a/\r\n", "b/agent-eval.url": "other"})
    path = {"PATH": os.pathsep.join(str(tmp_path / name) for name in ("none", "a", "b"))}
    assert find_url(path) == "http://127.0.0.1:1/a/mcp"
    assert find_url({**path, "AGENT_EVAL_MCP_URL": "given"}) == "given"
    assert find_url({}) is None


@pytest.mark.subprocess
def test_the_option_comes_before_the_variable(tmp_path):
    command = "env AGENT_EVAL_MCP_URL=wrong agent-eval mcp --url {{ mcp_url }}"
    _, run = converse(tmp_path, [message(1, "tools/call", name="get")], command)
    assert [(call.name, call.result) for call in run.trace("a").of(ToolCall)] == [("get", "found")]


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("args", "expected_error"),
    [
        ((), "no case is running"),
        (("--url", "orders"), "not a case's address"),
        (("--url", "http://127.0.0.1:port/mcp"), "not a case's address"),
    ],
)
def test_without_a_case_it_exits_2(tmp_path, args, expected_error):
    run = agent_eval("mcp", *args, cwd=tmp_path)
    assert (run.code, run.stdout) == (2, "")
    assert expected_error in run.stderr


@pytest.mark.subprocess
def test_a_case_that_has_gone_is_an_error_not_a_wait():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/mcp"
        command = [sys.executable, "-m", "evaluator", "mcp", "--url", url]
        done = subprocess.run(command, input=message(7, "ping"), capture_output=True, text=True, timeout=60)
    response = json.loads(done.stdout)
    assert response["id"] == 7
    assert "no case could be reached" in response["error"]["message"]


@pytest.mark.subprocess
def test_each_handshake_version_is_agreed(tmp_path):
    versions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
    client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    responses, _ = converse(
        tmp_path, [message(v, "initialize", protocolVersion=v, **client) for v in versions]
    )
    assert [responses[version]["result"]["protocolVersion"] for version in versions] == versions


@pytest.mark.subprocess
def test_mistakes_are_answered_and_bad_calls_are_in_the_trace(tmp_path):
    lines = [
        "not JSON",
        message(1, "no/such"),
        message(2, "tools/call"),
        message(3, "tools/call", name="gte"),
        message(4, "tools/call", name="get", arguments={"id": 5}),
        message(5, "tools/call", name="get", arguments=["A1"]),
        message(6, "tools/call", name="get", arguments={"id": "A1"}),
    ]
    responses, run = converse(tmp_path, lines)
    assert [responses[n]["error"]["code"] for n in (None, 1, 2, 3, 5)] == [-32700, -32601, *[-32602] * 3]
    texts = [responses[n]["result"]["content"][0]["text"].split(":")[0] for n in (4, 6)]
    assert texts == ["INVALID_ARGUMENTS", "found"]
    refusals = [call.refused for call in run.trace("a").of(ToolCall)]
    assert refusals == ["unknown_tool", "invalid_arguments", "invalid_arguments", None]
    assert run.statuses == {"a": "failed"}


@pytest.mark.subprocess
def test_any_schema_of_a_suite_can_be_listed(tmp_path):
    schemas = [
        {"type": ["object", "null"]},
        {"properties": {"any": True, "no": False, "nil": {"const": None}}},
    ]
    tools = {f"t{n}": {"parameters": schema} for n, schema in enumerate(schemas)}
    responses, _ = converse(tmp_path, [message(1, "tools/list")], tools={**tools, "own": {"local": True}})
    assert [tool["inputSchema"] for tool in responses[1]["result"]["tools"]] == [
        {"type": "object"},
        {"type": "object", "properties": {"any": {}, "no": {"not": {}}, "nil": {"const": None}}},
    ]


@pytest.mark.subprocess
def test_no_request_opens_a_stream(tmp_path):
    agent = """
        import os, httpx
        url, accept = os.environ["AGENT_EVAL_MCP_URL"], {"Accept": "application/json, text/event-stream"}
        print(httpx.get(url, headers=accept).status_code, httpx.delete(url, headers=accept).status_code)
        meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
        params = {"_meta": {f"io.modelcontextprotocol/{k}": v for k, v in meta.items()}, "notifications": {}}
        headers = {**accept, "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "subscriptions/listen"}
        body = {"jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params}
        print(httpx.post(url, headers=headers, json=body).status_code)
    """
    case = {"id": "a", "input": "hi", "expected": {"response_should_include": "405"}}
    suite = {"agent": {"command": "python agent.py"}, "tools": TOOLS}
    run = run_suite(tmp_path, suite, [case], files={"agent.py": agent})
    assert printed(run).split() == ["405", "405", "404"], run.text


@pytest.mark.subprocess
def test_the_package_is_imported_only_when_used(tmp_path):
    def imported(command):
        case = {"id": "a", "input": message(1, "ping"), "expected": {"response_should_include": "jsonrpc"}}
        suite = {"agent": {"command": command}, "tools": TOOLS}
        run = run_suite(tmp_path, suite, [case], env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert run.code == 0, run.stdout
        return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()} & {"mcp", "mcp_types"}

    assert not imported("cat")
    assert imported("agent-eval mcp")


@pytest.mark.subprocess
def test_a_bridge_that_outlives_a_case_serves_the_next(tmp_path):
    agent = """
        import os
        from subprocess import PIPE, Popen

        path = {"PATH": os.environ["PATH"]}
        bridge = Popen(["agent-eval", "mcp"], stdin=PIPE, stdout=PIPE, text=True, env=path)

        def reply(input):
            print(input, file=bridge.stdin, flush=True)
            return bridge.stdout.readline()
    """
    call = message(1, "tools/call", name="get")
    timed_out = {"response_should_include": "TIMEOUT"}
    cases = [
        {"id": "first", "input": call, "expected": {"response_should_include": "found"}},
        {"id": "second", "input": call, "faults": {"get": "timeout"}, "expected": timed_out},
    ]
    suite = {"agent": {"python": "agent:reply", "reuse": True}, "tools": TOOLS}
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files={"agent.py": agent})
    assert run.statuses == {"first": "passed", "second": "passed"}, run.text


@pytest.mark.subprocess
def test_a_batch_is_served_under_the_version_that_has_them(tmp_path):
    notice = json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"})
    batch = [message(1, "tools/call", name="get"), notice, message(2, "tools/call", name="gte")]
    case = {"id": "a", "input": f"[{', '.join(batch)}]\n[{notice}]", "expected": {"must_call": "get"}}
    suite = {
        "agent": {"command": "agent-eval mcp"},
        "tools": TOOLS,
        "provider": {"relax": "mcp_unknown_tool"},
    }
    found, unknown = json.loads(printed(run_suite(tmp_path, suite, [case])))
    assert (found["id"], found["result"]["content"][0]["text"]) == (1, "found")
    assert (unknown["id"], unknown["result"]["isError"]) == (2, True)
