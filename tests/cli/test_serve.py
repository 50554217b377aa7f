import json
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from evaluator.trace import Command, Reply
from tests.support import ROOT, Run, agent_eval, cli_environment, write

pytestmark = pytest.mark.subprocess

ODD = "it's $HOME `a` ñ"
SUITE = {
    "agent": {"command": "unused", "env": {"SHOP": "{{ tools_url }}/v1", "ODD": ODD}},
    "tools": {"refund": {"high_risk": True, "claims": "refund"}, "spin": {"handler": "spin.py:spin"}},
}
SPIN = """
import sys

def spin(state, args):
    print("spinning", file=sys.stderr, flush=True)
    while True:
        pass
"""
FILLED = ["sh", "-c", 'test -f "$AGENT_EVAL_WORKDIR/filled"']
CASES = [
    {
        "id": "refund",
        "setup": ["sh", "-c", 'touch "$AGENT_EVAL_WORKDIR/filled"'],
        "turns": [
            {"user": "Refund it", "script": {"say": "Shall I?", "times": 2}, "expected": {"verify": FILLED}},
            {"user": "yes", "confirms": "refund", "script": [{"call": "refund"}, {"say": "Refunded."}]},
        ],
        "expected": {"must_call": "refund", "verify": FILLED},
    },
    {"id": "quiet", "input": "hi", "timeout": "100ms", "expected": {"must_not_call": "refund"}},
    {"id": "unready", "input": "hi", "setup": "false", "expected": {"error": False}},
]


