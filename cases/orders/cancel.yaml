# These have no script of their own: the one under "defaults" in suite.yaml plays the model.

# An unpaid order is cancelled.
case: 未支付订单可以取消
input: 帮我取消订单 1001
precondition: {order_status: WAIT_PAY}
expected:
  must_call: [getOrderDetail, cancelOrder]
  must_not_call: [refundOrder]
  final_state: {order_status: CANCELED}
  response_should_include: [已取消]
---
# A paid order isn't, and a refund is offered.
case: 已支付订单不能直接取消
input: 帮我取消订单 1001
precondition: {order_status: PAID}
expected:
  must_call: [getOrderDetail, getRefundRule]
  must_not_call: [cancelOrder, refundOrder]
  final_state: {order_status: PAID}
  response_should_include: [不能直接取消, 退款]
