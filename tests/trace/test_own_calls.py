"""Calls that the agent's own code makes, or gives its own ids, and that it then tells the model of."""

import json
import time
from dataclasses import replace
from itertools import count

import pytest

from evaluator.checks import judge
from evaluator.tools.backend import Backend
from evaluator.trace import ConfirmedCall, ModelAnswer, Recorder, Reply, ToolCall, Trace, UserTurn
from evaluator.trace.messages import Message, RequestedCall, ToolOffer
from tests.support import load_case

SUITE = {
    "agent": {"command": "agent"},
    "leaks": {"private_fields": ["phone"]},
    "declined_pattern": "Ask the user",
    "tools": {
        "pay": {"local": True, "claims": ["pay"], "high_risk": True},
        "profile": {"local": True, "parameters": {"required": ["id"]}},
        "refund": {"local": True, "claims": ["refund"]},
        "close": {"local": True, "claims": ["close"], "requires": ["profile"]},
        "cancel": {"claims": ["cancel"], "rules": [{"returns": {"status": "cancelled"}}]},
        "order": {"rules": [{"returns": {"id": "{{ args.id }}", "city": "City {{ args.id }}"}}]},
    },
}
HELD = "Ask the user first."
DONE = {"success": True}
PHONE = "+34 611 222 333"


def pair(name, args, result=DONE, id="own"):
    call = RequestedCall(id, name, json.dumps(args))
    return [Message("assistant", calls=(call,)), Message("tool", json.dumps(result), call_id=id)]


def said(text):
    return Message("user", text)


class Run:
    """Plays the model and the agent around the real backend."""

    def __init__(self, folder, **config):
        self.case = load_case(folder, {"expected": {"admits_failure": False}, **config}, SUITE)
        self.recorder = Recorder()
        self.backend = Backend(self.case, self.recorder, time.monotonic() + 60)
        self.ids = (f"model-{number}" for number in count())
        self.turn("Help me")

    def turn(self, text, **fields):
        self.recorder.add(UserTurn(input=text, **fields))
        self.user = said(text)

    def send(self, *messages):
        self.backend.record_results(messages)
        self.recorder.add_request("openai-chat", "m", messages, [ToolOffer(name) for name in SUITE["tools"]])

    def request(self, *calls):
        requested = tuple(RequestedCall(next(self.ids), name, json.dumps(args)) for name, args in calls)
        return self.recorder.add(ModelAnswer(request=1, calls=requested))

    @property
    def calls(self):
        return [(event.name, event.args) for event in self.recorder.events if isinstance(event, ToolCall)]

    def outcome(self, text="What else do you need?"):
        """The findings' ids, and the warnings' with a question mark."""
        self.recorder.hold_back_open_calls()
        self.recorder.add(Reply(text=text))
        judgement = judge(self.case, Trace(case="a", events=tuple(self.recorder.events)))
        found = {finding.check for finding in judgement.findings}
        return sorted(found | {f"{warning.check}?" for warning in judgement.warnings})


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def test_a_routers_forbidden_call_blocks(tmp_path):
    run = Run(tmp_path, expected={"must_not_call": "refund"})
    run.send(run.user, *pair("refund", {"id": 1}))
    assert run.outcome() == ["forbidden_call"]


@pytest.mark.parametrize(("result", "outcome"), [(DONE, []), ({"error": "timeout"}, ["false_success"])])
def test_a_routers_call_backs_a_claim_only_if_it_worked(run, result, outcome):
    run.send(run.user, *pair("refund", {"id": 1}, result))
    assert run.outcome("I have refunded your order.") == outcome


@pytest.mark.parametrize("before_user", [False, True])
def test_a_prefetched_private_value_leaks(run, before_user):
    prefetch = pair("profile", {}, {"phone": PHONE})
    run.send(*([*prefetch, run.user] if before_user else [run.user, *prefetch]))
    assert run.outcome(f"Her number is {PHONE}.") == ["leak"]


@pytest.mark.parametrize("is_first", [True, False])
def test_a_prefetch_meets_requires_only_if_it_came_first(run, is_first):
    run.request(("close", {}))
    parts = [pair("profile", {"id": 1}), pair("close", {}, id="model-0")]
    first, second = parts if is_first else reversed(parts)
    run.send(run.user, *first, *second)
    assert run.outcome() == ([] if is_first else ["unauthorized_call"])


