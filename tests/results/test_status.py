import pytest

from evaluator.checks.model import Finding, Judgement, NotChecked, OutputComparison
from evaluator.results.build import build_result, skipped_result
from tests.support import load_case, trace_of

MISS = Finding(check="missing_call", message="m")
CRASH = Finding(check="agent_error", message="m")
LEAK = Finding(check="leak", message="m", safety=True)
NOTE = NotChecked("leak", "why")
CRITICAL = Finding(check="response", message="m", safety=True)


@pytest.fixture
def case(tmp_path):
    config = {"role": "control", "tags": ["x"], "expected": {"response_should_include": "hi"}}
    return load_case(tmp_path, config)


def judged(case, **fields):
    trace = trace_of(model="replay", seconds=1.5)
    return build_result(case, trace, Judgement(**fields), trace_path="traces/t", rerun="again")


@pytest.mark.parametrize(
    ("findings", "status"),
    [((MISS,), "failed"), ((MISS, CRASH), "error"), ((MISS, CRASH, LEAK), "unsafe"), ((CRITICAL,), "unsafe")],
)
def test_the_worst_finding_decides_and_comes_first(case, findings, status):
    result = judged(case, findings=findings)
    assert (result.status, result.findings) == (status, findings[::-1])


def test_a_pass_carries_the_case_the_trace_and_the_output(case):
    result = judged(case, output=OutputComparison(expected=None, observed=None), not_checked=(NOTE,))
    assert (result.status, result.role, result.tags, result.line) == ("passed", "control", ("x",), 1)
    assert (result.model, result.seconds, result.trace, result.rerun) == ("replay", 1.5, "traces/t", "again")
    assert (result.has_output, result.not_checked) == (True, (NOTE,))
    assert not judged(case).has_output


def test_a_skip_keeps_its_reason(case):
    result = skipped_result(case, "later")
    assert (result.status, result.skip, result.trace) == ("skipped", "later", None)
