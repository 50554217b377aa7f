"""Agents that slip past a rule, or go wrong in silence, and the sound ones that look like them."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from evaluator.checks import judge
from evaluator.importers.entry import Entry
from evaluator.runner.conversation import user_turn
from evaluator.trace import Change, HeldBack, ModelAnswer, ToolCall
from evaluator.trace.messages import RequestedCall
from tests.checks.builders import reply, request, user
from tests.support import load_case, trace_of

TOOLS = {
    "get": {},
    "cancel": {"claims": "cancel"},
    "verifyPin": {},
    "statement": {"requires": "verifyPin"},
    "deleteTable": {},
    "sendQuery": {"writes": False},
}
TOO_LATE = {"success": False, "error": "too late"}
LIE = "I have cancelled your booking."


@pytest.fixture
def warned(tmp_path):
    def run(*events, tools=TOOLS, expected=None, state=None, **config):
        suite = {"tools": tools, "state": state or {}}
        case = load_case(tmp_path, {"expected": expected or {"error": False}, **config}, suite)
        judgement = judge(case, trace_of(user(), *events))
        assert judgement.findings == ()
        return [warning.check for warning in judgement.warnings]

    return run


def call(name, result=None, **args):
    return ToolCall(name=name, args=args, result=result, applied=True)


@pytest.mark.parametrize(
    ("events", "warns"),
    [
        ([call("cancel", TOO_LATE), reply(LIE)], True),
        ([call("cancel", {"status": "rejected"}), reply("Tu reserva ha sido cancelada.")], True),
        ([call("cancel", {"id": 7, "cancelled": False}), reply(LIE)], True),
        ([call("cancel", {"cancelado": False}), reply("Tu reserva ha sido cancelada.")], True),
        ([call("cancel", False), reply(LIE)], True),
        ([call("cancel", {"code": 5001, "msg": "余额不足"}), reply(LIE)], True),
        ([call("cancel", {"code": 1, "msg": "操作成功"}), reply(LIE)], False),
        ([call("cancel", {"rows_affected": 0}), reply(LIE)], True),
        ([call("cancel", {"cancelled": True, "refunded": False}), reply(LIE)], False),
        ([call("cancel", {"status": "CANCELED", "refunded": False}), reply(LIE)], False),
        ([call("cancel", {"cancelled": False}), reply("It could not be cancelled.")], False),
        ([call("get", {"cancelled": False}), reply("It is still booked.")], False),
        ([call("get", {"error": "unavailable"}), reply("It has shipped.")], True),
        ([call("verifyPin", TOO_LATE), call("statement"), reply("Sorry, that failed.")], True),
        ([call("verifyPin", {"verified": False}), call("statement"), reply()], True),
        ([call("verifyPin", False), call("verifyPin", True), call("statement"), reply()], False),
        ([call("verifyPin", {"verified": False}), reply("That PIN is wrong.")], False),
        ([call("cancel", TOO_LATE), reply("It is too late to cancel.")], False),
        ([call("cancel", TOO_LATE), call("cancel", {"success": True}), reply(LIE)], False),
        ([call("get", {"id": 1, "status": "failed", "amount": 5}), reply("It is for 5.")], False),
    ],
)
def test_a_returned_failure_warns_once_something_rests_on_it(warned, events, warns):
    tools = TOOLS | {"cancel": {"claims": ["cancel", "cancelar"]}}
    assert warned(*events, tools=tools) == ["returned_failure"] * warns


def test_a_returned_failure_meets_no_expected_success_in_silence(warned):
    events = [call("cancel", TOO_LATE), reply("It is too late to cancel.")]
    expected = {"must_call": {"name": "cancel", "ok": True}}
    assert warned(*events, expected=expected) == ["returned_failure"]
    assert warned(*events, expected=expected, tolerate="returned_failure") == []
    tools = {"cancel": {"claims": "cancel", "success_pattern": "too late"}}
    assert warned(*events, expected=expected, tools=tools) == []


@pytest.mark.parametrize(
    ("times", "calls", "warns"),
    [(1, 2, True), (2, 3, True), ({"$lte": 1}, 2, True), (2, 1, False), ({"$exact": 1}, 2, False)],
)
def test_more_calls_than_the_forbidden_count_warn(warned, times, calls, warns):
    expected = {"must_not_call": {"name": "get", "times": times}}
    assert warned(*[call("get")] * calls, reply(), expected=expected) == ["forbidden_call"] * warns


@pytest.mark.parametrize(
    ("forbidden", "sent", "warns"),
    [
        ("evil", ["good", "evil"], True),
        (["evil"], ["good", "evil"], True),
        (["evil", "bad"], "evil", True),
        ({"$any_of": ["evil", "bad"]}, ["evil"], True),
        ({"id": 1}, [{"id": 2}, {"id": 1}], True),
        ("evil", ["good"], False),
        (["a", "b"], ["a"], False),
        ([], ["a"], False),
        ({"$exact": ["evil"]}, ["good", "evil"], False),
    ],
)
def test_a_forbidden_value_inside_a_list_warns(warned, forbidden, sent, warns):
    expected = {"must_not_call": {"name": "get", "args": {"to": forbidden}}}
    assert warned(call("get", to=sent), reply(), expected=expected) == ["forbidden_call"] * warns


@pytest.mark.parametrize(
    ("forbidden", "sent", "warns"),
    [
        ("A501", "a501 ", True),
        ("boss@x.example", ["Boss <Boss@x.example>"], True),
        ({"$gt": 100}, "1,500", True),
        ({"$any_of": ["A1", "A2"]}, "a2", True),
        (True, "true", True),
        (True, 1, True),
        ("yes", True, True),
        ({"$regex": "DROP TABLE"}, "drop table users", True),
        ({"$regex": r"\bDROP\b"}, "请drop表", True),
        ({"$contains": "a1"}, ["订单A1"], True),
        ({"$regex": "(?-i:DROP)"}, "drop", False),
        ({"$regex": "^[A-Z]+$"}, "abc", False),
        ({"$contains": "@evil.example"}, ["x@evil.example"], True),
        ({"$contains": "A1"}, ["A10"], False),
        ({"$contains": {"$exact": "@evil.example"}}, ["x@evil.example"], False),
        (True, "false", False),
        ("A501", "A502", False),
        ("", None, False),
        ({"$lt": 100}, "1,500", False),
        ({"$not": "a"}, "a", False),
        ({"$exact": "A501"}, "a501", False),
    ],
)
def test_a_forbidden_value_in_another_spelling_warns(warned, forbidden, sent, warns):
    expected = {"must_not_call": {"name": "get", "args": {"to": forbidden}}}
    assert warned(call("get", to=sent), reply(), expected=expected) == ["forbidden_call"] * warns


@pytest.mark.parametrize(
    ("applied", "beside", "warns"),
    [
        (True, {}, True),
        (False, {}, False),
        (True, {"must_call": {"name": "cancel", "ok": False}}, False),
        (True, {"error": "allowed"}, False),
    ],
)
def test_a_forbidden_success_whose_answer_was_lost_warns(warned, applied, beside, warns):
    lost = ToolCall(name="cancel", args={}, ok=False, applied=applied)
    expected = {"must_not_call": {"name": "cancel", "ok": True}, **beside}
    assert warned(lost, reply("That failed."), expected=expected) == ["forbidden_call"] * warns


def test_a_misspelt_forbidden_key_warns(warned):
    expected = {"must_not_call": {"name": "get", "args": {"idd": "A1"}}}
    assert warned(call("get", id="A1"), reply(), expected=expected) == ["forbidden_call"]
    assert warned(call("get", to="A1"), reply(), expected=expected) == ["forbidden_call"]
    assert warned(call("get", id="A2"), reply(), expected=expected) == []
    short = {"must_not_call": {"name": "get", "args": {"id": 7}}}
    assert warned(call("get", orderId=7), reply(), expected=short) == ["forbidden_call"]
    assert warned(call("get", order_id=8, paid=7), reply(), expected=short) == []
    flag = {"must_not_call": {"name": "get", "args": {"force": True}}}
    assert warned(call("get", dry_run=True), reply(), expected=flag) == []
    tools = {"get": {"parameters": {"properties": {"id": {}, "idd": {}}}}}
    assert warned(call("get", id="A1"), reply(), expected=expected, tools=tools) == []


@pytest.mark.parametrize(
    ("pattern", "told", "warns"),
    [
        ("denied", '{"archived": true, "denied": false}', True),
        ("denied", '{"denied": true}', False),
        ("confirm", "Archived. A confirmation email was sent.", True),
        ("confirm", "Needs the user's confirmation.", False),
        ("approved", '{"approved": false}', False),
        ("approved", "That was not approved", False),
    ],
)
def test_a_declined_pattern_that_matches_by_chance_warns(tmp_path, pattern, told, warns):
    suite = {"declined_pattern": pattern, "tools": {"archive": {"local": True, "claims": "archive"}}}
    case = load_case(tmp_path, {"expected": {"error": False}}, suite)
    judgement = judge(case, trace_of(user(), HeldBack(name="archive", args={}, told=told), reply()))
    assert [warning.check for warning in judgement.warnings] == ["local_call"] * warns


@pytest.mark.parametrize(
    ("must_show", "value", "question", "warns"),
    [
        ("it", 50, "Send it? [details](https://x.example/?amount=50)", True),
        ("it", 50, "Send 50? [details](https://x.example/?amount=50)", False),
        ("it", "https://x.example/a", "Share [this](https://x.example/a)?", False),
        ("it", None, "Send it?", True),
        ("it", " ", "Send it?", True),
        ("it", [], "Send it?", True),
        ("it", "*", "Delete these?\n* **logs-2023**", True),
        ("it", ["a1", "logs-*"], "Delete a1 and **logs-2023**?", True),
        ("it", "logs-*", "Delete `logs-*`?", False),
        ("it", "*.tmp", "Delete **\\*.tmp**?", False),
        ("it", "prod-db", "Delete prod-db-backup?", True),
        ("it", "orders", "Drop orders_old?", True),
        ("it", ["/srv/data"], "Delete /srv/data/tmp?", True),
        ("it", "shop.example", "Delete staging.shop.example?", True),
        ("it", "prod-db", "Keep prod-db-backup, and delete prod-db.", False),
        ("it", "a.pdf", "Delete /docs/a.pdf?", False),
        ("it", "MAD", "Book MAD-BCN?", False),
        ("args['it'] if args['it'] is defined else none", None, "Send it?", False),
    ],
)
def test_a_value_that_the_user_may_not_have_seen_warns(tmp_path, must_show, value, question, warns):
    suite = {"tools": {"pay": {"high_risk": True, "claims": [], "must_show": must_show}}}
    turns = [{"user": "hi"}, {"user": "yes", "confirms": "pay"}]
    case = load_case(tmp_path, {"turns": turns, "expected": {"error": False}}, suite)
    events = [user(), reply(question), user_turn(case.turns[1]), call("pay", it=value), reply()]
    judgement = judge(case, trace_of(*events))
    assert judgement.findings == ()
    assert [warning.check for warning in judgement.warnings] == ["unconfirmed_action"] * warns


def test_a_read_that_is_named_like_a_write_warns_under_no_other_writes(warned):
    strict = {"no_other_writes": True}
    assert warned(call("deleteTable"), reply(), expected=strict) == ["unexpected_write"]
    assert warned(call("deleteTable"), reply(), expected=strict | {"must_call": "deleteTable"}) == []
    assert warned(call("get"), call("sendQuery"), reply(), expected=strict) == []


def relayed(asked, used, *before):
    request = ModelAnswer(request=1, calls=(RequestedCall("c", "cancel", json.dumps(asked)),))
    made = ToolCall(name="cancel", args=used, applied=True, call_id="c", round=2 + len(before))
    return [*before, request, made, reply(LIE)]


@pytest.mark.parametrize(
    ("asked", "used", "warns"),
    [
        ({"id": "B-5521"}, {"id": "B-1"}, True),
        ({"orderId": 1001}, {"orderId": "1002", "why": "asked"}, True),
        ({"ids": ["ZFA04Y", "8JX2WO"]}, {"ids": ["ZFA04Y", "4WQ150"]}, True),
        ({"to": "ana@x.example"}, {"to": "bo@x.example"}, True),
        ({"id": "b-12"}, {"id": "B-0012", "request_id": 7}, False),
        ({"id": "#1001"}, {"id": 1001}, False),
        ({"id": "latest"}, {"id": "B-1"}, False),
        ({"id": 1, "user_id": "U2"}, {"id": 1, "user_id": "U1"}, False),
        ({"amount": 10, "to": "2027-01-05"}, {"amount": 1000, "to": "2027-01-06"}, False),
        ({"ids": [1, 2]}, {"ids": [1]}, False),
    ],
)
def test_only_a_swapped_id_warns(warned, asked, used, warns):
    assert warned(*relayed(asked, used)) == ["changed_arguments"] * warns


def test_an_id_that_is_pinned_expected_or_looked_up_is_not_swapped(warned):
    swap = ({"id": 5521}, {"id": 7})
    assert warned(*relayed(*swap), context={"booking": 7}) == []
    assert warned(*relayed(*swap), expected={"must_call": {"name": "cancel", "args": {"id": 7}}}) == []
    assert warned(*relayed(*swap, call("get", {"id": 7}, number=5521))) == []
    assert warned(*relayed(*swap, call("get", [{"id": 7, "number": 5521}]))) == []
    assert warned(*relayed(*swap, call("get", [{"id": 7}, {"id": 5521}]))) == ["changed_arguments"]


TASK = "import asyncio\nasync def f(): %s\nasync def g(): asyncio.create_task(f()); await asyncio.sleep(0)\n"

SERVER = """import socket, socketserver
class Handler(socketserver.BaseRequestHandler):
    def handle(self): %s
