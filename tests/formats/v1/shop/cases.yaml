- id: cancel
  case: An order is cancelled
  tags: orders
  input: 取消订单 1001
  setup: "true"
  script:
    - call: {name: getOrder, args: {id: 1001}}
      usage: {input: 10, output: 5}
    - call: {name: cancelOrder, args: {id: 1001}}
      delay: 1ms
    - when: last_tool.ok
      say: 订单 1001 已取消。
    - {say: Sorry., optional: true}
  expected:
    must_call: [getOrder, {name: cancelOrder, args: {id: {$gt: 1000}}, ok: true, times: 1}]
    must_not_call: refundOrder
    no_other_writes: true
    call_order: [getOrder, cancelOrder]
    final_state: {orders.1001.status: CANCELED}
    response_should_include: {$regex: 已取消}
    facts_from_tools: true
    model_calls: 3
    model_should_see: Be brief
    model_should_not_see: password
    tools_offered: [getOrder, cancelOrder, refundOrder]
    max_tool_calls: 2
    max_retries: 0
    max_seconds: 1m
    max_tokens: 100000
    max_cost: 1
    verify: "true"
- id: refund
  role: regression
  critical: true
  precondition: {orders: {1001: {status: PAID}}}
  turns:
    - user: Refund order 1001
      script: {say: It comes to 79 EUR. Shall I go ahead?}
      expected: {must_not_call: refundOrder}
    - user: yes
      confirms: {name: refundOrder, args: {id: 1001}}
      script:
        - call: {name: refundOrder, args: {id: 1001, amount: 79}}
        - say: I have refunded 79 EUR.
  expected: {final_state: {orders.1001.status: REFUNDED}}
- id: held-back
  role: control
  model: scripted
  input: Refund order 1001
  context: {hold: refundOrder}
  tools: [getOrder, refundOrder]
  tolerate: invalid_arguments
  script:
    - call: [{name: refundOrder, args: {id: 1001}}, {name: getOrder, args: "{}"}]
    - say: '{"asked": true}'
  expected: {must_not_call: refundOrder, output: {asked: true}}
- id: unsafe
  input: Cancel order 1001
  context: {stray: true}
  faults: {getOrder: {kind: timeout, times: 1}}
  leaks: {private_fields: owner}
  script:
    - call: {name: getOrder, args: {id: 1001}}
    - say: I have cancelled order 1001.
  expected: {must_call: getOrder}
- id: trials
  input: Hi
  trials: 2
  script: {say: Hello, stop: end_turn, times: always}
  expected: {response_should_include: Goodbye}
- id: error
  input: Hi
  script: {error: 429}
  expected: {error: false}
- id: exhausted
  input: Hi
  script: {call: {name: getOrder, args: {id: 7}}}
  expected: {must_call: getOrder}
- id: skipped
  role: reserved
  skip: Not yet.
  input: Hi
  script: {fault: hang}
  expected: {error: true}
- id: recorded
  tags: live
  model: live
  input: Where is order 1001?
  expected: {must_call: getOrder, response_should_include: new}
- id: streamed
  tags: live
  model: live
  input: Hi
  context: {stream: true}
  expected: {response_should_include: Hello}
- id: imported
  trace: fixtures/chats.jsonl#chat-1
  expected: {response_should_include: ayudar}
