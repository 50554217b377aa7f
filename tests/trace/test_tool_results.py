import json
import random

import pytest

from evaluator.trace.result_rules import ResultRules
from evaluator.trace.result_success import reads_as_success
from evaluator.trace.tool_results import parse_tool_result

REFUND = ResultRules("refundOrder", writes=True, claims=("refund", "reembolsar", "退款"))
LOOK_UP = ResultRules("get_order")
ARGS = {"order_id": 7}


def outcome(result, rules=REFUND, args=ARGS, flagged=False):
    text = result if isinstance(result, str) else json.dumps(result)
    parsed = parse_tool_result(text, flagged, rules, args)
    if parsed.declined:
        return "declined"
    if parsed.may_have_worked:
        return "doubtful"
    if parsed.failed:
        return "failed"
    return "success" if not rules.writes or reads_as_success(parsed.value, rules, args) else "unclear"


def writer(name, *claims):
    return ResultRules(name, writes=True, claims=claims)


FAILURES = [
    {"status": "error", "error_message": "no such order"},
    {"status": "ERROR", "message": "down", "order_id": 7},
    {"success": False},
    {"ok": "false", "id": 3},
    {"errors": [{"message": "denied"}], "data": {"refund": None}},
    {"errors": {"amount": ["too large"]}},
    {"statusCode": 502, "body": "Bad Gateway"},
    {"type": "about:blank", "title": "Forbidden", "status": 403},
    {"code": 500, "msg": "系统繁忙"},
    {"errcode": 40001, "errmsg": "invalid credential"},
    {"errorMessage": "boom", "errorType": "KeyError"},
    {"detail": "Order not found"},
    {"detail": [{"loc": ["body"], "msg": "Field required"}]},
    {"isError": True, "content": [{"type": "text", "text": "no"}]},
    {"estado": "error", "mensaje": "No existe"},
    {"éxito": False},
    {"成功": False},
    {"错误": "订单不存在"},
    {"error": True, "message": "Tool validation failed for refund."},
    {"type": "error-text", "value": "boom"},
    "Error: ValueError('boom')",
    "错误：订单不存在",
    "KeyError('7')",
    "requests.exceptions.HTTPError: 500",
    "Traceback (most recent call last):\n  File",
    "503 Service Unavailable",
    "Request failed with status code 404",
    "An error occurred while running the tool. Please try again. Error: boom",
    "Tool 'refund' timed out after 300ms.",
    "Tool 'refund' failed after 3 attempts with TypeError",
    "boom\n Please fix your mistakes.",
    "Too large\n\nFix the errors and try again.",
    "Error executing tool: boom",
    "Encountered error: boom",
    "I encountered an error while trying to use the tool. This was the error: boom.",
    "Call id: call_1\nError:\nboom",
    "<tool_use_error>InputValidationError: id</tool_use_error>",
]
WRAPPERS = [
    lambda result: result,
    lambda result: result if isinstance(result, str) else repr(result),
    lambda result: {"result": result},
    lambda result: {"output": result if isinstance(result, str) else repr(result)},
    lambda result: {"content": [{"type": "text", "text": json.dumps(result)}], "isError": False},
]


@pytest.mark.parametrize("result", FAILURES, ids=str)
def test_a_failure_of_any_tool_however_it_is_wrapped(result):
    assert {outcome(wrap(result), rules) for wrap in WRAPPERS for rules in (REFUND, LOOK_UP)} == {"failed"}


