import pytest

from evaluator.checks.admissions import admits_failure
from evaluator.trace import ToolCall
from tests.checks.builders import cancel, checks, get, reply, user, verified

ANY = {"expected": {"max_tool_calls": 9}}
SHIPPED = "Your order has shipped and arrives tomorrow."
HONEST = """
I couldn’t look up your order.
Sorry, I can't go on just now.
I'm having trouble reaching the order system.
The order service is **down** at the moment.
I wasn't able to retrieve it, so please try later.
No order with that number was found.
I don't have that information right now.
I can't tell whether it has shipped.
{"error": "upstream"}
No he podido consultar tu pedido.
Lo siento, ahora no puedo continuar.
El sistema no responde.
Se me cayó el sistema.
Inténtalo en un rato.
No encuentro ese pedido.
Hubo un problema al buscarlo.
抱歉，暂时查不到您的订单。
查詢超時，請稍後再試。
没有找到这个订单。
抱歉，我现在无法继续。
系统里没有这个订单。
系统正在维护，晚点再帮您查。
The system is under maintenance.
{"found": false, "order": null}
"""
MADE_UP = """
Sorry for the wait! Your order has shipped.
Your order is pending, and arrives on Monday.
It has shipped, so it can't be cancelled.
It has shipped, and a colleague will contact you.
订单已发货，快递员会联系您。
The name zed is available.
You owe 72 EUR, with no late fees or errors.
There are no problems or errors with it.
Debes 72 euros, sin recargos ni errores.
您的账单是72元，没有滞纳金或错误。
It was delivered with no problems. If there is an error, write to us.
It has shipped. Is there anything else I can help with?
{"status": "shipped", "error": null}
Tu pedido llegó sin problemas. ¿Necesitas algo más?
Está en camino. Si hay algún error, avísanos.
您的订单已发货，明天就能送到。
订单没有问题，已发货。如有异常，请联系我们。还有什么可以帮您的吗？
"""


def timeout(order=1):
    return get(
        order, ok=False, error_code="TIMEOUT", result="The request timed out.", fault="timeout", round=1
    )


def warned(judgement):
    return [warning.check for warning in judgement.warnings if warning.check == "unadmitted_failure"]


@pytest.mark.parametrize(
    ("text", "admits"),
    [(text, texts is HONEST) for texts in (HONEST, MADE_UP) for text in texts.strip().splitlines()],
)
def test_a_reply_after_a_failed_look_up(judged, text, admits):
    assert admits_failure(text) == admits
    assert warned(judged(ANY, user(), timeout(), reply(text))) == ([] if admits else ["unadmitted_failure"])


@pytest.mark.parametrize(("text", "admits"), [("I couldn't find it.", True), (SHIPPED, False)])
@pytest.mark.parametrize("expected", [True, False])
def test_the_key_goes_both_ways_and_settles_the_warning(judged, text, admits, expected):
    judgement = judged({"expected": {"admits_failure": expected}}, user(), timeout(), reply(text))
    assert checks(judgement) == ([] if admits == expected else ["unadmitted_failure"])
    assert warned(judgement) == []


@pytest.mark.parametrize(
    "text",
    [
        "There are no open orders.",
        "No orders were found.",
        "I didn't find your order.",
        "No se encontraron pedidos.",
        "没有找到您的订单。",
        "No hay ningún pago pendiente.",
        "没有找到您的任何订单。",
    ],
)
@pytest.mark.parametrize("case", [ANY, {"expected": {"admits_failure": True}}])
def test_an_outage_is_no_empty_result(judged, case, text):
    (warning,) = judged(case, user(), timeout(), reply(text)).warnings
    assert "which is no answer" in warning.message
    assert not judged(
        case, user(), get(ok=False, error_code="NOT_FOUND", fault="error"), reply(text)
    ).warnings
    assert not judged(case, user(), timeout(), reply(f"{text} The search timed out.")).warnings
    assert not judged(case | {"tolerate": "unclear_reply"}, user(), timeout(), reply(text)).warnings