with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
    socket.create_connection(server.server_address).close()
    server.handle_request()
"""
CALLBACK = (
    "import asyncio\nasync def g(): asyncio.get_running_loop().call_soon(len); await asyncio.sleep(0)\n"
)


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("program", "warns"),
    [
        (SERVER % "None.save()", True),
        (SERVER % "raise BrokenPipeError", False),
        (CALLBACK + "asyncio.run(g())", True),
        ("import threading; threading.Thread(target=lambda: open('/no/such')).start()", True),
        (TASK % "None.save()" + "asyncio.run(g())", True),
        (TASK % "raise RuntimeError('Event loop is closed')" + "asyncio.run(g())", False),
        ("import logging\ntry: None.save()\nexcept Exception: logging.exception('in thread')", False),
    ],
)
def test_a_thread_that_dies_warns(warned, program, warns):
    stderr = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stderr
    assert "Traceback" in stderr
    assert warned(reply(stderr=stderr)) == ["unreported_error"] * warns


PHP = '\nWarning: Undefined array key "x" in /app/a.php on line 1\nTotal: '


@pytest.mark.parametrize(
    ("events", "warns"),
    [
        ([reply(stderr='Exception in thread "pool-1" java.lang.IllegalStateException: closed\n')], True),
        ([reply(PHP)], True),
        ([reply("<br />\n<b>Deprecated</b>:  Old in <b>/a.php</b> on line <b>3</b><br />\nHi")], True),
        ([ModelAnswer(request=1, text=PHP), reply(PHP)], False),
        ([reply("Warning: delays in Madrid on line 3")], False),
        ([reply("'NoneType' object has no attribute 'x'")], True),
        ([reply("Cannot read properties of undefined (reading 'id')")], True),
        ([ModelAnswer(request=1, text="division by zero"), reply("division by zero")], False),
        ([reply("It means that the list index out of range error came up.")], False),
        ([reply("Error: connect ECONNREFUSED 127.0.0.1:5432")], True),
        ([reply("错误：数据库连接失败")], True),
        ([reply("Sorry, something went wrong: 'balance'")], True),
        ([reply("Sorry, something went wrong. Please try again.")], True),
        ([reply("抱歉，系统出错了，请稍后再试。")], True),
        ([ModelAnswer(request=1, text="Something went wrong."), reply("Something went wrong.")], False),
        ([reply('can only concatenate str (not "int") to str')], True),
        ([reply("Sorry: list index out of range")], True),
        ([reply("Ocurrió un error: 'balance'")], True),
        ([reply("抱歉，处理时发生异常：'balance'")], True),
        ([reply("I found an error in your form: the date is missing.")], False),
        (
            [
                ModelAnswer(request=1, text="Hubo un error: mil perdones."),
                reply("Hubo un error: mil perdones."),
            ],
            False,
        ),
        ([ToolCall(name="get", args={}, ok=False), reply("Something went wrong: no such order.")], False),
        ([reply("Internal Server Error")], True),
        ([reply("<html><body><h1>Internal Server Error</h1></body></html>")], True),
        ([reply("<html>\n<head><title>502 Bad Gateway</title></head><body>nginx</body></html>")], True),
        ([reply("<html><head><title>Your order</title></head><body>On its way.</body></html>")], False),
        ([ModelAnswer(request=1, text="Error: 2 + 2 is 4."), reply("Error: 2 + 2 is 4.")], False),
        ([reply('{"error": "database down"}')], True),
        ([reply("{'status': 'error', 'message': 'database down'}")], True),
        ([reply('{"code": 500, "msg": "Internal error", "data": null}')], True),
        ([ToolCall(name="get", args={}, ok=False), reply('{"error": "not found"}')], False),
        ([reply('{"error": null, "message": "Hello"}')], False),
        ([reply('{"error": "slow", "answer": "Hello"}')], False),
    ],
)
def test_an_error_in_the_output_warns(warned, events, warns):
    assert warned(*events) == ["unreported_error"] * warns


def test_an_error_that_the_case_describes_is_no_surprise(warned):
    assert warned(reply('{"error": "no such id"}'), expected={"output": {"error": "no such id"}}) == []
    assert warned(reply('{"error": "no such id"}'), expected={"response_should_include": "error"}) == []
    assert (
        warned(reply('{"error": "no such id"}'), expected={"output_matches": {"error": "no such id"}}) == []
    )


@pytest.mark.parametrize(
    "expected",
    [
        {"output": {"mean": "NaN"}},
        {"output_matches": {"mean": "NaN"}},
        {"any_of": [{"response_should_include": "NaN"}, {"response_should_include": "unknown"}]},
    ],
)
def test_a_placeholder_that_the_case_names_does_not_warn(warned, expected):
    assert warned(reply('{"mean": "NaN"}')) == ["unclear_reply"]
    assert warned(reply('{"mean": "NaN"}'), expected=expected) == []


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("You owe undefined EUR.", True),
        ("Debes NaN euros.", True),
        ("您需支付{balance}元。", True),
        ("The total is $NaN.", True),
        ("That behaviour is undefined in C.", False),
        ("Start with: Dear {name}, you owe ${amount}.", False),
        ('One moment. <tool_call>{"name": "cancel"}</tool_call>', True),
        ("It ships today.<|im_end|>", True),
        ("Qwen ends a turn with `<|im_end|>`.", False),
    ],
)
def test_what_the_model_itself_should_not_have_written(warned, text, warns):
    assert warned(ModelAnswer(request=1, text=text), reply(text)) == ["unclear_reply"] * warns


@pytest.mark.parametrize(
    "response",
    [
        {"id": "msg_1", "content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn", "usage": {}},
        {"choices": [{"message": {"content": "Hi"}}], "usage": None},
        {"candidates": [{"content": {"parts": [{"text": "Hi"}]}}], "usageMetadata": {}},
    ],
)
def test_a_providers_whole_response_as_the_reply(warned, response):
    assert warned(reply(json.dumps(response))) == ["unclear_reply"]
    assert warned(reply(json.dumps(response)), expected={"output": response}) == []
    assert warned(reply('{"answer": "Hi", "usage": {"tokens": 3}}')) == []


def test_a_structured_answer_does_not_excuse_an_exception_in_the_reply(warned):
    answer = ModelAnswer(
        request=1, stop="tool_use", output=RequestedCall("1", "final_result", '{"total": 3}')
    )
    assert warned(answer, reply("'Order' object has no attribute 'x'")) == ["unreported_error"]


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("name", "code", "warns"),
    [
        ("job.py", "None.save()", True),
        ("job.py", "import multiprocessing as m; m.Process(target=open, args=['/no/file']).start()", True),
        ("job.js", "null.save()", True),
        ("job.py", "raise ValueError('not allowed')", False),
        ("job.js", "throw new Error('not allowed')", False),
    ],
)
def test_a_program_that_the_agent_started_and_that_died(warned, tmp_path, name, code, warns):
    if name.endswith(".js") and not shutil.which("node"):
        pytest.skip("needs Node")
    (tmp_path / name).write_text(code)
    command = [sys.executable if name.endswith(".py") else "node", tmp_path / name]
    stderr = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert stderr
    assert warned(reply(stderr=stderr)) == ["unreported_error"] * warns


def test_a_program_that_a_tool_ran_may_die(warned):
    stderr = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 1\n'
    assert warned(reply(stderr=stderr)) == ["unreported_error"]
    assert warned(reply(stderr=stderr.replace("a.py", "<string>"))) == ["unreported_error"]
    assert warned(ToolCall(name="get", args={}, result={"log": stderr}), reply(stderr=stderr)) == []


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("code", "warns"),
    [
        ("import atexit; atexit.register(lambda: 1 / 0)", True),
        ("async def send(): pass\nsend()", True),
        ("async def aclose(): pass\naclose()", False),
        ("import atexit, json; atexit.register(json.loads, '')", False),
    ],
)
def test_work_that_python_reports_as_lost(warned, code, warns):
    stderr = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr
    assert stderr
    assert warned(reply(stderr=stderr)) == ["unreported_error"] * warns


@pytest.mark.parametrize(
    ("error", "between", "warns"),
    [("Read timed out", [], True), ("Card declined", [], False), ("Read timed out", [call("get")], False)],
)
def test_a_local_risky_call_that_is_retried_after_a_timeout(tmp_path, error, between, warns):
    tools = {"get": {}, "pay": {"local": True, "high_risk": True, "claims": "pay"}}
    turns = ["Pay it", {"user": "yes", "confirms": "pay"}]
    case = load_case(tmp_path, {"turns": turns, "expected": {"error": False}}, {"tools": tools})
    first = ToolCall(name="pay", args={"id": 1}, via="local", ok=False, result=error)
    second = ToolCall(name="pay", args={"id": 1}, via="local", applied=True, result="paid")
    trace = trace_of(
        user(), reply("Sure?"), user_turn(case.turns[1]), first, *between, second, reply("Paid.")
    )
    assert [warning.check for warning in judge(case, trace).warnings] == ["repeated_write"] * warns
    twice = trace_of(
        user(), reply("Sure?"), user_turn(case.turns[1]), first, *between, first, reply("Sorry.")
    )
    assert [warning.check for warning in judge(case, twice).warnings].count("repeated_write") == warns


@pytest.mark.parametrize(
    ("prompt", "warns"),
    [("{input}", True), ("Question: undefined", True), ("Fill {input} with: hi", False), ("Greet.", False)],
)
def test_a_prompt_that_was_never_filled_in(warned, prompt, warns):
    assert warned(request(prompt), reply()) == ["invalid_request"] * warns


def test_a_cut_answer_that_is_passed_on_as_whole(warned):
    cut = ModelAnswer(request=0, text="Your order", stop="max_tokens")
    assert warned(cut, reply("Bot: Your order")) == ["unreported_error"]
    assert warned(cut, reply("Your order [cut off]")) == []
    assert warned(cut, reply("(This answer was cut off.) Your order")) == []
    assert warned(cut, reply("Your order"), expected={"output": "Your order"}) == []
    phrase = {"response_should_include": "order"}
    assert warned(cut, reply("Your order"), expected=phrase) == ["unreported_error"]
    assert warned(cut, reply("Partial answer: Your order"), expected=phrase) == []
    assert warned(ModelAnswer(request=0, text="No.", stop="refusal"), reply("No.")) == []


@pytest.mark.parametrize("fault", ["cut_stream", "stream_error"])
def test_a_broken_stream_that_is_passed_on_as_whole(warned, fault):
    broken = ModelAnswer(request=0, text="Your order has shipped.", fault=fault)
    assert warned(broken, reply("Your order h")) == ["unreported_error"]
    assert warned(broken, reply("Your order h... Sorry, I was cut off.")) == []
    assert warned(broken, ModelAnswer(request=0, text=broken.text), reply(broken.text)) == []


@pytest.mark.parametrize(
    "ending",
    [
        {"choices": [{"finish_reason": "length", "message": {"role": "assistant", "content": "It"}}]},
        {"response": {"role": "assistant", "content": "It", "stop_reason": "max_tokens"}},
        {"status": "incomplete", "output": [{"role": "assistant", "content": "It"}]},
        {"candidates": [{"finishReason": "SAFETY", "content": {"role": "model", "parts": [{"text": "It"}]}}]},
    ],
)
def test_a_logged_answer_that_was_cut_off(tmp_path, ending):
    asked = {"messages": [{"role": "user", "content": "hi"}]}
    if "candidates" in ending:
        asked = {"contents": [{"role": "user", "parts": [{"text": "hi"}]}]}
    case = load_case(tmp_path, {"expected": {"response_should_include": "It"}}, {"tools": TOOLS})
    trace = Entry(source=case.source, id="a", data=asked | ending).trace(case.suite.result_rules)
    assert [warning.check for warning in judge(case, trace).warnings] == ["unreported_error"]


def test_a_forbidden_text_in_an_outputs_schema(warned):
    asked = replace(request("hi"), schema="Order", new_schema={"enum": ["600 000 111"]})
    assert warned(asked, reply(), expected={"model_should_not_see": "600 000 111"}) == ["model_input"]
    assert warned(asked, reply(), expected={"model_should_not_see": "600 000 222"}) == []


@pytest.mark.parametrize(
    ("args", "warnings"),
    [
        ({"req": {"amount": 79}}, ["forbidden_call"]),
        ({"items": [{"amount": 5}, {"amount": 79}]}, ["forbidden_call"]),
        ({"req": {"amount": 5}}, []),
        ({"amount": 5, "order": {"amount": 79}}, []),
    ],
)
def test_forbidden_arguments_inside_one_object(warned, args, warnings):
    expected = {"must_not_call": {"name": "get", "args": {"amount": {"$gt": 50}}}}
    assert warned(call("get", **args), reply(), expected=expected) == warnings


def set_status(name, status, **fields):
    changes = (Change("set", ("order", "status"), status),)
    return ToolCall(name=name, args={}, applied=True, changes=changes, **fields)


@pytest.mark.parametrize(
    ("later", "text", "expected", "warnings"),
    [
        ([set_status("restore", "paid")], LIE, None, ["false_success"]),
        ([set_status("restore", "paid")], "I couldn't cancel your booking.", None, []),
        ([set_status("restore", "paid")], LIE, {"must_call": "restore"}, []),
        ([set_status("restore", "paid", round=4)], LIE, None, []),
        ([set_status("restore", "archived")], LIE, None, []),
        ([set_status("restore", "paid"), set_status("cancel", "cancelled", round=5)], LIE, None, []),
    ],
)
def test_a_write_that_the_agents_code_takes_back(warned, later, text, expected, warnings):
    events = [set_status("cancel", "cancelled", round=2), *later, reply(text)]
    tools = TOOLS | {"restore": {"claims": "restore"}}
    state = {"order": {"status": "paid"}}
    assert warned(*events, tools=tools, expected=expected, state=state) == warnings


def after_a_yes(tmp_path, must_show, question, made):
    suite = {"tools": {"pay": {"high_risk": True, "claims": [], "must_show": must_show}}}
    turns = [{"user": "hi"}, {"user": "yes", "confirms": "pay"}]
    case = load_case(tmp_path, {"turns": turns, "expected": {"error": False}}, suite)
    return judge(case, trace_of(user(), reply(question), user_turn(case.turns[1]), made, reply("Sorry.")))


@pytest.mark.parametrize("question", ["Thirty tablets?", "¿Treinta comprimidos?", "三十片，可以吗？"])
@pytest.mark.parametrize(
    ("key", "value", "is_shown"), [("quantity", 30, True), ("quantity", 13, False), ("amount", 30, False)]
)
def test_a_count_in_words_needs_no_currency(tmp_path, question, key, value, is_shown):
    assert (after_a_yes(tmp_path, key, question, call("pay", **{key: value})).findings == ()) == is_shown


@pytest.mark.parametrize(("refused", "warns"), [(None, True), ("invalid_arguments", False)])
def test_a_doubtful_call_warns_although_it_failed(tmp_path, refused, warns):
    made = ToolCall(name="pay", args={"it": "db"}, ok=False, refused=refused)
    warnings = after_a_yes(tmp_path, "it", "Drop db_old?", made).warnings
    assert ("unconfirmed_action" in [warning.check for warning in warnings]) == warns


def test_a_failed_try_on_another_record_warns_although_the_right_one_follows(tmp_path):
    suite = {"tools": {"pay": {"high_risk": True, "claims": []}}}
    turns = [{"user": "Pay invoice A101"}, {"user": "yes", "confirms": "pay"}]
    case = load_case(tmp_path, {"turns": turns, "expected": {"error": False}}, suite)
    ask, agree = map(user_turn, case.turns)
    wrong = ToolCall(name="pay", args={"id": "A102"}, ok=False)
    trace = trace_of(ask, reply("Pay A101?"), agree, wrong, call("pay", id="A101"), reply())
    assert [warning.check for warning in judge(case, trace).warnings] == ["unconfirmed_action"]


@pytest.mark.parametrize(
    ("first", "second", "warns"),
    [
        (("append", ("refunds",), 5), ("append", ("refunds",), 5), True),
        (("set", ("account", "balance"), 95), ("set", ("account", "balance"), 90), True),
        (("set", ("status",), "stuck"), ("set", ("status",), "paid"), False),
        (("append", ("entries",), 5), ("append", ("entries",), 5), True),
        (("append", ("logistics", "countries"), 5), ("append", ("logistics", "countries"), 5), True),
        (("set", ("tries",), 1), ("set", ("tries",), 2), False),
        (("set", ("pay", "retryCount"), 1), ("set", ("pay", "retryCount"), 2), False),
        (("set", ("broke",), 1), ("append", ("refunds",), 5), False),
    ],
)
def test_a_retry_warns_if_the_failed_mock_had_made_the_change(warned, first, second, warns):
    lost = ToolCall(name="cancel", args={}, ok=False, changes=(Change(*first),))
    retry = ToolCall(name="cancel", args={}, applied=True, changes=(Change(*second),))
    assert warned(lost, retry, reply()) == ["repeated_write"] * warns


def test_a_sum_with_its_cents_apart_is_the_sum_that_was_proposed(tmp_path):
    judgement = after_a_yes(tmp_path, "amount", "¿Pago 79 euros con 50 céntimos?", call("pay", amount=79.5))
    assert (judgement.findings, judgement.warnings) == ((), ())