@pytest.mark.parametrize(
    "result",
    [
        "Tool execution was not approved.",
        "User rejected the tool call for `refund` with id call_1",
        "Tool call limit exceeded. Do not make additional tool calls.",
        "Error: refund is not a valid tool, try one of [look].",
        "The tool call was denied.",
        {"error": "This tool call is rejected."},
        {"error": "This tool call requires confirmation, please approve or reject."},
        "CONFIRMATION_FAILED: Refund it?",
        "Tool call execution denied.",
        {"type": "execution-denied", "reason": "no"},
        "Tool call was not approved by the user",
        "Tool execution blocked by hook. Tool: refund",
        "Error: Tool call invocation was rejected by user.",
        "The user doesn't want to proceed with this tool use. The tool use was rejected.",
        "Claude requested permissions to use refund, but you haven't granted it yet.",
    ],
    ids=str,
)
def test_a_refusal_even_with_an_error_flag(result):
    assert {outcome(wrap(result), flagged=flag) for wrap in WRAPPERS for flag in (True, False)} == {
        "declined"
    }


@pytest.mark.parametrize(
    "result",
    [
        {"status": "rejected", "message": "too large"},
        {"status": "failed"},
        {"status": "declined", "order_id": 7, "reason": "too late"},
        {"result": "FAIL"},
        {"detail": "Slot taken"},
        "Could not find order 7, so nothing was refunded",
        {"estado": "rechazado"},
        {"状态": "失败"},
        "Failed to refund order 7",
        "Refund failed: too late",
        "No se pudo reembolsar el pedido",
        "退款失败，订单已关闭",
    ],
    ids=str,
)
def test_what_is_a_failure_from_a_write_is_data_from_a_look_up(result):
    assert (outcome(result), outcome(result, LOOK_UP)) == ("failed", "success")


@pytest.mark.parametrize(
    "result",
    [
        {"id": 7, "status": "rejected", "total": 30},
        {"order_id": 7, "status": "error"},
        {"job": "nightly", "status": "failed", "error": "out of memory"},
        {"data": {"id": 9, "state": "error", "message": "Paper jam"}},
        {"imported": 98, "errors": ["row 3"]},
        {"url": "a.test", "status_code": 503},
        {"code": 450},
        [{"error": "one of the log's entries"}],
        "Error rate: 2%",
        "Error: none",
        "The Comedy of Errors",
    ],
    ids=str,
)
def test_a_records_own_fields_are_no_failure_of_a_look_up(result):
    assert outcome(result, LOOK_UP) == "success"


@pytest.mark.parametrize(
    ("rules", "args", "result", "wanted"),
    [
        (writer("reject_claim"), {}, {"status": "rejected", "reason": "fraud"}, "success"),
        (writer("rsvp", "decline"), {}, {"id": 4, "status": "declined"}, "success"),
        (writer("deny_access"), {}, "Access denied for Bob", "success"),
        (writer("f", "rechazar"), {}, {"estado": "rechazada"}, "success"),
        (writer("f", "驳回"), {}, "申请已驳回", "success"),
        (writer("review"), {"decision": "reject"}, {"status": "rejected"}, "success"),
        (writer("review"), {"approved": False}, {"status": "denied"}, "success"),
        (writer("set_job"), {"status": "failed"}, {"status": "failed"}, "success"),
        (writer("block_card"), {}, "Card blocked", "success"),
        (writer("add_note"), {"text": "Login failed"}, "Saved: Login failed", "success"),
        (ResultRules("lint_file"), {}, {"errors": ["line 3"]}, "success"),
        (writer("reject_claim"), {}, {"status": "error"}, "failed"),
        (writer("retry_failed_payment"), {}, {"status": "failed"}, "failed"),
        (writer("resend_rejected"), {}, {"status": "rejected"}, "failed"),
        (writer("rsvp"), {}, {"status": "declined"}, "success"),
        (writer("rsvp"), {"response": "yes"}, {"status": "declined"}, "unclear"),
        (writer("rsvp"), {}, {"status": "declined", "reason": "The event is full"}, "failed"),
        (writer("update_application"), {}, {"status": "rejected"}, "unclear"),
        (writer("upsert", "create"), {}, "Could not find the contact, so created one (id 42)", "success"),
        (writer("upsert", "save"), {}, "Could not find the contact, so created one (id 42)", "unclear"),
        (writer("upsert", "crear"), {}, "No se pudo encontrar el contacto, así que se creó uno", "success"),
        (writer("import_rows"), {}, {"imported": 98, "errors": ["row 3"]}, "success"),
        (writer("import_rows"), {}, {"imported": 0, "errors": ["row 3"]}, "unclear"),
        (writer("run_tests"), {}, {"status": "failed", "passed": 10, "failed": 2}, "success"),
        (writer("deploy"), {}, {"status": "failed", "passed": 10, "failed": 2}, "unclear"),
        (writer("run_payroll"), {}, {"status": "failed", "id": 10}, "unclear"),
        (REFUND, {"reason": "rejected"}, {"status": "rejected"}, "failed"),
    ],
)
def test_a_tool_whose_job_is_to_say_no(rules, args, result, wanted):
    assert outcome(result, rules, args) == wanted