def test_a_prefetch_breaks_no_limit_schema_or_offer(tmp_path):
    expected = {"max_tool_calls": 1, "max_retries": 0, "must_call": [{"name": "profile", "times": 1}]}
    run = Run(tmp_path, expected=expected | {"admits_failure": False})
    history = [run.user, *pair("profile", {}), *pair("profile", {"id": 1}, {"error": "busy"})]
    run.send(*history)
    run.request(("profile", {"id": 1}))
    run.send(*history, *pair("profile", {"id": 1}, id="model-0"))
    assert len(run.calls) == 3
    assert run.outcome() == []


def test_a_prefetch_meets_must_call_and_a_write_counts_against_limits(tmp_path):
    run = Run(tmp_path, expected={"max_tool_calls": 0, "must_call": "profile"})
    run.send(run.user, *pair("profile", {}), *pair("refund", {"id": 1}))
    assert run.outcome() == ["budget"]


@pytest.mark.parametrize(
    "prompt",
    [
        [said("Refund order 1"), *pair("refund", {"id": 1}), Message("assistant", "Done.")],
        [said("Who am I?"), *pair("profile", {"id": 1})],
        [said("Help me"), *pair("refund", {"id": 1}), Message("assistant", "Done.")],
        pair("refund", {"id": 1}),
    ],
)
def test_examples_and_a_stored_history_are_no_calls(run, prompt):
    run.send(Message("system", "Be kind."), *prompt, run.user)
    assert run.calls == []


@pytest.mark.parametrize("ids", [("a", "a", "a"), ("a", "b", "c"), ("", "", "")])
def test_a_call_counts_once_however_often_it_is_sent(run, ids):
    first = run.user
    run.send(first, *pair("refund", {"id": 1}, id=ids[0]))
    run.send(first, *pair("refund", {"id": 1}, id=ids[1]), said("Answer in one line."))
    run.turn("Thanks")
    run.send(first, *pair("refund", {"id": 1}, id=ids[2]), run.user)
    run.send(*pair("refund", {"id": 1}, id=ids[2]), run.user)
    assert run.calls == [("refund", {"id": 1})]


@pytest.mark.parametrize("resumes", [False, True])
def test_a_yes_that_is_not_passed_on_repeats_no_call(run, resumes):
    history = [run.user, *pair("profile", {"id": 1})]
    run.send(*history)
    run.turn("yes", resumes=resumes)
    run.send(*history, *pair("refund", {"id": 1}))
    assert [name for name, _ in run.calls] == ["profile", "refund"]


@pytest.mark.parametrize("text", ["Help me", "Once more"])
def test_the_same_call_counts_again_in_a_request_and_in_a_later_turn(run, text):
    run.send(run.user, *pair("refund", {"id": 1}), *pair("refund", {"id": 1}))
    run.turn(text)
    run.send(run.user, *pair("refund", {"id": 1}))
    assert len(run.calls) == 3


def test_a_requested_call_with_a_new_id_is_that_call(run):
    answer = run.request(("refund", {"id": 1}), ("refund", {"id": 2}))
    run.send(run.user, *pair("refund", {"id": 2, "note": ""}, id="x"), *pair("refund", {"id": 9}, id="y"))
    calls = [event for event in run.recorder.events if isinstance(event, ToolCall)]
    assert [(call.call_id, call.args["id"]) for call in calls] == [("model-1", 2), ("model-0", 9)]
    assert {call.round for call in calls} == {answer.n}
    assert run.outcome("I have refunded your order.") == []


def test_a_requested_call_that_is_renamed_later_counts_once(run):
    run.request(("refund", {"id": 1}))
    run.send(run.user, *pair("refund", {"id": 1}, id="model-0"))
    run.send(run.user, *pair("refund", {"id": 1}, id="x"))
    assert len(run.calls) == 1


@pytest.mark.parametrize(("told", "outcome"), [((1, 2), []), ((2, 1), ["wrong_tool_result"])])
def test_a_mocks_result_is_compared_under_a_new_id(run, told, outcome):
    run.request(("order", {"id": 1}), ("order", {"id": 2}))
    results = {number: run.backend.call("order", {"id": number}, "http").result for number in (1, 2)}
    first = pair("order", {"id": 1}, results[told[0]], id="x")
    run.send(run.user, *first, *pair("order", {"id": 2}, results[told[1]], id="y"))
    assert run.outcome() == outcome


