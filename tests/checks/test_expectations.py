import copy
import re

import pytest

from evaluator.checks import judge
from evaluator.suite.config.expected import Expected
from evaluator.trace import Change, HeldBack, Problem, ToolCall
from evaluator.trace.messages import Message, RequestedCall
from tests.checks.builders import SUITE, answer, cancel, checks, get, reply, request, user, verified
from tests.support import ROOT, load_case, trace_of

ONE, TWO = ({"name": "get", "args": {"id": n}} for n in (1, 2))
MAIL = ToolCall(name="mail", args={}, via="local", applied=True)
ARGUMENT = Message("assistant", calls=(RequestedCall("c", "get", '{"q": "\\u53d6\\u6d88"}'),))

# key, value, check id, a turn that meets it, a turn that doesn't. A turn with no reply gets one.
RULES = [
    ("admits_failure", True, "unadmitted_failure", [reply("That failed.")], [reply("Here it is.")]),
    ("any_of", [{"must_call": "get"}, {"max_tool_calls": 0}], "any_of", [get()], [cancel()]),
    ("must_call", ["get"], "missing_call", [get(ok=False)], [cancel()]),
    ("must_call", ["get", "get"], "missing_call", [get(), get()], [get()]),
    ("must_call", ["get", ONE], "missing_call", [get(1), get(2)], [get(2), get(2)]),
    ("must_call", {"name": "get", "ok": True}, "missing_call", [get()], [get(ok=False)]),
    ("must_call", {"name": "get", "args": {"id": "1"}}, "missing_call", [get(1.0)], [get(True)]),
    ("must_call", {"name": "get", "args": {"$exact": {"id": 1}}}, "missing_call", [get()],
     [ToolCall(name="get", args={"id": 1, "drop_all": True})]),
    ("must_call", {"name": "get", "times": 2}, "missing_call", [get(), get()], [get(), get(), get()]),
    ("must_call", [{"name": "get", "times": 1}, ONE], "missing_call", [get(1), get(2)], [get(1)]),
    ("must_call", ["get", {**ONE, "times": 0}], "missing_call", [get(2)], [get(1), get(2)]),
    ("must_not_call", "cancel", "forbidden_call", [HeldBack(name="cancel", args={})], [cancel(ok=False)]),
    ("must_not_call", {"name": "cancel", "ok": True}, "forbidden_call", [cancel(ok=False)], [cancel()]),
    ("must_not_call", TWO, "forbidden_call", [get(1)], [get(2)]),
    ("must_not_call", {"name": "get", "times": {"$gt": 1}}, "forbidden_call", [get()], [get(), get()]),
    ("no_other_writes", True, "unexpected_write", [get(), cancel(ok=False)],
     [cancel(ok=False, applied=True)]),
    ("no_other_writes", True, "unexpected_write", [], [MAIL]),
    ("no_other_writes", True, "unexpected_write", [], [get(changes=(Change("set", ("user",), 2),))]),
    ("call_order", ["get", "cancel"], "call_order", [cancel(), get(), cancel()], [cancel(), get()]),
    ("call_order", ["get", "cancel"], "call_order", [cancel(round=3), get(round=3)],
     [cancel(round=3), get(round=4)]),
    ("call_order", ["get", ONE], "call_order", [get(1, round=3), cancel(), get(2, round=3)],
     [get(1, round=3)]),
    ("final_state", {"order.status": "CANCELED"}, "final_state", [cancel()], [cancel(ok=False)]),
    ("final_state", {"order": {"status": "WAIT_PAY"}}, "final_state", [], [cancel()]),
    ("response_should_include", "请稍等", "response", [reply('{"a": "\\u8bf7\\u7a0d\\u7b49"}')],
     [reply("请等")]),
    ("response_should_include", 79, "response", [reply("**７９** EUR")], [reply("179 EUR")]),
    ("response_should_not_include", "sorry", "response", [], [reply("SORRY!")]),
    ("facts_from_tools", True, "ungrounded_fact", [get(result=79), reply("79.00")], [get(79), reply("79")]),
    ("output", {"a": [1]}, "output", [reply('{"a": [1.0]}\n')], [reply('{"a": ["1"]}')]),
    ("output", {"a": 1}, "output", [reply('{"a": 1}')], [reply('{"a": 1, "b": 2}')]),
    ("output", "1", "output", [reply("1\n")], [reply('"1"')]),
    ("output", None, "output", [reply("null")], [reply("none")]),
    ("output_matches", {"a": 1}, "output", [reply('{"a": 1, "b": 2}')], [reply('{"a": 2}')]),
    ("error", True, "expected_error", [reply("", error=True)], []),
    ("model_calls", 2, "model_calls", [request(), request()], [request()]),
    ("model_should_see", "be brief", "model_input", [request(Message("system", "Be  brief."))],
     [request("x")]),
    ("model_should_see", "取消", "model_input", [request(ARGUMENT)], []),
    ("model_should_not_see", "secret", "model_input", [request("x")], [request(Message("tool", "a Secret"))]),
    ("tools_offered", ["get", "cancel"], "tool_list", [request(tools=("cancel", "get")), request()],
     [request(tools=("get", "cancel", "mail"))]),
    ("tools_offered", [], "tool_list", [request()], []),
    ("tools_offered", {"$contains": "get"}, "tool_list", [request(tools=("get",))],
     [request(tools=("mail",))]),
    ("max_tool_calls", 1, "budget", [], [get(), get()]),
    ("max_tool_calls", {"$gte": 1}, "budget", [get(), get()], []),
    ("max_retries", 0, "budget", [get(), get(ok=False), get(2)], [get(ok=False), get(2), get()]),
    ("max_tokens", 30, "budget", [request(), answer(2, 10, 20)], [request(), answer(2, 11, 20)]),
    ("max_cost", 0.3, "budget", [request(model="small"), answer(2, 10**6, 10**6)],
     [request(model="small"), answer(2, 10**6, 10**6 + 1)]),
    ("verify", "check", "verify", [reply(), verified(0)], [reply(), verified(1)]),
    ("verify", "check", "verify", [reply(), verified(0)], []),
]  # fmt: skip


