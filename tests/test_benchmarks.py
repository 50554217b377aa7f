"""Runs the benchmarks at a tiny size, so that none breaks unseen. No time is judged, and no peer is run."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, cli_environment

pytestmark = pytest.mark.subprocess

BENCHMARKS = ROOT / "benchmarks"
# Each with its arguments, and words from the last line that it prints.
SMOKE_TESTS = {
    "check": ((), "times as long"),
    "compare": (("no-peers", "1", "command"), "times bare starts"),
    "determinism": ((), "0 differences"),
    "first_finding": ((), "to the first finding"),
    "functions": ((), "times that with the hook"),
    "guard": ((), "ms a case"),
    "hosts": ((), "served over https"),
    "large_report": ((), "A later search"),
    "live": ((), "times a direct request"),
    "live_cases": ((), "times sooner"),
    "probe_frameworks": (("--help",), "--"),  # The tests of probe run its agents.
    "pytest_plugin": ((), "times its CPU"),
    "python_agents": ((), "on_anthropic"),
    "scale": ((), "times that of"),
}


def test_every_benchmark_has_a_smoke_test():
    programs = {file.stem for file in BENCHMARKS.glob("*.py") if "__main__" in file.read_text()}
    assert {name for name in programs if not name.endswith("agent")} == set(SMOKE_TESTS)


@pytest.mark.parametrize("name", SMOKE_TESTS)
def test_it_runs_to_its_end(name, tmp_path):
    if name == "large_report" and not shutil.which("chromium"):
        pytest.skip("found no chromium on PATH")
    arguments, words = SMOKE_TESTS[name]
    done = subprocess.run(
        [sys.executable, BENCHMARKS / f"{name}.py", *arguments],
        cwd=tmp_path,
        env=cli_environment({"BENCHMARK_SMOKE_TEST": "1"}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and words in done.stdout.strip().splitlines()[-1], done.stdout + done.stderr
