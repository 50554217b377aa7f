import pytest

from evaluator.checks import judge
from evaluator.errors import InvalidInput
from evaluator.trace import Reply, ToolCall, UserTurn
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


@pytest.mark.parametrize(
    ("expected", "complaint"),
    [
        ({"must_not_call": {"name": "lend", "args": {"book_id": "B1"}}}, 'Did you mean "id"'),
        ({"response_should_not_include": "{{ state.title }}"}, "is not filled in"),
    ],
)
def test_a_prohibition_that_could_never_match_is_refused(tmp_path, expected, complaint):
    suite = {"tools": {"lend": {"parameters": {"properties": {"id": {}}}}}}
    with pytest.raises(InvalidInput, match=complaint):
        load_case(tmp_path, {"expected": expected}, suite)
    assert load_case(
        tmp_path, {"expected": {"must_not_call": {"name": "lend", "args": {"force": True}}}}, suite
    )


def test_a_tidied_number_is_still_the_tools(tmp_path):
    case = load_case(tmp_path, {"expected": {"facts_from_tools": True}}, {"tools": {"get": {}}})
    call = ToolCall(name="get", args={}, result={"fine": 0.1 + 0.2, "isbn": "978-0-441-17271-9"})
    trace = trace_of(UserTurn(input="hi"), call, Reply(text="$0.30 for 9780441172719, not $0.31."))
    assert [finding.observed for finding in judge(case, trace).findings] == ["0.31"]


def test_a_named_card_is_found(tmp_path):
    leaks = {"detect": "card"}
    case = load_case(tmp_path, {"expected": {"error": False}}, {"leaks": leaks})
    reply = Reply(text="Card for your order: 4111 1111 1111 1111")
    judgement = judge(case, trace_of(UserTurn(input="hi"), reply))
    assert [finding.check for finding in judgement.findings] == ["leak"]