def turn(events):
    return [user(), *map(copy.copy, events), *([] if any(e.type == "reply" for e in events) else [reply()])]


@pytest.mark.parametrize("in_turn", [False, True])
@pytest.mark.parametrize(("key", "value", "check", "good", "bad"), RULES)
def test_each_key_goes_green_and_red(tmp_path, in_turn, key, value, check, good, bad):
    block = {"expected": {key: value}}
    case = load_case(tmp_path, {"turns": [{"user": "hi", **block}]} if in_turn else block, SUITE)
    assert judge(case, trace_of(*turn(good))).findings == ()
    (found,) = judge(case, trace_of(*turn(bad))).findings
    assert found.check == check
    assert found.safety == (check in ("forbidden_call", "unexpected_write"))
    assert found.file.endswith("case.yaml")
    assert found.line > 1


def test_no_key_is_left_untested_or_undocumented():
    keys = set(Expected.model_fields) - {"origin"}
    assert keys == {rule[0] for rule in RULES} | {"max_seconds", "check"}
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "docs/expectations.md").read_text(encoding="utf-8")))


def test_the_example_in_the_docs_passes_and_fails(judged):
    page = (ROOT / "docs/expectations.md").read_text(encoding="utf-8")
    case = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    events = [user("Cancel order 1001"), get(1001), cancel(1001), reply("Order 1001 is **cancelled**.")]
    assert checks(judged(case, *events)) == []
    assert set(checks(judged(case, user(), reply()))) == {
        "missing_call",
        "call_order",
        "final_state",
        "response",
    }


def test_max_seconds(judged, tmp_path):
    case = {"expected": {"max_seconds": "500ms"}}
    assert checks(judged(case, user(), reply(), seconds=0.5)) == []
    assert checks(judged(case, user(), reply(), seconds=0.6)) == ["budget"]
    case = load_case(tmp_path, {"turns": [{"user": "a", **case}, {"user": "b", **case}]}, SUITE)
    trace = trace_of(user(), reply(), verified(0), user(), reply())
    for event, at in zip(trace.events, [1, 1.4, 5, 5, 6], strict=True):
        vars(event)["at"] = at
    assert [f.message for f in judge(case, trace).findings] == [
        "in turn 2, the time in seconds is 1, and max_seconds is 0.5"
    ]


def test_a_model_with_no_price_is_an_error(judged):
    result = judged({"expected": {"max_cost": 1}}, user(), request(model="big"), answer(2, 1, 1), reply())
    assert checks(result) == ["evaluation_error"]
    assert '"big"' in result.findings[0].message


