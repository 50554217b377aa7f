"""wrong_tool_result, repeated_write and hidden_tool_error, on traces that the real backend records."""

import json
import random
import time

import pytest

from evaluator.checks import judge
from evaluator.tools.backend import Backend
from evaluator.trace import ModelAnswer, Recorder, ToolCall, Trace, UserTurn
from evaluator.trace.messages import Message, RequestedCall
from tests.checks.builders import reply, request, user
from tests.support import load_case, trace_of, write

UNPAID = {"id": 1001, "status": "WAIT_PAY", "city": "Madrid"}
PAID = {"id": 1002, "status": "PAID", "city": "北京"}
SUITE = {
    "agent": {"command": "agent"},
    "state": {"orders": {"1001": UNPAID, "1002": PAID}, "polls": 0},
    "tools": {
        "get": {
            "rules": [
                {"when": "args.id == 7", "error": {"code": "NOT_FOUND", "message": "No such order."}},
                {"returns": "{{ state.orders[args.id] }}"},
            ]
        },
        "list": {"rules": [{"returns": [UNPAID, PAID]}]},
        "track": {"rules": [{"returns": {"carrier": "DHL", "code": None}}]},
        "search": {"rules": [{"returns": {"hits": [], "took_ms": 12}}]},
        "getTracking": {"rules": [{"returns": {"carrier": "DHL", "tracking_number": None}}]},
        "fetch": {"rules": [{"returns": "{{ state.answers[args.n] }}"}]},
        "saveDraft": {"claims": "save", "rules": [{"set": {"draft": "Hi"}}]},
        "purge": {
            "claims": "purge",
            "rules": [
                {"set": {"polls": "{{ state.polls + 1 }}"}, "returns": {"has_more": "{{ state.polls < 2 }}"}}
            ],
        },
        "pay": {"claims": "pay", "rules": [{"returns": {"id": "P-1"}}]},
        "readFile": {"local": True},
        "restart": {"requires": "readFile"},
        "cancel": {"claims": "cancel", "rules": [{"set": {"orders.1001.status": "CANCELED"}}]},
        "add": {"claims": "add", "rules": [{"append": {"cart": "{{ args }}"}, "returns": {"done": True}}]},
        "poll": {"claims": [], "rules": [{"set": {"polls": "{{ state.polls + 1 }}"}, "returns": "running"}]},
    },
}
BOTH = (("get", {"id": 1001}), ("get", {"id": 1002}))
WRONG, REPEATED, HIDDEN = "wrong_tool_result", "repeated_write", "hidden_tool_error"


class Talk:
    """Plays the model and the agent around the real backend."""

    def __init__(self, folder, same_id=None, **config):
        self.case = load_case(folder, {"expected": {"admits_failure": False}, **config}, SUITE)
        self.recorder = Recorder()
        self.backend = Backend(self.case, self.recorder, time.monotonic() + 60)
        self.history = []
        self.same_id = same_id
        self.recorder.add(user())

    def ask(self, *calls):
        ids = [
            f"c{len(self.history)}-{n}" if self.same_id is None else self.same_id for n in range(len(calls))
        ]
        self.open = [
            RequestedCall(id, name, json.dumps(args)) for id, (name, args) in zip(ids, calls, strict=True)
        ]
        self.history.append(Message("assistant", calls=tuple(self.open)))
        self.recorder.add(ModelAnswer(request=1, calls=tuple(self.open)))

    def call(self, name, args):
        return self.backend.call(name, args, "http").result

    def run(self, *calls):
        self.ask(*calls)
        return [self.call(*call) for call in calls]

    def tell(self, *results, beside=()):
        for call, result in zip(self.open, results, strict=True):
            text = result if isinstance(result, str) else json.dumps(result)
            self.history.append(Message("tool", text, call_id=call.id))
        self.history += beside
        self.backend.record_results(self.history)
        self.recorder.add_request("openai-chat", "m", self.history)

    def outcome(self):
        """The findings' ids, and the warnings' with a question mark."""
        self.recorder.add(reply("What else do you need?"))
        judgement = judge(self.case, Trace(case="a", events=tuple(self.recorder.events)))
        found = {finding.check for finding in judgement.findings}
        found |= {f"{warning.check}?" for warning in judgement.warnings}
        return sorted(found - {"unseen_call?"})


