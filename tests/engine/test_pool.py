import os
import signal
import subprocess
import sys

import pytest

from evaluator.engine.interrupts import Interrupt
from evaluator.engine.pool import Lost, Pool
from tests.agents.programs import FILES, PYTHON, SHELL, case, is_running
from tests.support import Run, cli_environment, run_suite, write

pytestmark = pytest.mark.subprocess

HANDLERS = """
    import os

    def die(state, args):
        os._exit(0)

    def spin(state, args):
        while True:
            pass
"""


def test_a_handler_that_dies_or_never_ends_costs_one_case(tmp_path):
    tools = {name: {"handler": f"handlers.py:{name}"} for name in ("die", "spin")}
    dies = "import backend, os; open('pid', 'w').write(str(os.getpid()))\n"
    dies += "try: backend.call('die')\nfinally: import time; time.sleep(600)"
    cases = [
        case("dies", dies),
        case("spins", "import backend; backend.call('spin'); print('ok')", timeout=1),
        case("next", "print('ok')"),
    ]
    files = {**FILES, "handlers.py": HANDLERS}
    run = run_suite(tmp_path, {"agent": PYTHON, "tools": tools}, cases, "--jobs", 1, files=files)
    assert (run.code, run.statuses) == (1, {"dies": "error", "spins": "error", "next": "passed"})
    assert "process died" in run.messages("dies")
    assert sys.platform != "linux" or not is_running((tmp_path / "cases/pid").read_text())


def test_jobs_run_at_once_and_results_keep_their_order(tmp_path):
    meet = "touch {}.here; until [ -f a.here -a -f b.here -a -f c.here ]; do sleep 0.02; done; echo ok"
    run = run_suite(tmp_path, {"agent": SHELL}, [case(n, meet.format(n)) for n in "abc"], "--jobs", 3)
    assert list(run.statuses.items()) == [(name, "passed") for name in "abc"]


def test_one_job_runs_one_case_at_a_time(tmp_path):
    alone = "mkdir lock && sleep 0.1 && rmdir lock && echo ok"
    assert run_suite(tmp_path, {"agent": SHELL}, [case(n, alone) for n in "abc"], "--jobs", 1).code == 0


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_agent_and_still_reports(tmp_path, interrupt):
    cases = [case("done", "echo ok"), case("cut", "echo $$ > pid; exec sleep 600"), case("never", "echo ok")]
    write(tmp_path / "cases", {"suite.yaml": {"agent": SHELL}, "cases.yaml": cases})
    subprocess.run(["mkfifo", tmp_path / "cases/pid"], check=True)
    command = [sys.executable, "-m", "evaluator", "run", "--jobs", "1", "--min-pass-rate", "0"]
    with subprocess.Popen(command, cwd=tmp_path, env=cli_environment()) as process:
        pid = (tmp_path / "cases/pid").read_text()
        process.send_signal(interrupt)
    run = Run(process.returncode, "", "", tmp_path / "agent-eval-results")
    assert (run.code, run.statuses) == (1, {"done": "passed", "cut": "error", "never": "error"})
    assert "interrupted" in run.messages("cut")
    assert not is_running(pid)


def double_or_die(connection):
    while job := connection.recv():
        if job == 2:
            os._exit(0)
        connection.send(2 * job)


def test_jobs_are_read_one_ahead_and_an_interrupt_leaves_the_rest():
    read = []

    def jobs():
        for job in range(1, 7):
            read.append(job)
            yield job

    interrupt = Interrupt()
    pool = Pool(double_or_die, jobs(), size=1, interrupt=interrupt)
    outputs = {}
    for job, output in pool.run():
        assert read[-1] == job + 1
        outputs[job] = output
        if job == 3:
            interrupt.set()
    assert outputs == {1: 2, 2: Lost.DIED, 3: 6}
    assert list(pool.unstarted()) == [4, 5, 6]