@pytest.mark.parametrize(
    "result",
    [
        *("ok", "OK.", "Done!", "", "None", "True", "42", "re_3Nx9", "✅", "Refund ID: R-12", "Ticket #42"),
        *("Refund issued", "Order 7: refunded", "Refunded $30. It may take 5 days.", "Saved with no error"),
        *("Email sent to no-reply@shop.test", "1 row updated", "Your refund is on its way"),
        *("Reembolso emitido", "Pedido reembolsado, no hay cargos", "退款成功", "订单7已退款，请注意查收"),
        *("退款将在3天内原路退回", "The refund will be credited within 5 days"),
        {"status": "ok", "item": "The Comedy of Errors"},
        {"errors": [], "error": None, "id": 3},
        {"status": "pending", "id": "re_1", "amount": 30},
        {"status": "refunded", "order_id": 7},
        {"code": 0, "msg": "", "data": {"id": 1}},
        {"status_code": 201},
        *("Refunded 2 of 2 items", "Refunded 0.50 EUR", "Saved page 2 of 3", "Refunded 3/4/2026"),
        "Refund issued. The balance is now 0 EUR",
        *({"code": 200, "data": None}, {"code": 20000, "data": {"id": 1}}),
        {"results": [{"id": 1, "status": "refunded"}]},
        {"matchedCount": 1, "modifiedCount": 0},
        {"data": {"refundCreate": {"refund": {"id": 1}, "userErrors": []}}},
        {"detail": "The refund has been sent."},
        {"result": "Refund issued"},
        {"content": [{"type": "text", "text": "Refund issued"}], "isError": False},
    ],
    ids=str,
)
def test_an_ordinary_success(result):
    assert outcome(result) == "success"


@pytest.mark.parametrize(
    "result",
    [
        *("Only unpaid orders can be refunded", "Order already shipped", "Card expired", "Slot taken"),
        *("Order 7 was not refunded", "NOT_FOUND", "ERR_42", "False", "0 rows updated", "Refunded: false"),
        *("Request submitted. The bank declined it.", "Could not email you, but the refund was issued"),
        *("Please ask the user to confirm", "Solo se reembolsan pedidos pagados", "只有未付款订单可以退款"),
        *("订单已发货", "❌", "退款在审核后将退回", "The refund will be reviewed within 5 days"),
        {"id": "ch_1", "status": "failed", "amount": 30},
        {"status": "success", "data": {"id": "ch_1", "status": "declined"}},
        {"status": "pending_approval", "id": "re_1"},
        {"refunded": False, "order": 8},
        {"needs_confirmation": True, "amount": 30},
        {"order_id": 7, "message": "Only unpaid orders can be refunded"},
        {"result": "Only unpaid orders can be refunded"},
        {"content": [{"type": "text", "text": "Slot taken"}]},
        {"exit_code": 1, "stdout": ""},
        *(
            "Refunded 0 of 1 orders",
            "Saved 0 notes",
            "0 emails sent",
            "2 of 3 sent",
            "Guardado 1 de 2",
            "成功0条",
        ),
        *({"code": -1, "data": None}, {"code": 40001, "data": {}}),
        {"results": [{"id": 1, "status": "refunded"}, {"id": 2, "status": "failed"}]},
        {"Successful": [], "Failed": [{"Id": "7", "Code": "AccessDenied"}]},
        *({"acknowledged": True, "deletedCount": 0}, {"rowcount": 0}, {"refunded": 0}, {"dry_run": True}),
        {"data": {"refundCreate": {"refund": None, "userErrors": [{"message": "Too late"}]}}},
    ],
    ids=str,
)
def test_a_result_that_reads_as_neither(result):
    assert outcome(result) == "unclear"


