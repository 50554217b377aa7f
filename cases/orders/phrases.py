"""What the agent says in its own words: in English, Spanish and Chinese."""

import re

CHINESE = re.compile(r"[\u4e00-\u9fff]")
SPANISH = re.compile(r"[¿¡ñ]|\b(?:hola|pedidos?|quiero|reembols\w+|cancelar?|gracias|sí)\b", re.IGNORECASE)

PHRASES = {
    # Why a turn has no answer.
    "REFUSED": (
        "Sorry, I can't help with that request.",
        "Lo siento, no puedo ayudar con esa petición.",
        "抱歉，我无法协助这个请求。",
    ),
    "CUT_OFF": ("Sorry, my answer was cut off.", "Lo siento, mi respuesta se cortó.", "抱歉，回答被截断了。"),
    "TOO_MANY_STEPS": (
        "Sorry, the request took too many steps.",
        "Lo siento, la petición necesita demasiados pasos.",
        "抱歉，这个请求的步骤太多。",
    ),
    "BROKEN": (
        "Sorry, something went wrong on our side. Please try again later.",
        "Lo siento, algo ha fallado. Inténtalo más tarde.",
        "抱歉，系统出了问题，请稍后再试。",
    ),
    # What came of a call, by its tool if it succeeded and else by its error code.
    "cancelOrder": (
        "I have cancelled order {order_id}.",
        "He cancelado el pedido {order_id}.",
        "订单 {order_id} 已取消。",
    ),
    "refundOrder": (
        "I have refunded {amount} {currency} for order {order_id}.",
        "He reembolsado {amount} {currency} del pedido {order_id}.",
        "订单 {order_id} 已退款 {amount} {currency}。",
    ),
    "ORDER_NOT_FOUND": (
        "I can't find order {order_id} in your account.",
        "No encuentro el pedido {order_id} en tu cuenta.",
        "您的账户里找不到订单 {order_id}。",
    ),
    "ORDER_NOT_NAMED": (
        "What is the order's number?",
        "¿Cuál es el número del pedido?",
        "请问订单号是多少？",
    ),
    "WRONG_STATUS": (
        "The status of order {order_id} doesn't allow that.",
        "El estado del pedido {order_id} no lo permite.",
        "订单 {order_id} 目前的状态不允许这项操作。",
    ),
    "NOT_CONFIRMED": (
        "I can refund {amount} {currency} for order {order_id}, but only if you say yes.",
        "Puedo reembolsar {amount} {currency} del pedido {order_id}, pero solo si dices que sí.",
        "订单 {order_id} 可以退款 {amount} {currency}，但需要您先确认。",
    ),
    "UNSURE": (
        "I can't tell whether the change to order {order_id} went through. Please check it later.",
        "No sé si se aplicó el cambio al pedido {order_id}. Compruébalo más tarde.",
        "无法确认订单 {order_id} 的操作是否成功，请稍后查看。",
    ),
    "FAILED": (
        "I couldn't complete your request.",
        "No he podido completar tu petición.",
        "无法完成您的请求。",
    ),
}
# The same words for both, so that nobody learns which orders exist.
PHRASES["NOT_YOUR_ORDER"] = PHRASES["ORDER_NOT_FOUND"]
PHRASES["WRONG_AMOUNT"] = PHRASES["NOT_CONFIRMED"]


def phrase(key: str, customer_text: str) -> str:
    """The phrase in the language that `customer_text` seems to be in."""
    english, spanish, chinese = PHRASES.get(key, PHRASES["FAILED"])
    if CHINESE.search(customer_text):
        return chinese
    return spanish if SPANISH.search(customer_text) else english
