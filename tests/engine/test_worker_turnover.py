import pytest

from evaluator.engine.pool import MAX_JOBS_PER_WORKER
from tests.support import run_suite

pytestmark = pytest.mark.subprocess

COUNTS = "seen = []\ndef run(text):\n    seen.append(text)\n    return str(len(seen))\n"


def test_a_new_worker_takes_over_and_no_case_is_lost(tmp_path):
    cases = [
        {"id": f"c{n}", "input": "hi", "expected": {"output": str(n % MAX_JOBS_PER_WORKER + 1)}}
        for n in range(MAX_JOBS_PER_WORKER + 2)
    ]
    suite = {"agent": {"python": "counts:run", "reuse": True}}
    run = run_suite(tmp_path, suite, cases, "--jobs", 1, files={"counts.py": COUNTS})
    assert (run.code, run.report["counts"]["passed"]) == (0, len(cases)), run.text
