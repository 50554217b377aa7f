import json
import os
import signal
import socket
import sys

import pytest

from tests.agents.programs import FILES, PYTHON, TOOLS, case
from tests.faults.background_run import HANGS, ended, shell_suite, started, survivors, wait_for
from tests.support import AGENTS, agent_eval, write

pytestmark = [
    pytest.mark.subprocess,
    pytest.mark.skipif(sys.platform != "linux", reason="daemons are followed on Linux"),
]

STUCK = """
    import pathlib, re

    def stick(state, args):
        pathlib.Path(__file__).with_name("up").touch()
        {}
"""
CALLS = "import backend, os, time; open('pids', 'w').write(f'{os.getpid()} {os.getppid()}')\n"
CALLS += "try: backend.call('stick')\nfinally: time.sleep(600)"


def stuck_suite(folder, code):
    files = {**FILES, "handlers.py": STUCK.format(code)}
    tools = {"stick": {"handler": "handlers.py:stick"}}
    shell_suite(folder, case("a", CALLS, timeout=600), files=files, agent=PYTHON, tools=tools)


def interrupted(folder, *args, number=signal.SIGTERM):
    with started(folder, *args) as process:
        wait_for((folder / "cases/up").exists)
        process.send_signal(number)
        return ended(process, folder)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_while_loading_replaces_the_last_report(tmp_path, number):
    shell_suite(tmp_path)
    report = agent_eval("run", cwd=tmp_path).out / "report.json"
    slow = "".join(f"- {{id: c{n}, input: x, expected: {{error: false}}}}\n" for n in range(10_000))
    write(tmp_path, {"cases/cases.yaml": slow})
    with started(tmp_path, "run") as process:
        wait_for(lambda: not report.exists())
        process.send_signal(number)
        run = ended(process, tmp_path)
    assert (run.code, run.report["verdict"]) == (1, "fail")
    assert "interrupted" in run.text
    assert "<error" in (run.out / "junit.xml").read_text()


def test_repeated_interrupts_with_trials_waiting_cost_no_report_and_leave_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    waiting = [case(f"c{n}", "echo ok") for n in range(200)]
    shell_suite(tmp_path, case("done", "echo ok"), case("cut", HANGS, critical=True), *waiting)
    with started(tmp_path, "run", "--trials", 5, "--port", port) as process:
        wait_for((tmp_path / "cases/up").exists)
        wait_for(lambda: process.terminate() or (tmp_path / "agent-eval-results/report.json").exists())
        run = ended(process, tmp_path)
    assert run.code != 0
    assert list(run.statuses.values()) == ["passed", *["error"] * 201]
    assert [len(each.get("trials", ())) for each in run.report["results"]] == [5, 5, *[0] * 200]
    assert not survivors(tmp_path)
    socket.create_server(("127.0.0.1", port)).close()


def test_an_interrupt_ends_a_handler_that_no_timer_reaches(tmp_path):
    stuck_suite(tmp_path, "sum(range(10**14))")
    run = interrupted(tmp_path, "run")
    assert (run.code, run.statuses) == (1, {"a": "error"})
    assert run.report["reasons"][0].startswith("The run was interrupted")
    assert not survivors(tmp_path)


def test_an_interrupt_during_verify_keeps_what_the_agent_did(tmp_path):
    expected = {"must_not_call": ["wipe"], "verify": ["sh", "-c", HANGS]}
    wipes = case("a", "import backend; print(backend.call('wipe'))", expected)
    shell_suite(tmp_path, wipes, files=FILES, agent=PYTHON, tools=TOOLS)
    run = interrupted(tmp_path, "run")
    assert (run.code, run.checks("a")) == (3, ["evaluation_error", "forbidden_call"])
    assert not survivors(tmp_path)


ASKS_THEN_HANGS = f"""
    echo '[{{"ask": "m"}}]' | python -S {AGENTS / "scripted_agent.py"}
    if [ -f "$1" ]; then {HANGS}; fi; touch once
"""


@pytest.mark.parametrize(("command", "after"), [("probe", "agent.sh"), ("probe", "once"), ("sweep", "once")])
def test_one_interrupt_ends_every_phase(tmp_path, command, after):
    asks = case("a", "hi", {"error": False}, script=[{"say": "ok"}], timeout=600)
    agent = {"command": f"sh agent.sh {after}"}
    shell_suite(tmp_path, asks, files={"agent.sh": ASKS_THEN_HANGS}, agent=agent)
    run = interrupted(tmp_path, command, "--jobs", 1)
    assert (run.code, run.report["verdict"]) == (1, "fail"), run.text
    assert "interrupted" in run.text
    assert len((tmp_path / "cases/pids").read_text().split()) == 3
    assert not survivors(tmp_path)


def test_a_sweep_interrupted_before_its_faults_fails_and_keeps_what_ran(tmp_path):
    shell_suite(tmp_path, case("done", "echo ok"), case("cut", HANGS, timeout=600))
    run = interrupted(tmp_path, "sweep", "--jobs", 1)
    assert (run.code, run.statuses) == (1, {"done": "passed", "cut": "error"})
    assert run.report["reasons"][0] == "The run was interrupted, so not everything was tested."


def test_an_interrupt_ends_slow_checks_of_logs(tmp_path):
    def log(reply):
        messages = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": reply}]
        return json.dumps({"messages": messages}) + "\n"

    suite = {"defaults": {"expected": {"response_should_not_include": [{"$regex": "(a+)+$"}]}}}
    write(tmp_path, {"cases/suite.yaml": suite, "log.jsonl": log("ok") * 32 + log("a" * 60 + "!") * 32})
    with started(tmp_path, "check", "log.jsonl", "--jobs", 1) as process:
        wait_for(lambda: any(tmp_path.glob("*/traces/*.json")) or process.poll())
        process.terminate()
        run = ended(process, tmp_path)
    assert run.code == 1, run.text
    assert "interrupted" in run.report["results"][-1]["findings"][0]["message"]


@pytest.mark.parametrize("stuck", [False, True])
def test_a_killed_run_leaves_no_report_process_or_scratch_folder(tmp_path, stuck):
    shell_suite(tmp_path)
    assert agent_eval("run", cwd=tmp_path).code == 0
    if stuck:
        stuck_suite(tmp_path, "while True: pass")
    else:
        shell_suite(tmp_path, case("a", HANGS, timeout=600))
    (scratch := tmp_path / "scratch").mkdir()
    with started(tmp_path, "run", env={"TMPDIR": str(scratch)}) as process:
        wait_for((tmp_path / "cases/up").exists)
        os.kill(process.pid, signal.SIGKILL)
    wait_for(lambda: not survivors(tmp_path))
    assert [each.name for each in (tmp_path / "agent-eval-results").iterdir()] == ["traces"]
    wait_for(lambda: not list(scratch.iterdir()))
