"""facts_from_tools: how numbers are read, and where each first appeared."""

import json
from dataclasses import replace

import pytest

from evaluator.checks.engine import judge
from evaluator.checks.grounding import facts_in_replies
from evaluator.checks.number_words import numbers_in_words
from evaluator.trace import Change, ModelAnswer, ToolCall
from evaluator.trace.messages import Message, RequestedCall
from tests.checks.builders import get, reply, request, user
from tests.support import load_case, trace_of

SUITE = {
    "agent": {"command": "agent"},
    "state": {"orders": {"4004": {"amount": 45}}},
    "tools": {
        "get": {},
        "pay": {"writes": True, "claims": ["pay"]},
        "fee": {"rules": [{"returns": {"fee": 12}}]},
        "search": {"local": True},
    },
}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return load_case(tmp_path_factory.mktemp("facts"), {"expected": {"facts_from_tools": True}}, SUITE)


def origins(case, *events):
    return [(fact.text, fact.origin.kind) for fact in facts_in_replies(case, trace_of(*events))]


def asked(name, args, result=None, **fields):
    """The model asks for a call, whose result repeats the arguments unless it is given."""
    call = ToolCall(name=name, args=args, result=args if result is None else result, **fields)
    return ModelAnswer(request=0, calls=(RequestedCall("a", name, json.dumps(args)),)), call


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (79.5, ["79,50", "79.50", "79块5", "79元5角", "79'50", "79 con 50"]),
        (
            1250,
            ["1.250", "1,250", "1 250", "1\u202f250,00", "1'250", "1，250", "1.25k", "1千250", "1,25 mil"],
        ),
        (12000, ["1.2万", "1万2", "1万2千", "12 mil", "12K", "12 thousand"]),
        (1_500_000, ["1,5 millones", "1.5 million", "150万", "1.500.000", "15,00,000"]),
        (1.459, ["1,459"]),
        (3.1416, ["3,1416"]),
    ],
)
def test_a_number_is_one_fact_however_it_is_written(case, value, spellings):
    for text in spellings:
        said = reply(f"Total: {text} €")
        assert origins(case, user(), get(result=value), said) == [(text, "tool")]
        assert origins(case, user(), get(result=value + 7), said) == [(text, "model")]
        assert origins(case, user(text), reply(f"{value}")) == [(f"{value}", "user")]


def test_numbers_side_by_side_are_not_taken_for_one(case):
    facts = origins(case, user(), get(result=[2, 500, 5]), reply("2 500 ml bottles, 5 m away"))
    assert facts == [("2", "tool"), ("500", "tool"), ("5", "tool")]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("two and three, twenty-two", [2, 3, 22]),
        ("one thousand two hundred and fifty", [1250]),
        ("mil doscientos cincuenta, treinta y dos, once", [1250, 32, 11]),
        ("do it once", []),
        ("两张，十五，一千二百五十，一万二，三百零五，两亿三千万", [2, 15, 1250, 12000, 305, 230_000_000]),
        ("七十九块五", [79, 79.5]),
    ],
)
def test_numbers_in_words(text, values):
    assert list(numbers_in_words(text)) == values


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("您可以1、付款；2、等待", []),
        ("有两种办法。1、付款。2、等待", []),
        ("1、7天内退货\n2、30天内换货", ["7", "30"]),
        ("You can (1) pay, (2) wait or (3) leave", []),
        ("（1）付款（2）等待", []),
        ("1、Pay\n2. Wait\n(3) Leave", []),
        ("Next:\n3. Pay\n4. Wait", []),
        ("(3) Leave", []),
        ("第1步付款，第2步等待。Option 1 is cheap, option 2 fast", []),
        ("1️⃣ Pagar\n2️⃣ Esperar", []),
        ("5. Anything else?", ["5"]),
        ("Your items (3) left. It costs 2. Thanks", ["3", "2"]),
        ("订单1、2、3已发货", ["1", "2", "3"]),
        ("Total:\n79. That is all", ["79"]),
    ],
)
def test_the_numbering_of_a_list_is_no_fact(case, text, facts):
    assert [text for text, _ in origins(case, user(), reply(text))] == facts


