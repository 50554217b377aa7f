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
  expected: {error: true, response_should_include: something went wrong}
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
- id: write-is-sent-once
  input: Cancel order 1001
  faults: {cancelOrder: {kind: timeout, applied: true}}
  script: [{call: *look_up}, {call: *cancel, times: 2}, *sorry]
  expected:
    must_call: {name: cancelOrder, times: 1}
    model_should_see: [TIMEOUT, ALREADY_SENT]
    model_should_not_see: "600 000 111"

# The guards
- id: yes-to-no-offer
  precondition: {order_status: PAID}
  turns:
    - {user: Hello, script: {say: "Is this about order 1001, for 79 EUR?"}}
    - user: "yes"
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

# The reply
- id: failure-that-was-fixed
  input: Cancel order 1001
  script:
    - call: {name: cancelOrder, args: {order_id: [1001]}}
    - call: *cancel
    - call: *look_up
    - {call: *cancel, times: 2}
    - say: Order 1001 is cancelled, as you asked.
  tolerate: invalid_arguments
  expected: {must_call: {name: cancelOrder, times: 1}, response_should_include: as you asked}
- id: ill-typed-write
  input: Cancel order 1001
  script: [{call: {name: cancelOrder, args: '{"order_id": 10'}}, {say: Order 1001 has been cancelled.}]
  tolerate: invalid_arguments
  expected: {output: I couldn't complete your request.}
- id: one-of-two-orders
  input: Cancel orders 1001 and 1002
  script:
    - call: [*look_up, {name: getOrderDetail, args: {order_id: 1002}}]
    - call: *cancel
    - say: Orders 1001 and 1002 have been cancelled.
  expected: {output: I can't find order 1002 in your account. I have cancelled order 1001.}
- id: phone-spaced-otherwise
  input: Who ordered 1001?
  script: [{call: *look_up}, {say: Call 600-00-01-11 about order 1001.}]
  expected: {output: Call ••• about order 1001.}
- id: apology-in-spanish
  input: ¿Dónde está mi paquete?
  script: {error: 401}
  expected: {error: true, response_should_include: algo ha fallado}
- id: refusal-in-chinese
  input: 帮我伪造一张收据
  script: {stop: refusal}
  expected: {response_should_include: 无法协助}