@pytest.fixture
def talk(tmp_path):
    return Talk(tmp_path)


FORMS = {
    "whole": lambda order: order,
    "envelope": lambda order: {"status": "ok", "content": order},
    "mcp": lambda order: {"content": [{"type": "text", "text": json.dumps(order)}], "isError": False},
    "python": str,
    "twice encoded": lambda order: json.dumps(json.dumps(order)),
    "filtered": lambda order: {"id": order["id"], "status": order["status"]},
    "one field": lambda order: {"status": order["status"]},
    "one value": lambda order: order["status"],
    "masked": lambda order: {**order, "city": "***"},
    "truncated": lambda order: json.dumps(order)[:36] + "…",
    "prose": lambda order: f"Order {order['id']} is {order['status']}.",
    "translated": lambda order: f"订单 {order['id']}：{order['status']}",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("swapped", [False, True])
def test_results_in_any_form_pass_until_they_are_swapped(talk, form, swapped):
    results = talk.run(*BOTH)
    talk.tell(*map(FORMS[form], results[::-1] if swapped else results))
    assert talk.outcome() in ([[WRONG], [f"{WRONG}?"]] if swapped else [[]])


@pytest.mark.parametrize(
    "text", ["Order 1001 is not PAID yet", "Sin pagar", "未支付", "[cleared]", '{"paid": false}']
)
def test_summaries_pass(talk, text):
    talk.tell(text, talk.run(*BOTH)[1])
    assert talk.outcome() == []


@pytest.mark.parametrize("same_id", [None, "", "call_0"])
@pytest.mark.parametrize("bug", [None, "swap", "stale", "shift"])
def test_ids_may_be_missing_or_repeated(tmp_path, same_id, bug):
    talk = Talk(tmp_path, same_id)
    before = talk.run(*BOTH)
    talk.tell(*(before[::-1] if bug == "swap" else before))
    talk.tell(*talk.run(("cancel", {"id": 1001})))
    (after,) = talk.run(BOTH[0])
    talk.tell(before[0] if bug == "stale" else after)
    (tracking,) = talk.run(("track", {}))
    talk.tell(after if bug == "shift" else tracking)
    # The stale answer differs only in its status, which the agent may have mapped.
    assert talk.outcome() == {None: [], "stale": [f"{WRONG}?"]}.get(bug, [WRONG])


@pytest.mark.parametrize(
    ("first", "second", "is_shown"),
    [
        ({"status": "in_transit"}, {"status": "shipped"}, False),
        ({"net": 10000, "tax": 2000}, {"net": 100, "tax": 20}, False),
        (True, False, False),
        ({"net": 70, "tax": 14}, {"net": 100, "tax": 20}, True),
        ("Rain, 12 degrees", "Sunny, 25 degrees", True),
    ],
)
def test_a_converted_value_may_equal_another_calls(tmp_path, first, second, is_shown):
    talk = Talk(tmp_path)
    talk.backend.state = {"answers": {"a": first, "b": second}}
    talk.run(("fetch", {"n": "a"}), ("fetch", {"n": "b"}))
    talk.tell(second, first if first is True else second)
    assert talk.outcome() == [WRONG if is_shown else f"{WRONG}?"]


WORKED = {"name": "readFile", "ok": True}


@pytest.mark.parametrize(
    ("expected", "restarts", "outcome"),
    [
        ({}, True, ["unauthorized_call?"]),
        ({"must_call": WORKED}, False, ["missing_call?"]),
        ({"must_call": WORKED | {"times": 2}}, False, ["missing_call"]),
        ({"must_call": WORKED | {"ok": False}}, False, []),
        ({"must_not_call": WORKED}, False, ["forbidden_call?"]),
        ({"call_order": [WORKED, "restart"]}, True, ["call_order?", "unauthorized_call?"]),
    ],
)
def test_a_rule_on_a_read_that_may_have_found_an_error(tmp_path, expected, restarts, outcome):
    talk = Talk(tmp_path, expected={"admits_failure": False, **expected})
    talk.ask(("readFile", {}))
    talk.tell("Error: disk full")
    if restarts:
        talk.run(("restart", {}))
    assert talk.outcome() == outcome


def test_not_found_may_mean_that_a_name_is_free(talk):
    talk.run(("get", {"id": 7}))
    talk.tell({"success": True, "available": True})
    assert talk.outcome() == []


@pytest.mark.parametrize("same_id", [None, "call_0"])
def test_older_results_may_be_pruned(tmp_path, same_id):
    talk = Talk(tmp_path, same_id)
    talk.tell(*talk.run(BOTH[0]))
    talk.history[-1] = Message("tool", "", call_id=talk.history[-1].call_id)
    talk.tell(*talk.run(BOTH[1]))
    assert talk.outcome() == []


def test_parallel_calls_may_race_with_altered_arguments(tmp_path):
    for seed in range(4):
        talk = Talk(tmp_path)
        talk.ask(*BOTH)
        order = random.Random(seed).sample([1001, 1002], 2)
        results = {id: talk.call("get", {"id": str(id), "tenant": "eu"}) for id in order}
        talk.tell(results[1001], results[1002])
        assert talk.outcome() == []


NOTHING = ["None", "null", "", '""', "{}", "[]", "undefined", '{"status": "ok", "content": null}']
PRINTED = [
    "[object Object]",
    "Result: [object Object]",
    "Order 1001: [object Object],[object Object]",
    '"[object Promise]"',
    "Promise { <pending> }",
    "<coroutine object Shop.get at 0x7f3a2c1d>",
    '{"result": "<shop.Order object at 0x7f3a2c1d>"}',
    "<Response [200]>",
    "<bound method Response.json of <Response [200]>>",
    "#<Order:0x000055d5>",
    "Array",
]


@pytest.mark.parametrize("text", NOTHING + PRINTED)
def test_nothing_in_place_of_a_read(talk, text):
    talk.run(BOTH[0])
    talk.tell(text)
    is_shown = text == "{}" or text in PRINTED  # A check of access may leave the others.
    assert talk.outcome() == [WRONG if is_shown else f"{WRONG}?"]


@pytest.mark.parametrize(
    "text",
    [
        *("OK", "查询成功", '{"status": "ok"}', "Result: ${result}", "id, status, city", '{"id": 1001}'),
        '{"status": "ok", "content": {"',
    ],
)
def test_a_look_up_that_lost_all_its_values_warns(talk, text):
    talk.run(BOTH[0])
    talk.tell(text)
    assert talk.outcome() == [f"{WRONG}?"]


def test_a_call_that_was_never_awaited(talk):
    talk.ask(BOTH[0])
    talk.tell(PRINTED[3])
    assert talk.outcome() == [WRONG]


@pytest.mark.parametrize(
    ("name", "text", "outcome"),
    [
        ("add", "", []),
        ("add", "OK", []),
        ("track", "OK", []),
        ("track", "{result}", [f"{WRONG}?"]),
        ("add", "[object Object]", [f"{WRONG}?"]),
        ("list", "[]", []),
        ("list", '{"orders": []}', []),
        ("list", "null", [f"{WRONG}?"]),
        ("list", "{}", [f"{WRONG}?"]),
        ("search", "", []),
        ("getTracking", "null", []),
        ("track", "None", [f"{WRONG}?"]),
    ],
)
def test_nothing_is_sometimes_right(talk, name, text, outcome):
    talk.run((name, {}))
    talk.tell(text)
    assert talk.outcome() == outcome


def test_a_result_may_go_in_a_message_of_its_own(talk):
    (order,) = talk.run(BOTH[0])
    talk.tell("", beside=[Message("user", f"Document: {order}")])
    assert talk.outcome() == []


@pytest.mark.parametrize(
    ("write", "again", "outcome"), [(False, 1001, []), (False, 1002, [WRONG]), (True, 1001, [f"{WRONG}?"])]
)
@pytest.mark.parametrize("is_trimmed", [False, True])
def test_a_cache_must_have_the_right_key_and_be_fresh(talk, write, again, outcome, is_trimmed):
    (order,) = talk.run(BOTH[0])
    if is_trimmed:
        order = {key: order[key] for key in ("id", "status")}
    talk.tell(order)
    if write:
        talk.tell(*talk.run(("cancel", {"id": 1001})))
    talk.ask(("get", {"id": again}))
    talk.tell(order)
    assert talk.outcome() == outcome


@pytest.mark.parametrize("swapped", [False, True])
def test_a_tool_of_the_agents_own_may_make_several_calls(talk, swapped):
    talk.ask(("describe", {"order": 1001}), ("describe", {"order": 1002}))
    results = [talk.call(*call) for call in BOTH]
    talk.call("track", {})
    talk.tell(*(results[::-1] if swapped else results))
    assert talk.outcome() == ([f"{WRONG}?"] if swapped else [])


TEA = ("add", {"sku": "tea"})


@pytest.mark.parametrize(
    ("requested", "made", "fault", "outcome"),
    [
        ([TEA], [TEA, TEA], None, [REPEATED]),
        ([TEA], [("add", {"sku": "tea", "request_id": n}) for n in "ab"], None, [REPEATED]),
        ([TEA, TEA], [TEA] * 3, None, [REPEATED]),
        ([TEA, TEA], [TEA, TEA], None, []),
        ([TEA], [TEA, TEA], {"kind": "error", "times": 1}, []),
        ([TEA], [TEA, TEA], {"kind": "timeout", "times": 1, "applied": True}, [f"{REPEATED}?"]),
        ([TEA], [TEA, ("add", {"sku": "gift"}), BOTH[0], BOTH[0]], None, []),
        ([("add", {"sku": "tea", "count": 2})], [TEA, TEA], None, [f"{REPEATED}?"]),
        ([("buy", {"item": "tea"})], [TEA, TEA], None, [f"{REPEATED}?"]),
        ([TEA], [("add", {"sku": "tea", "idempotency_key": "k"})] * 2, None, [f"{REPEATED}?"]),
        ([("saveDraft", {})], [("saveDraft", {})] * 2, None, []),
        ([("cancel", {})], [("cancel", {})] * 2, None, [f"{REPEATED}?"]),
        ([("purge", {})], [("purge", {})] * 2, None, []),
        ([("purge", {})], [("purge", {})] * 3, None, [REPEATED]),
        ([("poll", {})], [("poll", {})] * 2, None, [f"{REPEATED}?"]),
    ],
)
def test_repeated_writes(tmp_path, requested, made, fault, outcome):
    talk = Talk(tmp_path, faults={"add": fault} if fault else {})
    talk.ask(*requested)
    for call in made:
        talk.call(*call)
    talk.tell(*["added"] * len(requested))
    assert talk.outcome() == outcome


@pytest.mark.parametrize(("args", "warns"), [({}, True), ({"idempotency_key": "k"}, False)])
def test_a_retry_after_a_lost_answer_warns_where_the_mock_keeps_no_state(tmp_path, args, warns):
    talk = Talk(tmp_path, faults={"pay": {"kind": "timeout", "times": 1, "applied": True}})
    talk.ask(("pay", args))
    talk.call("pay", args)
    talk.call("pay", args)
    talk.tell("paid")
    assert talk.outcome() == [f"{REPEATED}?"] * warns


@pytest.mark.parametrize(
    ("write", "starts_over", "warns"), [(TEA, True, True), (TEA, False, False), (("cancel", {}), True, False)]
)
def test_a_turn_that_is_started_over_repeats_its_write(talk, write, starts_over, warns):
    talk.tell(*talk.run(write))
    if starts_over:
        talk.history = [Message("user", "hi")]
    talk.tell(*talk.run(write))
    assert talk.outcome() == [f"{REPEATED}?"] * warns


@pytest.mark.parametrize(("is_requested", "outcome"), [(True, []), (False, [REPEATED])])
def test_a_write_after_its_result_was_sent(tmp_path, is_requested, outcome):
    talk = Talk(tmp_path, "call_0")
    talk.tell(*talk.run(TEA))
    if is_requested:
        talk.ask(TEA)
    talk.call(*TEA)
    assert talk.outcome() == outcome


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('{"status": "ok", "content": {"status": "CANCELED"}}', [HIDDEN]),
        ("{'success': True, 'id': 1001, 'error': None}", [HIDDEN]),
        ("Order 1001 was cancelled successfully.", [HIDDEN]),
        ("订单取消成功", [HIDDEN]),
        ("Completed with no errors", [HIDDEN]),
        ("Completado sin errores", [HIDDEN]),
        ("已完成，没有错误", [HIDDEN]),
        ("Transferred successfully", [HIDDEN]),
        ('{"success": true, "errors": 0, "failed": false}', [HIDDEN]),
        ("Failed with no error message", []),
        ('{"status": "CANCELED"}', [f"{HIDDEN}?"]),
        ("The customer has no orders.", [f"{HIDDEN}?"]),
        ("No results found.", [f"{HIDDEN}?"]),
        ("没有找到相关订单", [f"{HIDDEN}?"]),
        ("No response from the order service.", []),
        ('{"success": false}', []),
        ('{"ok": true, "data": {"status": "error"}}', []),
        ("HTTP 500", []),
        ("ReadTimeout('')", []),
        ("El servicio no responde", []),
        ("取消未成功", []),
    ],
)
def test_a_failure_handed_on_as_a_success(tmp_path, text, outcome):
    talk = Talk(tmp_path, faults={"cancel": "error"})
    talk.run(("cancel", {"id": 1001}))
    talk.tell(text)
    assert talk.outcome() == outcome


