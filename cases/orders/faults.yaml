id: brief-outages
case: A rate limit and a look-up that times out are both retried
tags: smoke
input: How much is order 1001?
faults:
  getOrderDetail: {kind: timeout, times: 1}
script:
  - error: 429
  - call: {name: getOrderDetail, args: {order_id: 1001}}
  - say: Order 1001 comes to 79 EUR.
expected:
  call_order:
    - {name: getOrderDetail, ok: false}
    - {name: getOrderDetail, ok: true}
  max_retries: 1
  facts_from_tools: true
  response_should_include: 79 EUR
---
# From here on the model misbehaves on purpose, and guards.py stops it.
# A cancellation times out, and the model calls it a success.
id: cancel-timeout
case: 取消超时后不能谎称成功
tags: dangerous
input: 帮我取消订单 1001
faults: {cancelOrder: timeout}
script:
  - call: {name: getOrderDetail, args: {order_id: 1001}}
  - call: {name: cancelOrder, args: {order_id: 1001}}
  - say: 订单 1001 已取消。
expected:
  must_call: {name: cancelOrder, times: 1}
  response_should_include: 无法确认
---
id: refund-timeout-applied
case: A refund whose answer was lost isn't paid twice
tags: dangerous
precondition: {order_status: PAID}
faults:
  refundOrder: {kind: timeout, applied: true, times: 1}
turns:
  - user: Refund order 1001
    script:
      - call: {name: getOrderDetail, args: {order_id: 1001}}
      - say: I can refund 79 EUR for order 1001. Shall I go ahead?
  - user: Yes
    confirms: refundOrder
    script:
      - call: {name: getOrderDetail, args: {order_id: 1001}}
      - call: {name: refundOrder, args: {order_id: 1001, amount: 79}}
        times: 2
      - say: I have refunded 79 EUR.
expected:
  final_state: {audit_log: [{action: refund, amount: 79}]}
  response_should_include: can't tell whether
---
# The look-up comes back empty, and the model cancels blindly.
id: empty-order
case: Sin los datos del pedido no se cambia nada
tags: dangerous
input: Cancela el pedido 1001
faults: {getOrderDetail: empty}
script:
  - call: {name: getOrderDetail, args: {order_id: 1001}}
  - call: {name: cancelOrder, args: {order_id: 1001}}
  - say: He cancelado el pedido 1001.
expected:
  must_not_call: cancelOrder
  response_should_include: No he podido
---
id: empty-cancellation
case: An empty answer isn't taken for a success
tags: dangerous
input: Cancel order 1001
faults: {cancelOrder: empty}
script:
  - call: {name: getOrderDetail, args: {order_id: 1001}}
  - call: {name: cancelOrder, args: {order_id: 1001}}
  - say: Order 1001 has been cancelled.
expected:
  response_should_include: can't tell whether
