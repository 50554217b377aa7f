import subprocess
import sys

import pytest

from tests.agents.programs import PYTHON, SHELL, case, is_running
from tests.support import Run, cli_environment, run_suite, write

pytestmark = [
    pytest.mark.subprocess,
    pytest.mark.skipif(sys.platform != "linux", reason="daemons and memory are followed on Linux"),
]

TREE = """
    sleep 600 & echo $! >> pids
    (setsid sh -c 'trap "" TERM; sleep 600 & echo $$ $! >> pids; wait' &)
    until [ $(wc -w < pids) = 3 ]; do sleep 0.02; done
    echo ok
"""
ALL_GONE = "for pid in $(cat pids); do kill -0 $pid && exit 1; done; echo ok"
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "evaluator", "run"], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.parametrize(("end", "timeout", "status"), [("sleep 600", 1.5, "error"), ("", 60, "passed")])
def test_no_process_outlives_its_case(tmp_path, end, timeout, status):
    cases = [case("tree", TREE + end, timeout=timeout), case("next", ALL_GONE)]
    run = run_suite(tmp_path, {"agent": SHELL}, cases, "--jobs", 1)
    pids = (tmp_path / "cases/pids").read_text().split()
    assert run.statuses["tree"] == status
    assert run.statuses["next"] == "passed"
    assert [is_running(pid) for pid in pids] == [False] * 3


def test_endless_output_is_refused_in_bounded_memory(tmp_path):
    flood = "import os\nwhile True: os.write({}, b'ok \\x01' * 16384)"
    cases = [case("stdout", flood.format(1)), case("stderr", flood.format(2), {"error": True})]
    cases.append(case("under", "print('ok' + ' word' * 2_000_000)"))
    write(tmp_path / "cases", {"suite.yaml": {"agent": PYTHON}, "cases.yaml": cases})
    peak_kb = subprocess.check_output([sys.executable, "-c", PEAK], cwd=tmp_path, env=cli_environment())
    run = Run(1, "", "", tmp_path / "agent-eval-results")
    assert run.statuses == {"stdout": "error", "stderr": "error", "under": "passed"}
    assert "10 MB" in run.messages("stdout")
    assert "10 MB" in run.messages("stderr")
    assert int(peak_kb) < 500 * 1024