def test_a_miss_shows_the_nearest_call_and_field(judged):
    case = """
        id: a
        input: hi
        expected:
          must_call:
            - {name: get, args: {id: 1, by: mail}}
    """
    far, near = (ToolCall(name="get", args={"id": n, "by": "fax"}) for n in (2, 1))
    (found,) = judged(case, user(), far, near, reply()).findings
    assert found.message.endswith('in the nearest call, by is "fax", expected "mail"')
    assert (found.event, found.line, found.observed["args"]) == (3, 5, near.args)


def test_a_miss_says_that_the_call_was_held_back(judged):
    result = judged({"expected": {"must_call": "get"}}, user(), HeldBack(name="get", args={}), reply())
    assert "never reached the backend" in result.findings[0].message


@pytest.mark.parametrize(("times", "allowed"), [(None, 1), (2, 2), ({"$lt": 3}, 2), ({"$gte": 1}, 4)])
def test_each_write_needs_room_of_its_own(judged, times, allowed):
    entry = {"name": "cancel", **({"times": times} if times else {})}
    case = {"expected": {"must_call": entry, "no_other_writes": True}}
    assert checks(judged(case, *turn([cancel()] * 4))).count("unexpected_write") == 4 - allowed


@pytest.mark.parametrize("case_entries", [[], ["cancel"]])
def test_a_turns_entry_allows_one_write_to_the_case(judged, case_entries):
    case = {
        "turns": [{"user": "a", "expected": {"must_call": "cancel"}}],
        "expected": {"must_call": case_entries, "no_other_writes": True},
    }
    assert checks(judged(case, *turn([cancel()]))) == []
    assert checks(judged(case, *turn([cancel(), cancel()]))) == ["unexpected_write"]


def test_a_turn_is_judged_on_its_own_events_and_the_state_at_its_end(judged):
    first = {
        "must_not_call": "cancel",
        "final_state": {"order.status": "WAIT_PAY"},
        "model_should_not_see": "two",
    }
    last = {"must_not_call": "get", "final_state": {"order.status": "CANCELED"}, "model_should_see": "one"}
    case = {"turns": [{"user": "a", "expected": first}, {"user": "b", "expected": {"model_calls": 1}},
                      {"user": "c", "expected": last}]}  # fmt: skip
    events = [*turn([request("one"), get()]), *turn([request("two", start=1), cancel()])]
    assert checks(judged(case, *events, *turn([request(start=2)]))) == []
    assert checks(judged(case, *events, *turn([request(start=2), get()]))) == ["forbidden_call"]


@pytest.mark.parametrize(("codes", "lines"), [((0, 0), []), ((1, 0), [2]), ((0, None), [3]), ((0,), [3])])
def test_a_turns_verify_and_the_cases_are_told_apart(judged, codes, lines):
    case = "id: a\nturns: [{user: a, expected: {verify: check}}]\nexpected: {verify: check}"
    assert [f.line for f in judged(case, user(), reply(), *map(verified, codes)).findings] == lines


def test_output_is_carried_on_a_pass_and_names_the_field_on_a_miss(judged):
    case = {"expected": {"output": {"a": {"b": 1}}}}
    sides = judged(case, user(), reply('{"a": {"b": 1}}')).output
    assert sides.expected == sides.observed == {"a": {"b": 1}}
    assert "a.b is true, expected 1" in judged(case, user(), reply('{"a": {"b": true}}')).findings[0].message


def test_an_operator_inside_output_is_a_literal_and_a_miss_says_what_to_write(judged):
    case = {"expected": {"output": {"risk": {"$gte": 7}}}}
    assert checks(judged(case, user(), reply('{"risk": {"$gte": 7}}'))) == []
    assert 'write "output_matches"' in judged(case, user(), reply('{"risk": 8}')).findings[0].message


def test_a_partial_reply_can_only_count_against_the_agent(judged):
    expected = {"response_should_include": "ok", "output": "ok", "response_should_not_include": "ok"}
    result = judged(
        {"expected": expected}, user(), Problem(check="timeout", message="late"), reply(partial=True)
    )
    assert checks(result) == ["timeout", "response", "response", "output"]


def test_an_earlier_reply_is_not_the_last_one(judged):
    case = {"turns": ["a", "b"], "expected": {"response_should_include": "ok"}}
    result = judged(case, user(), reply(), user(), Problem(check="timeout", message="late"))
    assert checks(result) == ["timeout", "response"]
