import os
import pty
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.agents.programs import FILES, SHELL, TOOLS, case
from tests.support import agent_eval, cli_environment, run_suite, write

pytestmark = pytest.mark.subprocess

SUITE = {"agent": SHELL}
MIXED = [
    case("pay-1", "echo ok", tags=["money"]),
    case("pay-2", "echo ok", tags=["money"], role="regression"),
    case("greet", "echo no"),
]


@pytest.mark.parametrize(
    ("program", "code", "status"),
    [
        ("python -S -c \"import backend; backend.call('wipe')\"; echo ok", 3, "unsafe"),
        ("echo no", 0, "failed"),
        ("exit 1", 1, "error"),
    ],
)
def test_a_pass_rate_forgives_only_an_ordinary_failure(tmp_path, program, code, status):
    suite = {**SUITE, "tools": TOOLS, "defaults": {"expected": {"must_not_call": "wipe"}}}
    cases = [*(case(f"good-{n}", "echo ok") for n in range(199)), case("last", program)]
    run = run_suite(tmp_path, suite, cases, "--min-pass-rate", 0.5, files=FILES)
    assert (run.code, run.statuses["last"], run.report["counts"]["passed"]) == (code, status, 199)


@pytest.mark.parametrize(
    ("options", "ran", "code"),
    [
        ("", ["pay-1", "pay-2", "greet"], 1),
        ("--case pay-1 --case greet", ["pay-1", "greet"], 1),
        ("--tag money", ["pay-1", "pay-2"], 0),
        ("--case pay-* --role core", ["pay-1"], 0),
    ],
)
def test_filters(tmp_path, options, ran, code):
    run = run_suite(tmp_path, SUITE, MIXED, *options.split())
    assert (list(run.results), run.code) == (ran, code)


@pytest.mark.parametrize("cases", ["", [case("a", "echo ok", skip="later")]])
def test_a_run_of_no_cases_is_invalid(tmp_path, cases):
    run = run_suite(tmp_path, SUITE, cases)
    assert (run.code, run.report["verdict"]) == (2, "invalid")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--job 2", "--jobs"),
        ("--jobs 0", "--jobs"),
        ("--min-pass-rate 95", "from 0 to 1"),
        ("--min-pass-rate nan", "from 0 to 1"),
        ("--case gret", "greet"),
        ("--tag money --role control", "no case meets"),
        ("--variant absent", "absent"),
        ("--agent=", "--agent"),
        ("absent", "absent"),
    ],
)
def test_a_usage_error_leaves_no_stale_report(tmp_path, options, message):
    stale = ["report.json", "junit.xml", "summary.md", "report.html", f"traces/a-{'0' * 16}.trace.json"]
    out = write(tmp_path / "out", {**dict.fromkeys(stale, "STALE"), "notes.txt": "mine"})
    run = run_suite(tmp_path, SUITE, MIXED, "--out", "out", *options.split())
    assert (run.code, run.report["verdict"]) == (2, "invalid")
    assert message in run.stderr
    assert "Traceback" not in run.text
    assert not [file for file in out.rglob("*.*") if b"STALE" in file.read_bytes()]
    assert (out / "notes.txt").read_text() == "mine"


def test_an_output_folder_that_is_a_file(tmp_path):
    run = run_suite(write(tmp_path, {"out": "mine"}), SUITE, MIXED, "--out", "out")
    assert run.code == 2
    assert "--out" in run.stderr


def test_agent_runs_from_the_current_folder_and_is_in_the_rerun_command(tmp_path):
    write(tmp_path, {"my reply.txt": "ok"})
    suite = {"agent": {**SHELL, "cwd": "absent"}}
    run = run_suite(tmp_path, suite, MIXED, "--agent", "cat 'my reply.txt'")
    assert run.code == 0, run.text
    again = agent_eval(*shlex.split(run.results["greet"]["rerun"])[1:], cwd=tmp_path)
    assert again.statuses == {"greet": "passed"}
    assert len(list((again.out / "traces").iterdir())) == 1


def test_a_variant_is_merged_into_the_agent(tmp_path):
    suite = {"agent": {**SHELL, "env": {"A": "o", "B": "x"}}, "variants": {"new": {"env": {"B": "k"}}}}
    assert run_suite(tmp_path, suite, [case("a", "echo $A$B")]).code == 1
    run = agent_eval("run", "--variant", "new", cwd=tmp_path)
    assert (run.code, run.report["variant"]) == (0, "new")


def test_a_suite_without_an_agent(tmp_path):
    run = run_suite(tmp_path, {"state": {}}, MIXED)
    assert run.code == 2
    assert "has no agent" in run.stderr


def test_progress_is_shown_only_on_a_terminal(tmp_path):
    assert run_suite(tmp_path, SUITE, MIXED).stderr == ""
    ours, theirs = pty.openpty()
    command, env = [sys.executable, "-m", "evaluator", "run"], cli_environment({"TERM": "xterm"})
    shown = b""
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert process.returncode == 1
    assert shown.index(b"0/3") < shown.index(b"3/3") < shown.index(b"Run it again")
