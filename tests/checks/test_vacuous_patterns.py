import pytest

from evaluator.checks import judge
from evaluator.suite.source import InvalidInput
from evaluator.trace import Reply, UserTurn
from tests.support import load_case, trace_of


@pytest.mark.parametrize(("key", "checks"), [("status", []), ("stauts", ["final_state"])])
def test_a_misspelt_key_does_not_meet_not(tmp_path, key, checks):
    expected = {"final_state": {"order": {key: {"$not": "GONE"}}}}
    case = load_case(tmp_path, {"expected": expected}, {"state": {"order": {"status": "OPEN"}}})
    findings = judge(case, trace_of(UserTurn(input="hi"), Reply(text="Hello."))).findings
    assert [finding.check for finding in findings] == checks


def test_forbidding_zero_calls_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="would forbid not calling"):
        load_case(tmp_path, {"expected": {"must_not_call": {"name": "x", "times": 0}}}, {"tools": {"x": {}}})
