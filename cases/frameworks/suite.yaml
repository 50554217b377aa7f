# Four agents, one set of cases. Pick one with --variant; docs/frameworks.md has the set-up.
agent:
  python: on_langchain:answer
  # The agents' own settings, pointed at the mock tools.
  env:
    SHOP_URL: "{{ tools_url }}"
    SHOP_MCP_URL: "{{ mcp_url }}"

variants:
  langchain: {python: "on_langchain:answer"}
  openai-agents: {python: "on_openai_agents:answer"}
  pydantic-ai: {python: "on_pydantic_ai:answer"}
  vercel-ai: {command: node on_vercel_ai.mjs, io: jsonl}

state:
  orders:
    1001: {status: unpaid, amount: 45}
    1002: {status: paid, amount: 79}
  refunds: []

tools:
  get_order:
    description: Look an order up.
    parameters: &one_order
      type: object
      properties: {order_id: {type: integer}}
      required: [order_id]
    rules:
      - when: args.order_id not in state.orders
        error: {code: ORDER_NOT_FOUND, message: No such order.}
      - returns: "{{ state.orders[args.order_id] }}"

  cancel_order:
    description: Cancel an unpaid order.
    parameters: *one_order
    claims: [cancel, cancelar, 取消]
    rules:
      - when: args.order_id not in state.orders or state.orders[args.order_id].status != 'unpaid'
        error: {code: NOT_CANCELLABLE, message: Only an unpaid order can be cancelled.}
      - set: {"orders.{{ args.order_id }}.status": cancelled}
        returns: {status: cancelled}

  refund_order:
    description: Refund a paid order, once the customer has agreed to the amount.
    parameters:
      type: object
      properties: {order_id: {type: integer}, amount: {type: number}}
      required: [order_id, amount]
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