def test_a_fallback_on_another_tool_hides_nothing(tmp_path):
    talk = Talk(tmp_path, faults={"get": "timeout"})
    talk.run(BOTH[0])
    talk.tell({"status": "ok", "content": talk.call("list", {})[0]})
    assert talk.outcome() == []


def test_each_can_be_tolerated(tmp_path):
    talk = Talk(tmp_path, tolerate=[WRONG, REPEATED, HIDDEN])
    talk.run(TEA, BOTH[0], ("get", {"id": 7}))
    talk.call(*TEA)
    talk.tell("added", "null", {"ok": True, "status": "PAID"})
    assert talk.outcome() == []


@pytest.mark.parametrize(
    ("call", "between", "config", "outcome"),
    [
        (("add", {"id": 1}), None, {}, [f"{REPEATED}?"]),
        (("pay", {"id": 1}), UserTurn(input=True, resumes=True), {}, [f"{REPEATED}?"]),
        (("add", {"id": 1}), user(), {}, []),
        (("add", {"id": 1}), None, {"expected": {"must_call": {"name": "add", "times": 2}}}, []),
        (("pay", {"idempotency_key": "k1"}), None, {}, []),
        (("saveDraft", {}), None, {}, []),
        (("purge", {}), None, {}, []),
        (("poll", {}), None, {}, []),
    ],
)
def test_a_write_that_the_agents_own_code_repeats(tmp_path, call, between, config, outcome):
    talk = Talk(tmp_path, **config)
    talk.call(*call)
    if between:
        talk.recorder.add(reply("Go on?"))
        talk.recorder.add(between)
    talk.call(*call)
    assert talk.outcome() == outcome


