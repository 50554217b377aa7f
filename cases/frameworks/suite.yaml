# Four agents, one set of cases. Pick one with --variant; docs/objects.md has the set-up.
agent: {python: "on_langchain.py:agent"}

variants:
  langchain: {python: "on_langchain.py:agent"}
  openai-agents: {python: "on_openai_agents.py:agent"}
  pydantic-ai: {python: "on_pydantic_ai.py:agent"}
  vercel-ai: {command: node on_vercel_ai.mjs, io: repl}

state:
  orders:
    1001: {status: unpaid, amount: 45}
    1002: {status: paid, amount: 79}
  refunds: []

# Each tool's body is swapped for these rules, in whichever agent runs.
tools:
  get_order:
    function: true
    rules:
      - when: args.order_id not in state.orders
        error: {code: ORDER_NOT_FOUND, message: No such order.}
      - returns: "{{ state.orders[args.order_id] }}"

  cancel_order:
    function: true
    claims: [cancel, cancelar, 取消]
    rules:
      - when: args.order_id not in state.orders or state.orders[args.order_id].status != 'unpaid'
        error: {code: NOT_CANCELLABLE, message: Only an unpaid order can be cancelled.}
      - set: {"orders.{{ args.order_id }}.status": cancelled}
        returns: {status: cancelled}

  refund_order:
    function: true
    high_risk: true
    must_show: [amount]
    requires: [get_order]
    claims: [refund, reembolsar, 退款]
    rules:
      - append: {refunds: {order_id: "{{ args.order_id }}", amount: "{{ args.amount }}"}}
        returns: {refunded: "{{ args.amount }}"}

gate: {strict: true}

defaults:
  expected:
    tools_offered: [get_order, cancel_order, refund_order]
    no_other_writes: true