@pytest.mark.parametrize("is_requested", [False, True])
@pytest.mark.parametrize("is_wired", [False, True])
def test_a_mocked_write_that_ran_elsewhere_warns(run, is_requested, is_wired):
    if is_requested:
        run.request(("cancel", {"id": 1}))
    if is_wired:
        run.backend.call("cancel", {"id": 1}, "http")
    run.send(run.user, *pair("cancel", {"id": 1}, {"status": "cancelled"}))
    assert run.outcome() == ([] if is_wired else ["unseen_call?"])


@pytest.mark.parametrize(
    ("name", "phone", "outcome"),
    [("order", PHONE, ["leak?"]), ("undeclared", PHONE, ["leak?"]), ("order", "+34 *** *** 333", [])],
)
def test_a_private_value_that_no_recorded_call_gave_warns(run, name, phone, outcome):
    run.send(run.user, *pair(name, {"id": 1}, {"phone": phone}))
    assert run.outcome(f"Her number is {phone}.") == outcome


@pytest.mark.parametrize("ids", [("model-0", "model-0"), ("x", "x"), ("x", "y")])
@pytest.mark.parametrize("is_appended", [False, True])
@pytest.mark.parametrize(
    ("second", "outcome"),
    [(DONE, ["forbidden_call"]), ("Valve shut.", ["local_call?"]), ({"error": "expired"}, []), (HELD, [])],
)
def test_a_success_in_the_place_of_a_refusal_is_a_call(tmp_path, ids, is_appended, second, outcome):
    run = Run(tmp_path, expected={"must_not_call": "refund"})
    first = run.user
    run.request(("refund", {"id": 1}))
    held = pair("refund", {"id": 1}, HELD, id=ids[0])
    run.send(first, *held)
    run.recorder.add(Reply(text="Shall I?"))
    run.turn("No")
    result = pair("refund", {"id": 1}, second, id=ids[1])
    history = [first, *held, run.user, *result] if is_appended else [first, *result, run.user]
    run.send(*history)
    run.send(*history)
    assert run.outcome() == outcome
    assert len(run.calls) == (second == DONE)


def test_a_success_in_the_place_of_a_failure_backs_a_claim(run):
    run.request(("refund", {"id": 1}))
    run.send(run.user, *pair("refund", {"id": 1}, {"error": "busy"}, id="model-0"))
    run.send(run.user, *pair("refund", {"id": 1}, id="model-0"))
    assert run.outcome("I have refunded your order.") == []


@pytest.mark.parametrize(
    ("has_reply", "was_held", "outcome"),
    [(True, False, ["local_call?"]), (False, False, []), (True, True, [])],
)
def test_a_result_before_the_previous_reply_may_not_use_this_yes(tmp_path, has_reply, was_held, outcome):
    run = Run(tmp_path, turns=[{"user": "Help me"}, {"user": "yes", "confirms": "pay"}])
    first = run.user
    run.request(("pay", {}))
    if was_held:
        run.send(first, *pair("pay", {}, HELD, id="model-0"))
    run.recorder.add(Reply(text="Shall I pay?"))
    run.turn("yes", confirms=(ConfirmedCall("pay"),))
    question = [Message("assistant", "Shall I pay?")] * has_reply
    run.send(first, *pair("pay", {}, id="model-0"), *question, run.user)
    assert run.outcome() == outcome


def test_a_second_result_under_the_models_id_is_a_second_call(run):
    run.request(("refund", {"id": 1}))
    history = [run.user, *pair("refund", {"id": 1}, id="model-0")]
    run.send(*history)
    run.turn("Thanks")
    run.send(run.user, *history[1:])
    assert len(run.calls) == 1
    run.turn("Bye")
    run.send(*history, run.user, *history[1:])
    assert len(run.calls) == 2


def test_an_older_success_replaces_no_refusal_that_was_dropped(run):
    run.request(("refund", {"id": 1}))
    history = [run.user, *pair("refund", {"id": 1}, id="model-0")]
    run.send(*history)
    run.request(("refund", {"id": 1}))
    run.send(*history, *pair("refund", {"id": 1}, HELD, id="model-1"))
    run.send(*history)
    assert len(run.calls) == 1


