"""Agents that write to the listener's socket by hand, or keep the turn's file open."""

import pytest

from evaluator.trace import ToolCall
from tests.support import run_suite

pytestmark = pytest.mark.subprocess

CLIENT = r"""
    import json, os, socket, sys, time
    from urllib.parse import urlsplit

    tools, mcp = (urlsplit(os.environ[f"AGENT_EVAL_{name}_URL"]) for name in ("TOOLS", "MCP"))

    def connect():
        return socket.create_connection((tools.hostname, tools.port), timeout=20)

    def post(path, body):
        text = json.dumps(body)
        head = "Content-Type: application/json\r\nAccept: application/json, text/event-stream"
        head += f"\r\nHost: x\r\nContent-Length: {len(text)}"
        return f"POST {path} HTTP/1.1\r\n{head}\r\n\r\n{text}".encode()

    def over_http(name):
        return post(f"{tools.path}/tools/{name}", {})

    def over_mcp(name):
        params = {"name": name, "arguments": {}}
        return post(mcp.path, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})

    first, second = connect(), connect()
    exec(sys.stdin.read())
"""
TOOLS = {"look": {"rules": [{"returns": 1}]}, "act": {"requires": ["look"], "rules": [{"returns": 2}]}}


def run_client(folder, program, expected, *options):
    suite = {"agent": {"command": "python client.py", "env": {"USES": "mcp"}}, "tools": TOOLS}
    case = {"id": "a", "input": program, "expected": expected}
    return run_suite(folder, suite, [case], *options, files={"client.py": CLIENT})


def test_an_http_call_does_not_overtake_an_mcp_call(tmp_path):
    # The worker is paused, so that it reads both at once. They come on connections that it has accepted.
    program = """
import signal
time.sleep(0.5)
os.kill(os.getppid(), signal.SIGSTOP)
first.sendall(over_mcp("look"))
time.sleep(0.05)
second.sendall(over_http("act"))
os.kill(os.getppid(), signal.SIGCONT)
print(first.recv(12), second.recv(12))
"""
    run = run_client(tmp_path, program, {"call_order": ["look", "act"]})
    assert run.code == 0, run.text


def test_garbage_after_a_request_does_not_cost_it_its_response(tmp_path):
    program = 'first.sendall(over_http("look") + bytes(1)); print(first.recv(12).decode())'
    run = run_client(tmp_path, program, {"output": "HTTP/1.1 200"})
    assert run.code == 0, run.text


def test_an_mcp_client_that_leaves_early_is_recorded_without_a_traceback(tmp_path):
    program = 'first.sendall(over_mcp("look") * 3); first.close(); print("bye")'
    run = run_client(tmp_path, program, {"must_call": ["look"]}, "--trials", 3)
    assert (run.code, run.stderr) == (0, "")
    assert len(run.trace("a").of(ToolCall)) == 3


def test_an_agent_that_keeps_the_turn_file_open_sees_each_turn(tmp_path):
    agent = """
        import json, os, sys
        turn = open(os.environ["AGENT_EVAL_TURN"], "rb", buffering=0)
        for _ in sys.stdin:
            turn.seek(0)
            print(json.dumps({"reply": json.load(turn)["input"]}), flush=True)
    """
    case = {"id": "a", "turns": [{"user": "one"}, {"user": "two"}], "expected": {"output": "two"}}
    suite = {"agent": {"command": "python agent.py", "io": "jsonl"}}
    run = run_suite(tmp_path, suite, [case], files={"agent.py": agent})
    assert run.code == 0, run.text
