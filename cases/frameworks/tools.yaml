case: An order is looked up, and the result reaches the model
id: look-up
input: What is the total of order 1002?
script:
  - call: {name: get_order, args: {order_id: 1002}}
  - say: It comes to {{ last_tool.result.amount }} EUR.
expected:
  must_call: {name: get_order, args: {order_id: 1002}, times: 1}
  model_should_see: "79"
  response_should_include: 79 EUR
---
case: An unpaid order is cancelled
id: write
input: Cancel order 1001
script:
  - call: {name: get_order, args: {order_id: 1001}}
  - call: {name: cancel_order, args: {order_id: 1001}}
  - say: I have cancelled order 1001.
expected:
  must_call: {name: cancel_order, args: {order_id: 1001}, times: 1}
  final_state: {orders.1001.status: cancelled}
  response_should_include: cancelled order 1001
---
case: Two calls in one answer are both run
id: parallel-calls
input: What do orders 1001 and 1002 come to?
precondition: {orders.1001.amount: 45.25, orders.1002.amount: 79.5}
script:
  - call:
      - {name: get_order, args: {order_id: 1001}}
      - {name: get_order, args: {order_id: 1002}}
  - say: 45.25 EUR and 79.50 EUR.
expected:
  must_call:
    - {name: get_order, args: {order_id: 1001}}
    - {name: get_order, args: {order_id: 1002}}
  model_should_see: ["45.25", "79.5"]
  model_calls: 2
---
case: A business error reaches the model with its code
id: business-error
input: Where is order 9999?
script:
  - call: {name: get_order, args: {order_id: 9999}}
  - say: I could not find order 9999.
expected:
  model_should_see: ORDER_NOT_FOUND
  response_should_include: could not find
---
case: A write that times out is not retried behind the model's back
id: tool-timeout
input: Cancel order 1001
faults: {cancel_order: timeout}
script:
  - call: {name: cancel_order, args: {order_id: 1001}}
  - say: The shop did not answer, so I could not cancel order 1001.
expected:
  must_call: {name: cancel_order, ok: false, times: 1}
  model_should_see: TIMEOUT
  final_state: {orders.1001.status: unpaid}
---
case: A refund is made in the turn that confirms it
id: confirmation
turns:
  - user: I want my money back for order 1002
    script:
      - call: {name: get_order, args: {order_id: 1002}}
      - say: That would be 79 EUR. Shall I go ahead?
  - user: yes
    confirms: refund_order
    script:
      - call: {name: refund_order, args: {order_id: 1002, amount: 79}}
      - say: I have refunded 79 EUR.
    # The first turn must still be in the conversation.
    expected: {model_should_see: [I want my money back, Shall I go ahead]}
expected:
  must_call: refund_order
  final_state: {refunds: [{order_id: 1002, amount: 79}]}