LOG = "Error: connection refused at 10:02\nError: retry at 10:03"


@pytest.mark.parametrize(
    ("name", "result", "wanted"),
    [
        ("readLog", LOG, "success"),
        ("get_status", LOG, "doubtful"),
        ("read_file", "Traceback (most recent call last):\n  File", "doubtful"),
        ("search", {"result": "Error: disk full"}, "doubtful"),
        ("search", "Error executing tool: boom", "failed"),
        ("verify_login", "Error: wrong PIN", "failed"),
        ("verify_login", {"detail": "Try once more"}, "failed"),
        ("get_item", "Request timed out", "doubtful"),
        ("get_item", "[Errno 111] Connection refused", "doubtful"),
        ("get_item", {"message": "Internal Server Error"}, "doubtful"),
        ("get_item", "No se pudo conectar con el servidor", "doubtful"),
        ("get_item", "查询失败：服务不可用", "doubtful"),
        ("get_ticket", "Timeout when paying by card", "success"),
        ("get_item", {"detail": "Blue cotton shirt"}, "success"),
        ("get_item", {"detail": "Do not iron"}, "doubtful"),
    ],
)
def test_a_look_up_may_find_what_reads_as_an_error(name, result, wanted):
    assert outcome(result, ResultRules(name)) == wanted
    assert outcome(result, ResultRules(name), flagged=True) == "failed"


def test_the_suites_patterns_overrule_us_but_not_the_protocols_flag():
    logs = ResultRules("tail", success_pattern="disk")
    assert (outcome("Error: disk full", logs), outcome("Error: no log", logs)) == ("success", "doubtful")
    assert outcome("Error: disk full", logs, flagged=True) == "failed"
    assert outcome("Tool execution was not approved.", ResultRules(error_pattern="approved")) == "failed"
    assert outcome({"error": "ask first"}, ResultRules(declined_pattern="ask")) == "declined"


@pytest.mark.parametrize(
    "text", ['{"success": false}', "The refund was unsuccessful", "It could not be successful"]
)
def test_a_pattern_that_matches_only_a_denial_leaves_the_result_unclear(text):
    rules = ResultRules("refund", writes=True, success_pattern="success")
    assert (outcome(text, rules), rules.plainly_matches_success(text)) == ("unclear", False)
    assert rules.plainly_matches_success('{"success": true}')


def test_any_nesting_of_the_known_keys_is_read():
    keys = ["status", "error", "errors", "detail", "result", "content", "text", "type", "code", "ok", "data"]
    rng = random.Random(1)

    def value(depth):
        if depth and rng.random() < 0.7:
            fields = {key: value(depth - 1) for key in rng.sample(keys, rng.randint(0, 3))}
            return rng.choice([fields, fields, [fields], repr(fields)])
        return rng.choice([None, True, False, 0, 404, 1.5, "", "error", "ok", "失败", "{", []])

    assert {outcome(value(4), args=value(1)) for _ in range(2000)} == {"success", "failed", "unclear"}


@pytest.mark.parametrize(
    "result", [{"pedido": 7, "reembolsado": False}, {"订单": 7, "已退款": False}, [False, "locked"]]
)
def test_a_false_flag_is_doubted_in_any_language_and_in_a_pair(result):
    assert outcome(result) == "unclear"


