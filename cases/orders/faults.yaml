id: brief-outages
case: A rate limit and a look-up that times out are both retried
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
