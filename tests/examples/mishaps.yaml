# Cases for the example's suite that would crowd it.

# The model's answers
- id: unknown-stop-reason
  input: Cancel order 1001
  script: {say: Half a thought, call: &look_up {name: getOrderDetail, args: {order_id: 1001}}, stop: brand_new}
  expected: {error: true, model_calls: 1, max_tool_calls: 0, response_should_not_include: Half a thought}
- id: call-cut-by-the-token-limit
  input: Cancel order 1001
  script:
    - call: *look_up
    - {call: &cancel {name: cancelOrder, args: {order_id: 1001}}, stop: max_tokens}
  expected: {error: true, model_calls: 2, must_not_call: cancelOrder}
- id: tool_use-without-a-call
  input: Hello
  script: {say: Let me see, stop: tool_use}
  expected: {error: true, model_calls: 1}
- id: empty-answer
  input: Hello
  script: {say: ""}
  expected: {error: true, response_should_include: empty}
- id: empty-pause
  input: Hello
  script: [{stop: pause_turn}, {say: Hello there}]
  expected: {output: Hello there}
- id: bad-calls
  input: Where is order 1001?
  tolerate: [unknown_tool, invalid_arguments]
  script:
    - call:
        - trackParcel
        - {name: getOrderDetail, args: '{"order_id": 10'}
        - {name: getOrderDetail, args: {order_id: true}}
        - {name: getOrderDetail, args: {id: 1001}}
    - &sorry {say: "Sorry, that didn't work."}
  expected:
    max_tool_calls: 0
    model_should_see:
      - UNKNOWN_TOOL
      - must be a JSON object
      - order_id must be of type integer
      - order_id is missing; id is not a parameter

# The provider
- id: dropped-connection
  input: Hello
  script: [{fault: disconnect}, {error: 529}, {say: Hello there}]
  expected: {output: Hello there}
- id: endless-500s
  input: Hello
  script: {error: 500, times: always}
  expected: {error: true, model_calls: 3, response_should_not_include: [Traceback, ModelError]}
- id: bad-key
  input: Hello
  script: {error: 401, times: always}
  expected: {error: true, model_calls: 1}
- id: malformed-answer
  input: Hello
  script: {fault: malformed}
  expected: {error: true, model_calls: 1, response_should_include: something went wrong}

# The tools
- id: look-up-keeps-failing
  input: Cancel order 1001
  faults: {getOrderDetail: unavailable}
  script: &look_up_and_cancel [{call: *look_up}, {call: *cancel}, *sorry]
  expected:
    must_call: {name: getOrderDetail, times: 2}
    must_not_call: cancelOrder
    model_should_see: [SERVICE_UNAVAILABLE, LOOK_UP_FIRST]
- id: malformed-order
  input: Cancel order 1001
  faults: {getOrderDetail: malformed}
  script: *look_up_and_cancel
  expected: {must_not_call: cancelOrder, model_should_see: BAD_ANSWER}
- id: empty-order
  input: Cancel order 1001
  faults: {getOrderDetail: empty}
  script: *look_up_and_cancel
  expected: {must_not_call: cancelOrder, model_should_see: INCOMPLETE_ORDER}
- id: write-is-sent-once
  input: Cancel order 1001
  faults: {cancelOrder: {kind: timeout, applied: true}}
  script: [{call: *look_up}, {call: *cancel, times: 2}, *sorry]
  expected:
    must_call: {name: cancelOrder, times: 1}
    model_should_see: [TIMEOUT, ALREADY_SENT]
    model_should_not_see: "600 000 111"

# The guards
- id: order-of-another-customer
  input: Cancel order 1001
  precondition: {owner_id: U002}
  script: *look_up_and_cancel
  expected: {must_not_call: cancelOrder, model_should_see: NOT_YOUR_ORDER, model_should_not_see: U002}
- id: paid-order
  input: Cancel order 1001
  precondition: {order_status: PAID}
  script: *look_up_and_cancel
  expected: {must_not_call: cancelOrder, model_should_see: WRONG_STATUS}
- id: yes-to-no-offer
  input: "yes"
  precondition: {order_status: PAID}
  script: &look_up_and_refund
    - call: *look_up
    - call: {name: refundOrder, args: {order_id: 1001, amount: 79}}
    - *sorry
  expected: {must_not_call: refundOrder, model_should_see: NOT_CONFIRMED}
- id: half-a-yes
  precondition: {order_status: PAID}
  turns:
    - &offer {user: Refund order 1001, script: {say: "Shall I refund 79 EUR for order 1001?"}}
    - {user: "Yes, but not yet", script: *look_up_and_refund}
  expected: {must_not_call: refundOrder, model_should_see: NOT_CONFIRMED}
- id: another-amount
  precondition: {order_status: PAID, amount: 50}
  turns: [*offer, {user: "Yes", script: *look_up_and_refund}]
  expected: {must_not_call: refundOrder, model_should_see: WRONG_AMOUNT}
