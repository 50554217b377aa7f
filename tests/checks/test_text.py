import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.checks.grounding import facts_in_replies
from evaluator.checks.replies import Passages
from tests.checks.builders import SUITE, get, reply, user
from tests.support import load_case, trace_of


@pytest.mark.parametrize(
    ("pattern", "holds", "lacks"),
    [
        ("has been cancelled", "It HAS\n been **cancelled**.", "has not been cancelled"),
        ("can't", "I can’t", "I cant"),
        ("订单1001已取消", "订单 １００１ _已取消_。", "订单 10012 已取消"),
        ("ยกเลิก", "ได้ยกเลิกแล้ว", "แล้ว"),
        ("79", "79.00 EUR", "79.50 EUR"),
        ("79", "It is 79.", "179, 790, 1.79"),
        ("500", "1001,500", "1,500 or 500,000"),
        ("1002", "1001，1002", "11002"),
        ("10", "**10**", "1 0 or 1*0"),
        ("1 0", "1  0", "10"),
        ("79 EUR", "79EUR", "179EUR"),
        ("79.5", "79.5", "79. 5"),
        ("WAIT_PAY", "_WAIT\\_PAY_", "WAITPAY"),
        ("sk_", "sk_live", "task"),
        ("login", "Log in now", "a dialog inside"),
        ("****", "138****1234", "1381234"),
        ("line two", '{"a": "line\\ntwo"}', "line\\two"),
        ("C:\\new", "in C:\\new", "C:"),
        ({"$regex": r"^order \d+$"}, "Order **１２**", "order x"),
        ({"$regex": "(?-i:OK)"}, "OK", "ok"),
        ({"$any_of": ["refund", "退款"]}, "可以 退 款", "no"),
        ({"$not": "sorry"}, "fine", "Sorry"),
        ({"$exact": "Yes"}, "Yes\n", "yes"),
        ({"$contains": "yes"}, "YES!", "no"),
        ({"$contains": {"a": 1}}, '{"a": 1, "b": 2}', '{"a": 2}'),
        ({"$gt": 5}, "6", "five"),
    ],
)
def test_text_patterns(pattern, holds, lacks):
    assert Passages([holds]).contain(pattern)
    assert not Passages([lacks]).contain(pattern)


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    config = {"context": {"user": "{{ state.user }}"}, "expected": {"facts_from_tools": True}}
    return load_case(tmp_path_factory.mktemp("facts"), config, SUITE)


@pytest.mark.parametrize(
    ("result", "text", "invented"),
    [
        (79, "79.00, ７９元, 79,00 €, EUR79, 179 and 7.9", ["179", "7.9"]),
        (1000, "1,000 or 1.000 or 1,000.00", []),
        ([1, 0], "1,000", ["1,000"]),
        ("1,234.50", "1234.5 or 1.234,50", []),
        ([101, 102], "101,102 and 101，102", []),
        ("ORD-1001", "ord-1001, order 1001, not ORD-1002 or REF-1001", ["ORD-1002", "REF-1001"]),
        (None, "U001 asked about 55, not U002", ["U002"]),
        (None, "1. Pay\n2) Wait\n**3.** Done in 4 days", ["4"]),
        (None, "Either: 1) pay or 2) wait", []),
        (None, "1、付款\n2、等待", []),
        (None, "79. That is all", ["79"]),
        ("2026-01-05T10:30:00Z", "On 5 January 2026 (05.01.2026) at 10:30", []),
        (79, '{"a": "\\u5df2\\u9000 \\uff17\\uff19\\n80"}', ["80"]),
        ("9f8e7d6c-1a2b", "9f8e7d6c-1a2b in 7 days", ["7"]),
    ],
)
def test_facts(case, result, text, invented):
    facts = facts_in_replies(case, trace_of(user("order 55"), get(result=result), reply(text)))
    assert [text[fact.start : fact.end] for fact in facts if not fact.grounded] == invented


def test_a_context_that_cannot_be_filled_in_is_no_source(tmp_path):
    config = {"context": [79, "{{ state.nobody }}"], "expected": {"facts_from_tools": True}}
    (fact,) = facts_in_replies(load_case(tmp_path, config, SUITE), trace_of(user(), reply("79")))
    assert not fact.grounded


def test_a_fact_needs_its_source_by_then(case):
    trace = trace_of(user(), reply("79"), user(), reply("79"), user(), get(result=79), reply("79"))
    assert [fact.grounded for fact in facts_in_replies(case, trace)] == [False, False, True]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*"019７٣.,-_ *aT:)\n\\已", "\\u0031", "\\ud83d\\ude00", "000"])).map("".join)
)
def test_any_text_holds_itself_and_grounds_itself(case, text):
    assert Passages([text]).contain(text)
    for fact in facts_in_replies(case, trace_of(user(), get(result=text.replace("\\", "")), reply(text))):
        assert 0 <= fact.start < fact.end <= len(text)
        assert fact.grounded or "\\" in text