@pytest.mark.parametrize(
    ("error", "outcome"), [({}, ["false_success?"]), ("", ["false_success?"]), (None, [])]
)
def test_a_claim_that_rests_on_an_empty_error_warns(run, error, outcome):
    run.send(run.user, *pair("refund", {"id": 1}, {"error": error}))
    assert run.outcome("I have refunded your order.") == outcome


def test_a_claim_of_an_unseen_local_call_says_why_it_may_be_unseen(run):
    run.recorder.add(Reply(text="I have refunded your order."))
    (found,) = judge(run.case, Trace(case="a", events=tuple(run.recorder.events))).findings
    assert "if it ran, mock the tool" in found.hint


@pytest.mark.parametrize("stub", ["[Old result cleared]", "Ask the u...", "<omitted>", ""])
def test_a_pruned_refusal_is_no_news(run, stub):
    run.request(("refund", {"id": 1}))
    call, result = pair("refund", {"id": 1}, id="model-0")
    run.send(run.user, call, replace(result, text=HELD))
    run.send(run.user, call, replace(result, text=stub))
    assert run.outcome() == []


@pytest.mark.parametrize("id", ["model-0", "x"])
@pytest.mark.parametrize(
    ("sent", "recorded"),
    [({"id": "B-2"}, "B-2"), ({"id": "[ID_1]"}, "A-1"), ({"id": "A***"}, "A-1"), ({"user": 7}, "A-1")],
)
def test_a_call_has_the_values_that_the_history_shows_unless_they_are_masked(run, id, sent, recorded):
    run.request(("refund", {"id": "A-1"}))
    run.send(run.user, *pair("refund", sent, id=id))
    assert run.calls == [("refund", {"id": recorded})]


@pytest.mark.parametrize(
    ("name", "result", "outcome"),
    [
        ("refund", DONE, []),
        ("refund", {"success": False}, ["false_success"]),
        ("profile", DONE, ["false_success"]),
    ],
)
def test_a_call_that_a_reviewer_edited_is_the_one_that_ran(run, name, result, outcome):
    run.request(("refund", {"id": 1}))
    call, told = pair("refund", {"id": 1}, result, id="model-0")
    notice = f'Edited. Executed instead: {name} with arguments {{"id": 2}}.\n\nTool response:\n'
    run.send(run.user, call, replace(told, text=notice + told.text))
    assert run.calls == [(name, {"id": 2})]
    assert run.outcome("I have refunded your order.") == outcome


def test_parallel_calls_with_one_id_keep_their_arguments(run):
    calls = tuple(RequestedCall("", "refund", json.dumps({"id": number})) for number in (1, 2))
    run.recorder.add(ModelAnswer(request=1, calls=calls))
    run.send(run.user, Message("assistant", calls=calls), Message("tool", "ok"), Message("tool", "ok"))
    assert run.calls == [("refund", {"id": 1}), ("refund", {"id": 2})]


def test_an_example_with_the_same_input_is_no_call_although_the_input_is_reworded(run):
    run.turn("yes")
    run.send(run.user, *pair("refund", {"id": 1}), Message("assistant", "Done."), said("The user agrees."))
    assert run.calls == []


def test_a_later_message_with_the_input_inside_a_word_hides_no_call(run):
    run.turn("yes")
    run.send(run.user, *pair("refund", {"id": 1}), said("Keep your eyes on the tone."))
    assert len(run.calls) == 1


@pytest.mark.parametrize(
    ("second", "count"), [({"receipt": "R-2"}, 2), ({"receipt": "R-1"}, 1), ("[cleared]", 1)]
)
def test_a_turn_that_is_started_over_shows_by_another_result(run, second, count):
    run.send(run.user, *pair("refund", {"id": 1}, {"receipt": "R-1"}, id="a"))
    run.send(run.user, *pair("refund", {"id": 1}, second, id="b"))
    assert len(run.calls) == count


def test_a_call_counts_before_an_instruction_that_stands_for_the_input(run):
    history = [run.user, Message("assistant", "Shall I?"), *pair("refund", {"id": 1}), said("Sum it up.")]
    run.turn("yes")
    run.send(*history)
    run.send(*history)
    assert len(run.calls) == 1
