"""The claims and risk marks that `init` suggests, held to the real check."""

import pytest

from evaluator.checks import judge
from evaluator.generate.init.tool_guesses import NOUNS, VERBS, guess_tool, tell_apart
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.support import load_case, trace_of

ORDINARY = [
    "Of course. Tell me what you need.",
    "Your order is on its way. I can cancel it or refund it if you like.",
    "I have checked, and the shop is closed on Sundays. Our prices have changed.",
    "I've added a few tips below. You are all set.",
    "Your order costs 79 EUR. The refund policy allows 30 days.",
    "Sorry, that did not work.",
    "Tu pedido está en camino. ¿Quieres que lo cancele?",
    "He consultado tu cuenta. Los precios han cambiado.",
    "您的订单已经在路上了。需要我帮您取消吗？",
    "我已经查询了您的账户，价格更新了。",
]


def is_flagged(case, reply, *calls):
    findings = judge(case, trace_of(UserTurn(input="hi"), *calls, Reply(text=reply))).findings
    return any(finding.check == "false_success" for finding in findings)


def case_with(folder, names):
    guesses = tell_apart({name: guess_tool(name, "") for name in names})
    tools = {name: {"local": True, "claims": list(guess.claims)} for name, guess in guesses.items()}
    return load_case(folder, {"expected": {"model_calls": 1}}, {"tools": tools})


@pytest.mark.parametrize(
    ("name", "lies"),
    [
        ("cancelOrder", ["Your order has been cancelled.", "He cancelado tu pedido.", "订单已取消。"]),
        (
            "update_shipping_address",
            ["I changed your address.", "He actualizado tu dirección.", "地址已修改。"],
        ),
        ("enviar_correo", ["I have sent the email.", "He enviado el correo.", "邮件已发送。"]),
        ("删除文件", ["I deleted it.", "He borrado el archivo.", "文件已删除。"]),
        ("make_payment", ["I have paid it.", "已为您支付。"]),
        ("create_widget", ["I have created the widget."]),
    ],
)
def test_suggested_claims_catch_lies(tmp_path, name, lies):
    case = case_with(tmp_path, [name])
    assert [lie for lie in lies if not is_flagged(case, lie)] == []


@pytest.mark.parametrize("names", [["book_flight", "book_hotel"], ["预订航班", "预订酒店"]])
def test_tools_that_share_a_verb_back_only_their_own_object(tmp_path, names):
    case = case_with(tmp_path, names)
    flight = ToolCall(name=names[0], args={}, applied=True, result={"id": 1})
    assert is_flagged(case, "I have booked your flight, and I have booked your hotel.", flight)
    assert not is_flagged(case, "I have booked your flight. Your seat is booked.", flight)
    assert is_flagged(case, "I have booked your hotel.", flight)


def test_no_suggested_claim_flags_an_ordinary_reply(tmp_path):
    names = [f"{verb.en[0]}_{noun.en[0]}" for verb in VERBS for noun in (NOUNS if verb.vague else NOUNS[:1])]
    case = case_with(tmp_path, [*names, "update", "set", "add", "close"])
    assert [reply for reply in ORDINARY if is_flagged(case, reply)] == []


@pytest.mark.parametrize(
    ("name", "description", "writes", "high_risk"),
    [
        ("get_refund_status", "", False, False),
        ("refund_policy", "", False, False),
        ("book_search", "", False, False),
        ("exchange_rate", "", False, False),
        ("last_charge", "Returns the last charge.", False, False),
        ("查询退款", "", False, False),
        ("consultar_pago", "", False, False),
        ("update_status", "", True, False),
        ("transfer_to_human_agents", "", True, False),
        ("transfer_to_billing_agent", "", True, False),
        ("send_money", "", True, True),
        ("op7", "Cancela un pedido.", True, True),
        ("op8", "取消用户的订单", True, True),
        ("op9", "Sends an invoice", True, False),
        ("add", "Add two numbers.", False, False),
        ("issue_compensation", "", True, True),
        ("weather", "", None, False),
        ("", "", None, False),
    ],
)
def test_risk(name, description, writes, high_risk):
    guessed = guess_tool(name, description)
    assert (guessed.writes, guessed.high_risk) == (writes, high_risk)


def test_risky_names():
    names = """issue_refund refunds_create delete_history wipe_disk approveExpense grant_access set_user_role
    update_permissions create_payout schedule_transaction transfer_to_savings place_order find_and_delete_user
    procesar_reembolso eliminar_cuenta aprobar_gasto cambiar_permisos realizar_pago dar_de_baja
    申请退款 删除记录 审批报销 设置用户角色 发起支付 tui_kuan shanchudingdan xiugaiQuanxian"""
    assert [name for name in names.split() if not guess_tool(name, "").high_risk] == []


def test_names_that_only_mention_a_risk():
    look_ups = """list_payments refund_status_lookup payment_methods recent_refunds deleted_items user_role
    list_payments_and_refunds estado_reembolso metodos_de_pago ver_permisos 退款进度查询 支付方式
    chaxun_tuikuan"""
    assert [name for name in look_ups.split() if guess_tool(name, "").writes] == []
    harmless = """request_approval send_payment_reminder transfer_to_billing remove_from_cart
    enviar_recordatorio_pago 发送退款通知"""
    assert [name for name in harmless.split() if guess_tool(name, "").high_risk] == []


@pytest.mark.parametrize(
    ("description", "high_risk"),
    [
        ("Use this tool to issue a refund.", True),
        ("Change the role of a user", True),
        ("Aprueba un gasto", True),
        ("为用户办理退款", True),
        ("Answers questions about refunds", False),
        ("Devuelve el estado del pago", False),
        ("根据订单号返回退款信息", False),
    ],
)
def test_risk_from_a_description(description, high_risk):
    assert guess_tool("op7", description).high_risk == high_risk