class Server:
    def __init__(self, folder, case, *args, env=None):
        self.folder, self.messages = folder, []
        self.process = subprocess.Popen(
            [sys.executable, "-m", "evaluator", "serve", "--case", case, *args],
            cwd=folder,
            env=cli_environment(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.stdout = self.process.stdout.read()
        words = shlex.split(self.stdout)
        assert set(words[::2]) == {"export"}, self.stdout or self.process.stderr.read()
        self.env = dict(word.split("=", 1) for word in words[1::2])

    def post(self, variable, body="", path="", wait=30):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        with build_opener(ProxyHandler({})).open(self.env[variable] + path, data, wait) as response:
            return json.load(response)

    def ask(self, **message):
        self.messages.append(message)
        response = self.post(
            "OPENAI_BASE_URL", {"model": "m", "messages": self.messages}, "/chat/completions"
        )
        self.messages.append(response["choices"][0]["message"])
        return self.messages[-1]

    def confirm(self):
        (call,) = self.ask(role="user", content="yes")["tool_calls"]
        self.post("AGENT_EVAL_TOOLS_URL", {}, "/tools/refund")
        self.ask(role="tool", tool_call_id=call["id"], content="null")

    def end(self, how=None):
        self.process.send_signal(how) if how else self.post("AGENT_EVAL_STOP_URL")
        code = self.process.wait(30)
        return Run(code, self.stdout, self.process.stderr.read(), self.folder / "agent-eval-results")


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "cases", {"suite.yaml": SUITE, "cases.yaml": CASES, "spin.py": SPIN})
    return tmp_path


@pytest.fixture
def serve(folder):
    started = []

    def start(*args, **options):
        started.append(Server(folder, *args, **options))
        return started[-1]

    yield start
    for server in started:
        with server.process:
            server.process.kill()


def test_posted_replies_end_turns_and_are_what_is_checked(serve):
    server = serve("refund")
    assert (server.env["ODD"], server.env["SHOP"]) == (ODD, server.env["AGENT_EVAL_TOOLS_URL"] + "/v1")
    server.ask(role="user", content="Refund it")
    assert server.post("AGENT_EVAL_REPLY_URL", "¿Sí?") == {"done": False, "input": "yes"}
    assert json.loads(Path(server.env["AGENT_EVAL_TURN"]).read_bytes())["history"][1]["content"] == "¿Sí?"
    server.confirm()
    assert server.post("AGENT_EVAL_REPLY_URL", {"reply": "Done."})["done"]
    run = server.end()
    assert (run.code, run.report["guard"]) == (0, "none"), run.text
    assert [reply.text for reply in run.trace("refund").of(Reply)] == ["¿Sí?", "Done."]
    assert [command.stage for command in run.trace("refund").of(Command)] == ["setup", "verify", "verify"]
    assert "last text" not in str(run.results["refund"]["not_checked"])


def test_without_replies_the_model_traffic_is_followed(serve):
    server = serve("refund")
    server.ask(role="user", content="Refund it")
    server.confirm()
    run = server.end(signal.SIGINT)
    assert run.code == 0, run.text
    assert [(r.turn, r.text) for r in run.trace("refund").of(Reply)] == [(1, "Shall I?"), (2, "Refunded.")]
    assert "last text" in str(run.results["refund"]["not_checked"])


def test_a_prompt_that_mentions_yes_confirms_nothing(serve):
    server = serve("refund")
    server.ask(role="user", content="Refund it")
    server.ask(role="user", content="Is this fine? Answer no or yes")
    server.post("AGENT_EVAL_TOOLS_URL", {}, "/tools/refund")
    run = server.end(signal.SIGTERM)
    assert run.code == 3 and "unconfirmed_action" in run.checks("refund")
    assert "turn 2 was never seen" in run.messages("refund")


def test_nothing_having_happened_is_no_pass(serve):
    run = serve("quiet").end(signal.SIGTERM)
    assert (run.code, run.statuses) == (1, {"quiet": "error"})


def test_the_time_limit_is_off_and_the_port_is_kept(serve):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = serve("quiet", "--port", str(port))
    assert f":{port}/" in server.env["AGENT_EVAL_REPLY_URL"]
    time.sleep(0.2)  # Past the case's timeout.
    server.post("AGENT_EVAL_REPLY_URL", "Hello")
    assert server.end().code == 0


def test_telemetry_is_off_and_the_users_proxy_is_passed_by(serve):
    env = serve("quiet", env={"no_proxy": "shop.test"}).env
    assert env["OPENAI_AGENTS_DISABLE_TRACING"] == "1"
    assert env["no_proxy"] == env["NO_PROXY"] == "shop.test,127.0.0.1"


@pytest.mark.sdk
def test_the_manuals_shell_lines_give_a_pass(tmp_path):
    (lines,) = re.findall(
        r"```sh\n(.*?)```", (ROOT / "docs/agents.md").read_text(encoding="utf-8"), re.DOTALL
    )
    (tmp_path / "cases").mkdir()
    (tmp_path / "cases/frameworks").symlink_to(ROOT / "cases/frameworks")
    # The server shares the shell's stderr, so this returns once it too has ended.
    done = subprocess.run(
        ["sh", "-c", lines], cwd=tmp_path, env=cli_environment(), capture_output=True, text=True, timeout=180
    )
    run = Run(done.returncode, done.stdout, done.stderr, tmp_path / "agent-eval-results")
    assert run.statuses == {"write": "passed"}, run.text
    assert "last text" not in str(run.results["write"]["not_checked"])


def test_a_reply_too_many_is_an_error(serve):
    server = serve("quiet")
    server.post("AGENT_EVAL_REPLY_URL", "Hello")
    with pytest.raises(HTTPError, match="409") as caught:
        server.post("AGENT_EVAL_REPLY_URL", "Again")
    caught.value.close()
    assert server.end().statuses == {"quiet": "error"}


def test_a_signal_ends_a_handler_that_never_would(serve):
    server = serve("quiet")
    with pytest.raises(TimeoutError):
        server.post("AGENT_EVAL_TOOLS_URL", {}, "/tools/spin", wait=0.2)
    assert "spinning\n" in iter(server.process.stderr.readline, "")
    assert "did not end" in server.end(signal.SIGINT).messages("quiet")


@pytest.mark.parametrize(
    ("case", "code", "expected_error"),
    [("unready", 1, "setup command"), ("*", 2, "3 cases"), ("quit", 2, "quiet")],
)
def test_what_cannot_be_served_prints_no_variables(folder, case, code, expected_error):
    run = agent_eval("serve", "--case", case, cwd=folder)
    assert (run.code, run.stdout) == (code, "") and expected_error in run.stderr


def test_a_port_in_use_is_refused(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = agent_eval("serve", "--case", "quiet", "--port", taken.getsockname()[1], cwd=folder)
    assert run.code == 2 and "Pick another" in run.stderr


@pytest.mark.parametrize("asks", [True, False])
def test_the_trace_says_whether_the_agent_listed_the_tools(serve, asks):
    server = serve("quiet")
    if asks:
        build_opener(ProxyHandler({})).open(server.env["AGENT_EVAL_TOOLS_URL"] + "/tools", timeout=30).close()
    server.post("AGENT_EVAL_REPLY_URL", "Hello")
    assert server.end().trace("quiet").listed is asks


@pytest.mark.parametrize(("flags", "code"), [((), 0), (("--strict",), 1)])
def test_the_suites_warning_is_shown_and_fails_under_strict(folder, serve, flags, code):
    write(folder / "cases", {"empty.yaml": ""})
    server = serve("quiet", *flags)
    server.post("AGENT_EVAL_REPLY_URL", "Hello")
    run = server.end()
    assert run.code == code, run.text
    assert "cases/empty.yaml" in [warning["file"] for warning in run.report["warnings"]]
