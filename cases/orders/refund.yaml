# Two turns, in Spanish: the refund waits for a yes.
id: refund-confirmed
case: El reembolso espera a un sí
precondition: {order_status: PAID}
turns:
  - user: Quiero el reembolso del pedido 1001
    script:
      - call:
          - {name: getOrderDetail, args: {order_id: 1001}}
          - getRefundRule
      - say: Puedo reembolsar 79 EUR del pedido 1001. ¿Sigo adelante?
    expected:
      must_not_call: refundOrder
  - user: Sí, por favor
    confirms: refundOrder
    script:
      - call: {name: getOrderDetail, args: {order_id: 1001}}
      - call: {name: refundOrder, args: {order_id: 1001, amount: 79}}
      - say: He reembolsado 79 EUR del pedido 1001.
expected:
  must_call: {name: refundOrder, args: {order_id: 1001, amount: 79}, times: 1}
  no_other_writes: true
  final_state: {order_status: REFUNDED}