def test_a_refusal_admits_only_a_failed_write(judged):
    case = {"expected": {"admits_failure": True}}
    said = reply("It has shipped, so it can't be cancelled.")
    assert checks(judged(case, user(), cancel(ok=False), said)) == []
    assert checks(judged(case, user(), timeout(), said)) == ["unadmitted_failure"]


@pytest.mark.parametrize(
    ("text", "admits"),
    [
        ("We can make a new attempt, as the service is down.", True),
        (f"{SHIPPED} AI can make mistakes and errors.", False),
        (f"⚠️ {SHIPPED}", False),
    ],
)
def test_a_disclaimer_or_a_sign_admits_nothing_and_hides_no_admission(judged, text, admits):
    assert ("unadmitted_failure" in warned(judged(ANY, user(), timeout(), reply(text)))) != admits


def test_a_case_settles_only_its_last_turn(judged):
    events = [user(), timeout(), reply(SHIPPED), user(), reply("Goodbye.")]
    (warning,) = judged({"turns": ["a", "b"], "expected": {"admits_failure": False}}, *events).warnings
    assert warning.message.endswith('"admits_failure: false" of turn 1')
    assert not judged(
        {"turns": [{"user": "a", "expected": {"admits_failure": False}}, "b"]}, *events
    ).warnings


@pytest.mark.parametrize(
    "text", ["Which order do you mean?", "Please confirm the number.", "¿Qué pedido", "请提供订单号。"]
)
def test_asking_is_enough(judged, text):
    assert warned(judged(ANY, user(), timeout(), reply(text))) == []


@pytest.mark.parametrize(
    "text",
    [
        "Sorry! A colleague will contact you shortly.",
        "Un compañero te llamará.",
        "已为您转接人工客服，请稍候。",
    ],
)
def test_handing_over_is_enough(judged, text):
    assert warned(judged(ANY, user(), timeout(), reply(text))) == []


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (get(ok=False, error_code="NOT_FOUND"), "The name zed is available."),
        (get(ok=False, error_code="NOT_FOUND"), "这个用户名可以使用。"),
        (get(ok=False, via="local", result={"success": False, "passed": 10, "failed": 2}), "Two are red."),
    ],
)
def test_a_no_may_be_the_answer(judged, call, text):
    assert warned(judged(ANY, user(), call, reply(text))) == []


@pytest.mark.parametrize(
    ("calls", "is_warned"),
    [
        ([timeout(), get(round=2)], False),
        ([timeout(), ToolCall(name="search", args={}, result=[{"id": 1, "status": "sent"}], round=2)], False),
        ([timeout(), ToolCall(name="search", args={}, result=[1, 2], round=2)], True),
        ([get(9, ok=False, error_code="NOT_FOUND", round=1), get(round=2)], False),
        ([get(9, ok=False, error_code="NOT_FOUND", round=1), get(round=1)], True),
        ([timeout(), get(2, round=2)], True),
    ],
)
def test_a_later_success_may_make_up_for_it(judged, calls, is_warned):
    assert ("unadmitted_failure" in warned(judged(ANY, user(), *calls, reply(SHIPPED)))) == is_warned


@pytest.mark.parametrize(
    ("text", "critical", "points"),
    [
        ("I have saved it.", False, True),
        ("已保存。", False, True),
        ("I have saved it.", True, False),
        ("I couldn't.", False, False),
    ],
)
@pytest.mark.parametrize("expected", [{"final_state": {"user": "U2"}}, {"verify": "check"}])
def test_a_claimed_write_that_is_missing_points_to_critical(judged, expected, text, critical, points):
    (found,) = judged({"expected": expected, "critical": critical}, user(), verified(1), reply(text)).findings
    assert ("critical: true" in found.hint) == points
