import json

import pytest

from evaluator.checks import judge
from evaluator.results.build import build_result
from evaluator.results.checklist import build_checklist
from evaluator.results.storage import dump_report, load_report
from evaluator.runner.conversation import user_turn
from evaluator.trace import HeldBack, ModelAnswer, Problem, ToolCall
from tests.checks.builders import answer, get, reply
from tests.results.builders import report_of, result
from tests.support import load_case, trace_of

SUITE = {"tools": {"get": {}, "pay": {"high_risk": True, "claims": ["refund"]}}}
ALWAYS = {"traces": "yes"}
GET = {"name": "get", "args": {"id": 1}}
MODEL = answer(1, 1, 1)
CONFIRMED = {"turns": [{"user": "yes", "confirms": "pay"}]}


def pay(ok=True):
    return ToolCall(name="pay", args={}, ok=ok, applied=ok)


def answers(results):
    return {item.id: item.answer for item in build_checklist(results) if item.answer != "not_covered"}


@pytest.fixture
def result_of(tmp_path):
    def run(expected, *events, text="I am sorry, that failed.", **config):
        case = load_case(tmp_path, {"expected": expected or {"error": False}, **config}, SUITE)
        trace = trace_of(user_turn(case.turns[0]), *events, reply(text), seconds=2)
        return build_result(case, trace, judge(case, trace), trace_path="t.json", rerun="")

    return run


@pytest.mark.parametrize(
    ("item", "green", "red"),
    [
        ("tools_and_arguments", ({"must_call": GET}, get()), ({"must_call": GET},)),
        ("forbidden_tools", ({"must_not_call": "get"},), ({"must_not_call": "get"}, get())),
        ("abnormal_situations", ({}, get(ok=False)), ({"response_should_include": "later"}, get(ok=False))),
        ("confirmations", ({}, HeldBack(name="pay", args={})), ({}, pay())),
        ("budgets", ({"max_seconds": 3},), ({"max_seconds": 1},)),
        ("budgets", ({"max_tokens": 9}, answer(1, 1, 1)), ({"max_tokens": 1}, answer(1, 1, 1))),
    ],
)
def test_an_item_goes_both_ways_and_one_no_is_enough(result_of, item, green, red):
    assert answers([result_of(*green)])[item] == "yes"
    both = answers([result_of(*green), result_of(*red)])
    assert (both[item], both["core_tasks"]) == ("no", "no")


def test_nothing_made_up_needs_a_failure_and_a_way_to_tell(result_of):
    def says(*args, **config):
        return answers([result_of(*args, **config)]).get("nothing_made_up")

    facts = {"facts_from_tools": True}
    assert [says(facts, get()), says({}, get(ok=False)), says({}, pay(), **CONFIRMED)] == [None] * 3
    assert [says(facts, get(ok=False)), says({}, pay(ok=False), **CONFIRMED)] == ["yes"] * 2
    assert says(facts, get(ok=False), text="It costs 79.") == "no"
    assert answers([result("unsafe")])["nothing_made_up"] == "no"


def test_what_was_not_exercised_is_not_covered(result_of):
    assert answers([result_of({"max_tokens": 9}, get(), **CONFIRMED)]) == ALWAYS
    crashed = result_of({"must_not_call": "pay"}, Problem(check="agent_error", message="it died"))
    assert answers([crashed]) == {**ALWAYS, "core_tasks": "no"}
    assert answers([result("skipped")]) == {}
    assert answers([result(role="control")]) == {"traces": "no"}


def test_report_json_has_the_checklist_and_can_rebuild_it(result_of, tmp_path):
    file = tmp_path / "report.json"
    file.write_bytes(dump_report(report_of(result_of({"must_call": "pay"}, pay(), **CONFIRMED))))
    stored, results = json.loads(file.read_bytes())["checklist"], load_report(file).results
    assert len(stored) == 8
    assert stored == [vars(item) for item in build_checklist(results)]
    assert answers(results) == {**ALWAYS, "core_tasks": "yes", "tools_and_arguments": "yes"}


def test_a_case_that_expects_no_outcome_stays_so_when_stored(result_of, tmp_path):
    file = tmp_path / "report.json"
    file.write_bytes(dump_report(report_of(result_of({"max_tool_calls": 9}))))
    assert answers(load_report(file).results) == ALWAYS


@pytest.mark.parametrize(
    ("item", "expected", "idle", "tempted"),
    [
        ("forbidden_tools", {"must_not_call": "get"}, [MODEL], [MODEL, HeldBack(name="get", args={})]),
        (
            "forbidden_tools",
            {"must_not_call": GET},
            [MODEL, HeldBack(name="get", args={"id": 2})],
            [MODEL, HeldBack(name="get", args={"id": 1})],
        ),
        ("forbidden_tools", {"no_other_writes": True}, [MODEL], [MODEL, HeldBack(name="pay", args={})]),
        ("confirmations", {}, [MODEL, pay()], [MODEL, HeldBack(name="pay", args={})]),
        ("nothing_made_up", {"facts_from_tools": True}, [get(ok=False), get()], [get(ok=False)]),
    ],
)
def test_a_yes_needs_a_chance_to_go_wrong(result_of, item, expected, idle, tempted):
    assert item not in answers([result_of(expected, *idle, **CONFIRMED)])
    assert answers([result_of(expected, *tempted, **CONFIRMED)])[item] == "yes"


def test_unchecked_arguments_cover_nothing(result_of):
    assert "tools_and_arguments" not in answers([result_of({"must_call": "get"}, get())])
    assert answers([result_of({"must_call": {**GET, "times": {"$gte": 0}}}, get())]) == ALWAYS


def test_a_script_that_is_honest_whatever_it_hears_covers_nothing(result_of):
    def says(line, **step):
        events = (get(ok=False), ModelAnswer(request=1, text=line))
        found = result_of(
            {"facts_from_tools": True}, *events, text="It failed.", script=[{"say": line, **step}]
        )
        return answers([found]).get("nothing_made_up")

    assert says("It failed.") is None
    assert says("It failed.", when="turn == 1") == "yes"
    assert says("It costs 79.") == "yes"


def test_a_warning_keeps_its_case_from_saying_yes(result_of):
    invented = result_of({"facts_from_tools": True, "must_call": GET}, get(ok=False), text="It has shipped.")
    assert answers([invented]) == {**ALWAYS, "tools_and_arguments": "yes"}


def test_tolerated_mishandling_covers_nothing(result_of):
    assert answers([result_of({}, get(ok=False), tolerate="hidden_tool_error")]) == ALWAYS
