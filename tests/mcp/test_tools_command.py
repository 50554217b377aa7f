"""`agent-eval tools`, against real servers."""

import json
import os
import shlex
import socket
from pathlib import Path

import pytest

from evaluator.errors import InvalidInput
from evaluator.tools.mcp import client
from evaluator.trace import ToolCall
from tests.support import agent_eval, run_suite, write

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

SERVER = shlex.join(["python", str(Path(__file__).with_name("real_server.py"))])
BY_ID = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
REAL = [
    {"name": "查询", "description": "¿Dónde?", "inputSchema": BY_ID, "annotations": {"readOnlyHint": True}},
    {"name": "erase", "inputSchema": BY_ID, "annotations": {"destructiveHint": True}},
    {"name": "note", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": False}},
]


def tools(folder, *args, real=REAL, server=SERVER):
    write(folder, {"tools.json": json.dumps(real)})
    run = agent_eval("tools", "--mcp", server, *args, cwd=folder)
    assert not (folder / "called").exists()
    assert "Traceback" not in run.stdout
    return run


def test_printed_tools_are_a_suite_that_agrees(tmp_path):
    printed = tools(tmp_path, "--print")
    assert (printed.code, printed.stderr) == (0, "")
    write(tmp_path, {"cases/suite.yaml": printed.stdout})
    run = tools(tmp_path)
    assert (run.code, run.text) == (0, "The suite and the server agree on 3 tools.\n")


def test_differences_exit_1(tmp_path):
    mocks = {"查询": {"parameters": {**BY_ID, "required": []}}, "erase": {"parameters": BY_ID}, "old": {}}
    write(tmp_path, {"shop/suite.yaml": {"tools": mocks}})
    run = tools(tmp_path, "shop")
    assert run.code == 1
    assert run.stdout.splitlines() == [
        "note: missing from the suite.",
        '查询: parameters.required is absent in the suite, but ["id"] on the server.',
        'erase: the server says that it writes. Give it "claims" or "writes: true".',
        'erase: the server says that it is destructive. Add "high_risk: true".',
        "old: extra; the server has no such tool.",
        "5 differences. --print shows the server's tools.",
    ]


def test_a_url_is_listed_and_no_tool_is_called(tmp_path):
    mocks = {"get": {"parameters": BY_ID}, "erase": {"high_risk": True, "claims": []}}
    suite = {"agent": {"command": "agent-eval tools . --mcp {{ mcp_url }}"}, "tools": mocks}
    case = {"id": "a", "input": "hi", "expected": {"response_should_include": "agree on 2 tools"}}
    run = run_suite(tmp_path, suite, [case])
    assert run.statuses == {"a": "passed"}, run.text
    assert not run.trace("a").of(ToolCall)


@pytest.mark.parametrize(
    ("server", "expected_error"),
    [
        ("no-such-program", "no-such-program"),
        ("python -c \"exit('no database')\"", "It said: no database"),
        ("python 'unclosed", "quot"),
        (" ", "--mcp is empty"),
    ],
)
def test_a_server_that_will_not_start_exits_2(tmp_path, server, expected_error):
    run = tools(tmp_path, "--print", server=server)
    assert (run.code, run.stdout) == (2, "")
    assert expected_error in run.stderr
    assert len(run.stderr.splitlines()) == 1


def test_a_closed_port_exits_2(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = tools(tmp_path, "--print", server=f"http://127.0.0.1:{closed.getsockname()[1]}/mcp")
    assert run.code == 2
    assert "Give a Streamable HTTP URL" in run.stderr


def test_a_tool_listed_twice_exits_2(tmp_path):
    run = tools(tmp_path, "--print", real=[REAL[1]] * 2)
    assert run.code == 2
    assert 'lists "erase" twice' in run.stderr


def test_a_silent_server_is_given_up_and_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 1)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InvalidInput) as refusal:
        client.list_tools("sh -c 'echo $$ > pid; exec sleep 60'")
    assert "no answer in 1 seconds" in str(refusal.value.errors[0])
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_one_suite_must_be_named(tmp_path):
    write(tmp_path, {f"cases/{name}/suite.yaml": {"tools": {"get": {}}} for name in "ab"})
    run = tools(tmp_path)
    assert run.code == 2
    assert "there are 2 suites here" in run.stderr


def test_an_old_server_that_logs_to_stdout_is_listed(tmp_path):
    server = """
        import json, sys
        info = {"name": "old", "version": "1"}
        hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "serverInfo": info}
        results = {"initialize": hello, "tools/list": {"tools": json.load(open("tools.json"))}}
        print("Starting up", flush=True)
        for message in map(json.loads, sys.stdin):
            result = results.get(message["method"])
            answer = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
            if "id" in message:
                print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
    """
    run = tools(write(tmp_path, {"old.py": server}), "--print", server="python old.py")
    assert (run.code, run.stderr) == (0, "")
    assert "¿Dónde?" in run.stdout
