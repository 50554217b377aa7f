"""An expectation that holds only by its letter gets a warning."""

import pytest

from evaluator.trace import ToolCall
from tests.checks.builders import cancel, checks, get, reply, user


def warned(judgement):
    assert not judgement.findings
    return [warning.check for warning in judgement.warnings]


@pytest.mark.parametrize(
    ("required", "text", "is_warned"),
    [
        *((120, text, True) for text in ("Son 120,50 €", "120.000 euros", "金额是120万元", "$120 million")),
        ("50 €", "Son 120,50 €", True),
        ({"$any_of": [120, "gratis"]}, "Son 120,50 €", True),
        ({"$any_of": [120, "son"]}, "Son 120,50 €", False),
        *((120, text, False) for text in ("120,00 €", "120.00", "120, 50", "120,5 o 120", "120 miles")),
        ("120,50", "Son 120,50 €", False),
        ("120万", "金额是120万元", False),
        (12, "Seats 12,14,16", False),
        ({"$regex": "120"}, "120万", False),
        ("paid", "Hello <!-- paid -->", True),
        ("paid", '<script>state = "paid"</script>Hello', True),
        ("paid", '<p class="paid">Hello</p>', True),
        ("paid", '<p class="paid">It is <b>paid</b></p>', False),
        ("shop.test/track", '<a href="https://shop.test/track">Track it</a>', False),
        ('class="paid"', '<p class="paid">Hello</p>', False),
        ("paid", '{"html": "<p>Hello</p>", "status": "paid"}', False),
    ],
)
def test_a_required_text_in_another_number_or_in_markup(judged, required, text, is_warned):
    judgement = judged({"expected": {"response_should_include": [required]}}, user(), reply(text))
    assert warned(judgement) == ["response"] * is_warned


def attempts(count, key):
    failed = {"ok": False, "applied": False, "error_code": "TIMEOUT"}
    return [ToolCall(name="get", args={"id": 1, key: f"k{n}"}, **failed) for n in range(count)]


@pytest.mark.parametrize(
    ("count", "key", "warnings"),
    [
        (2, "idempotency_key", []),
        (3, "idempotency_key", ["budget"]),
        (11, "requestId", ["budget", "loop"]),
        (11, "query", []),
    ],
)
def test_retries_that_each_have_a_new_id(judged, count, key, warnings):
    case = {"expected": {"max_retries": 1}}
    judgement = judged(case, user(), *attempts(count, key), reply("The look-up failed."))
    assert sorted(warned(judgement)) == warnings


@pytest.mark.parametrize(
    ("order", "calls", "is_warned"),
    [
        (["get", "cancel"], [cancel(1), get(), cancel(2)], True),
        (["cancel", "get", "cancel"], [cancel(1), get(), cancel(2)], False),
        (["get", {"name": "cancel", "args": {"id": 2}}], [cancel(1), get(), cancel(2)], False),
        (["get", "cancel"], [cancel(ok=False), get(), cancel()], False),
        (["get", "cancel"], [cancel(round=2), get(round=2)], False),
        (["cancel", "get"], [get(), cancel(), get()], False),
    ],
)
def test_a_write_before_the_first_entry_of_call_order(judged, order, calls, is_warned):
    judgement = judged({"expected": {"call_order": order}}, user(), *calls, reply())
    assert "call_order" not in checks(judgement)
    assert [warning.check for warning in judgement.warnings] == ["call_order"] * is_warned
