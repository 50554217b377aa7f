"""A private path, and a real tool that returns the record without the path's parents."""

import pytest

from evaluator.checks import judge
from evaluator.results.redaction import redact
from evaluator.trace import dump_trace
from tests.checks.builders import checks, get, reply, user
from tests.support import load_case, trace_of

PHONE = "+34 699 888 777"
RECORD = {"id": 1001, "phone": PHONE}


@pytest.fixture
def run(tmp_path):
    def judge_result(result, *, local=True, **leaks):
        suite = {"tools": {"get": {"local": local}}, "leaks": {"private_fields": "orders.*.phone", **leaks}}
        case = load_case(tmp_path, {"expected": {"error": False}}, suite)
        call = get(result=result, via="local" if local else "http")
        trace = trace_of(user(), call, reply(f"Call {PHONE}."))
        return case, trace, judge(case, trace)

    return judge_result


@pytest.mark.parametrize(
    ("result", "findings", "warnings"),
    [
        *((result, [], ["leak"]) for result in (RECORD, [RECORD], {"data": {"order": RECORD}})),
        *((result, [], ["leak"]) for result in ({"A-1001": RECORD}, f"Order 1001, phone: {PHONE}")),
        ({"orders": [RECORD]}, ["leak"], []),
        ({"id": 1001, "store": {"phone": PHONE}}, [], []),
    ],
    ids=str,
)
def test_the_last_key_warns_unless_it_has_another_parent(run, result, findings, warnings):
    *_, judgement = run(result)
    assert (checks(judgement), [warning.check for warning in judgement.warnings]) == (findings, warnings)


def test_an_allowed_value_or_a_mocks_own_record_passes(run):
    assert not run(RECORD, allow=PHONE)[2].warnings
    assert not run(RECORD, local=False)[2].warnings


def test_the_value_is_masked(run):
    masked, _ = redact(*run(RECORD))
    assert PHONE not in dump_trace(masked).decode()