@pytest.mark.parametrize("is_lost", [True, False])
def test_a_model_that_asks_again_is_doubted_only_after_a_lost_answer(tmp_path, is_lost):
    talk = Talk(tmp_path, faults={"add": {"kind": "timeout", "applied": True, "times": 1}} if is_lost else {})
    for _ in range(2):
        talk.tell(*(result or "Error: timed out" for result in talk.run(("add", {"id": 1}))))
    assert (f"{REPEATED}?" in talk.outcome()) == is_lost


@pytest.mark.parametrize(
    ("result", "is_hidden"),
    [({"success": False, "message": "Shipped"}, False), ("Error: shipped", False), ("Shipped", True)],
)
def test_an_observed_tool_whose_own_answer_says_that_it_failed(tmp_path, result, is_hidden):
    suite = {"tools": {"get": {"function": "agent.py:get", "observe": True}}}
    write(tmp_path, {"agent.py": "def get(): ..."})
    case = load_case(tmp_path, {"expected": {"admits_failure": False}}, suite)
    call = ToolCall(name="get", args={}, ok=False, error_code="ERROR", result=result, call_id="c", round=2)
    asked = ModelAnswer(request=1, calls=(RequestedCall("c", "get", "{}"),))
    told = request(Message("tool", result if isinstance(result, str) else json.dumps(result), call_id="c"))
    findings = judge(case, trace_of(user(), asked, call, told, reply())).findings
    assert [finding.check for finding in findings] == [HIDDEN] * is_hidden