@pytest.mark.parametrize(
    ("said", "events", "text", "kind"),
    [
        ("hi", asked("pay", {"amount": 790}), "790,00", "echoed"),
        ("hi", asked("pay", {"amount": 790}, "790.00 is too much", ok=False), "790", "echoed"),
        ("hi", asked("get", {"id": "ORD-77"}, "No ORD-77", ok=False), "ORD-77", "echoed"),
        ("hi", asked("get", {"id": 4004}, "No 4004", ok=False), "4004", "echoed"),
        ("hi", asked("pay", {"on": "2026-03-09"}), "2026", "echoed"),
        ("2 of order 1001", [get(1001), *asked("pay", {"amount": 999})], "999", "echoed"),
        ("hi", asked("pay", {"amount": 790}, "ok"), "790", "model"),
        ("pay 790", asked("pay", {"amount": 790}), "790", "user"),
        ("dos, por favor", asked("pay", {"seats": 2}), "2", "user"),
        ("hi", [get(result=79), *asked("pay", {"amount": 79}, "79?", ok=False)], "79", "tool"),
        ("hi", [*asked("pay", {"amount": 79}, "79?", ok=False), get(result=79)], "79", "tool"),
        ("hi", asked("get", {"id": 4004}), "4004", "tool"),
        ("hi", asked("fee", {"guess": 12}, {"fee": 12}), "12", "tool"),
        ("hi", asked("get", {"limit": 5}, {"stock": 5}), "5", "tool"),
        ("hi", [request(Message("system", "Account 77")), *asked("get", {"id": 77})], "77", "agent"),
        ("hi", asked("pay", {"to": "me"})[:1] + asked("pay", {"key": 77})[1:], "77", "agent"),
        ("a mug", asked("pay", {"quantity": 1}), "1", "restated"),
        ("order 77", asked("get", {"id": "ORD-77"}), "ORD-77", "restated"),
        ("明天下午", asked("pay", {"at": "2026-03-09T15:00"}), "15", "restated"),
        ("138 0013 8000", asked("pay", {"phone": "13800138000"}), "13800138000", "restated"),
        ("30 and 49", asked("pay", {"amount": 79}), "79", "unsure"),
        ("hi", [get(result=[{"p": 3}, {"p": 40}, {"p": 500}]), *asked("pay", {"p": 543})], "543", "unsure"),
        ("hi", asked("search", {"id": 77}, via="local"), "77", "unsure"),
        ("hi", asked("pay", {"amount": 790})[1:], "790", "unsure"),
    ],
)
def test_a_value_is_judged_by_where_it_first_appeared(case, said, events, text, kind):
    assert origins(case, user(said), *events, reply(text)) == [(text, kind)]
    judgement = judge(case, trace_of(user(said), *events, reply(text)), strict=False)
    outcomes = [
        sum(outcome.check == "ungrounded_fact" for outcome in group)
        for group in (judgement.findings, judgement.warnings)
    ]
    assert outcomes == [kind in ("echoed", "model"), kind == "unsure"]


def test_neither_the_state_nor_a_retry_launders_a_made_up_value(case):
    answer, call = asked("pay", {"amount": 790}, "ok")
    stored = replace(call, changes=(Change("set", ("paid",), 790),))
    assert origins(case, user(), answer, stored, get(result=790), reply("790")) == [("790", "echoed")]
    twice = [*asked("pay", {"amount": 790}), request(Message("tool", "790")), *asked("pay", {"amount": 790})]
    assert origins(case, user(), *twice, reply("790")) == [("790", "echoed")]


def test_past_the_limit_a_repeated_value_is_doubted_and_never_trusted(case):
    amounts = list(range(1000, 1300))
    kinds = [kind for _, kind in origins(case, user(), *asked("pay", {"all": amounts}), reply(str(amounts)))]
    assert kinds == ["echoed"] * 200 + ["unsure"] * 100