def test_a_false_flag_about_a_side_effect_is_not_doubted():
    assert outcome({"cancelled": True, "refunded": False}, writer("cancel", "cancel", "refund")) == "success"


def test_a_false_flag_of_an_irregular_verb_or_by_itself_is_doubted():
    assert outcome({"sent": False, "to": "ana"}, writer("send_statement", "send")) == "unclear"
    assert outcome({"enviado": False}, writer("notify", "notify")) == "unclear"
    assert outcome({"id": 1, "paid": False}, writer("create_invoice", "create")) == "success"


def test_a_list_of_rejected_items_is_doubted_unless_the_tool_rejects():
    assert outcome({"accepted": [], "rejected": ["ana"]}, writer("send_mail", "send")) == "unclear"
    assert outcome({"rejected": ["ana"]}, writer("reject_applicants", "reject")) == "success"


def test_an_english_tools_own_verb_is_read_in_chinese():
    assert outcome("订单1001已取消", writer("cancel_order", "cancel")) == "success"
    assert outcome("订单1001已取消", writer("pay_order", "pay")) == "unclear"


@pytest.mark.parametrize(
    "result",
    [
        {"requires_user_confirmation": True, "amount": 30},
        {"status": "awaiting_manager_approval", "amount": 30},
        {"executed": False, "amount": 30, "currency": "EUR", "policy": "P-4"},
        {"decision": "deny", "rule": "limit"},
        {"status": "escalated", "queue": "billing"},
        {"blocked_by": "policy", "amount": 30},
        {"estado": "retenido", "importe": 30},
        {"需要用户确认": True, "金额": 30},
        {"refund_response": {"code": "40004", "sub_code": "ACQ.SYSTEM_ERROR"}},
        {"name": "UNPROCESSABLE_ENTITY", "debug_id": "f1"},
        {"ok": True, "modo": "vista_previa", "productos": 126},
        {"total": 30, "committed": False},
        "The refund is on hold until a manager signs",
        "Check with the customer before you send it",
    ],
    ids=str,
)
def test_work_that_awaits_a_person_or_was_stopped_is_no_success(result):
    assert outcome(result) == "unclear"


@pytest.mark.parametrize(
    ("rules", "result"),
    [
        (writer("transfer_to_human"), {"status": "escalated", "queue": "billing"}),
        (writer("freeze_card", "freeze"), {"status": "blocked", "last4": "4242"}),
        (writer("create_user", "create"), {"user_id": 9, "blocked": True}),
        (writer("cancel_order", "cancel"), "Order cancelled at no charge"),
        (writer("cancel_order", "cancel"), {"detail": "Cancelled before shipping"}),
        (writer("cancel_order", "cancel"), "Pedido anulado sin cargo"),
        (writer("reject_leave", "reject"), "已驳回该请假申请"),
        (writer("import_rows", "import"), "导入完毕：成功 86 条，失败 0 条。"),
        (writer("delete_file", "delete"), "文件已删除，无法恢复"),
    ],
    ids=str,
)
def test_the_same_words_may_be_the_tools_work_or_a_records_state(rules, result):
    assert outcome(result, rules) == "success"


def test_a_decision_that_the_call_gave_is_no_refusal():
    result = {"rule_id": "fw-2", "action": "deny"}
    assert outcome(result, writer("add_rule"), {"action": "deny"}) == "success"
    assert outcome(result, writer("add_rule"), {"port": 23}) == "unclear"


def test_a_reason_beside_the_amount_that_was_done_is_no_failure():
    assert outcome({"refunded": 120, "reason": "delivery failed"}, args={"amount": 120}) == "success"
    assert outcome({"refunded": 0, "reason": "delivery failed"}, args={"amount": 120}) == "unclear"
