"""What every protocol must carry unharmed."""

from evaluator.trace.messages import RequestedCall

TEXT = 'Pedido "ñ" 已取消\n\ndata: 🙂\u2028end'
CALLS = (RequestedCall("call_1", "get", '{"id": "订单"}'), RequestedCall("call_2", "list", "{}"))
ODD_CALLS = tuple(RequestedCall(f"call_{n}", "a.b", text) for n, text in enumerate(["{oops", "[1]", ""]))
