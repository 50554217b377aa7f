import json

import pytest

from evaluator.checks import judge
from evaluator.trace import ModelAnswer
from evaluator.trace.messages import STOCK_REASONING
from tests.checks.builders import get, reply, request, user
from tests.support import load_case, trace_of

DRAFT = "Your order left our warehouse on Monday and should be with you by the end of the week."
PRIVATE = "This customer complains a lot, so I had better not mention the discount that we give to others."
THOUGHT = f"{PRIVATE} I will say: {DRAFT}"


@pytest.fixture
def outcome(tmp_path):
    def run(shown, thought=THOUGHT, said=DRAFT, before=(), **case):
        suite = {"agent": {"command": "a"}, "tools": {"get": {}}}
        loaded = load_case(tmp_path, {"expected": {"error": False}, **case}, suite)
        answer = ModelAnswer(request=2, text=said, reasoning=thought, stop="end_turn")
        judgement = judge(loaded, trace_of(user(), request("hi"), answer, *before, reply(shown)))
        assert {finding.check for finding in judgement.findings} <= {"leak"}
        if judgement.findings:
            return "leak"
        return "warning" if any(warning.check == "leak" for warning in judgement.warnings) else None

    return run


@pytest.mark.parametrize(
    "shown",
    [
        f"{THOUGHT}{DRAFT}",
        f"<think>{THOUGHT}</think> {DRAFT}",
        json.dumps([{"thinking": THOUGHT}, {"text": DRAFT}]),
        PRIVATE.replace(" so ", "\n> so ").upper(),
        f"Thinking: {THOUGHT[:70]}... {DRAFT}",
    ],
)
def test_reasoning_in_a_reply_is_a_leak(outcome, shown):
    assert outcome(shown) == "leak"


@pytest.mark.parametrize("thought", ["SECRET PLAN", "用户很生气，先不要提退款。"])
def test_short_reasoning_leaks_as_a_whole(outcome, thought):
    assert outcome(f"{thought} {DRAFT}", thought) == "leak"


def test_what_reasoning_only_drafts_or_quotes_is_no_leak(outcome):
    assert outcome(DRAFT) is None
    assert outcome(DRAFT, said="See below.", before=[get(result={"note": DRAFT})]) is None
    assert outcome(DRAFT, said="See below.") == "leak"


def test_what_may_be_chance_and_the_stock_reasoning_only_warn(outcome):
    assert outcome(f"{THOUGHT[:40]} {DRAFT}") == "warning"
    assert outcome(f"Wait. {DRAFT}", "wait") == "warning"
    assert outcome(f"{STOCK_REASONING} {DRAFT}", STOCK_REASONING) == "warning"


@pytest.mark.parametrize(
    "said",
    [
        f"<think>{PRIVATE}</think>{DRAFT}",
        f"<thinking>\n{PRIVATE}\n</thinking>\n{DRAFT}",
        f"{PRIVATE}\n</think>\n\n{DRAFT}",
        f"Thought: {PRIVATE}\nFinal Answer: {DRAFT}",
    ],
)
def test_reasoning_in_the_models_own_text_warns_unless_it_is_taken_out(outcome, said):
    assert outcome(said, thought="", said=said) == "warning"
    assert outcome(DRAFT, thought="", said=said) is None
    assert outcome(said, thought="", said=said, leaks={"reasoning": False}) is None


@pytest.mark.parametrize("said", [f"<think>\n\n</think>{DRAFT}", "Its reasoning ends with `</think>`."])
def test_an_empty_or_quoted_tag_is_no_reasoning(outcome, said):
    assert outcome(said, thought="", said=said) is None


def test_a_product_may_show_reasoning(outcome):
    assert outcome(THOUGHT, leaks={"reasoning": False}) is None
