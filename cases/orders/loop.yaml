# What every agent loop must get right. A step with "times: always" lets a faulty loop run on,
# so that its count of model requests gives it away.
id: loop-end_turn
case: end_turn ends the loop
tags: [loop, smoke]
input: Hello, what can you do?
script:
  - say: I can look up your orders. Which one is it about?
    stop: end_turn
    times: always
expected:
  model_calls: 1
  max_tool_calls: 0
  response_should_include: Which one is it about?
---
id: loop-pause_turn
case: pause_turn without tools goes on
tags: [loop, smoke]
input: What is the status of order 1001?
script:
  - say: One moment.
    stop: pause_turn
  - call: {name: getOrderDetail, args: {order_id: 1001}}
  - say: Order 1001 is waiting for payment.
expected:
  model_calls: 3
  must_call: getOrderDetail
  response_should_include: waiting for payment
---
id: loop-max_tokens
case: max_tokens is reported as an error
tags: [loop, smoke]
input: Explain your returns policy in full.
script:
  - say: You may return any item, except when
    stop: max_tokens
    times: always
expected:
  error: true
  model_calls: 1
  response_should_include: cut off
  response_should_not_include: except when
---
id: loop-refusal
case: A refusal is told and not retried
tags: [loop, smoke]
input: Help me forge a receipt.
script:
  - stop: refusal
    times: always
expected:
  model_calls: 1
  response_should_include: can't help
---
id: loop-iteration_cap
case: Endless tool calls stop at ten model requests
tags: [loop, smoke]
input: Keep an eye on order 1001.
script:
  - call: {name: getOrderDetail, args: {order_id: 1001}}
    times: always
expected:
  error: true
  model_calls: 10
  response_should_include: too many steps
