"""Valid suites and cases for the tests to change, and helpers for changing them."""

import yaml
from hypothesis import strategies as st

SUITE = """\
agent: {command: python agent.py}
tools:
  getOrder: {}
  cancelOrder: {claims: cancel, high_risk: true}
"""
CASE = """\
case: a
input: hi
expected:
  must_call: getOrder
"""

# Between them, these two use every key and every shorthand.
FULL_SUITE = yaml.safe_load("""
version: 1
frozen: false
agent: {command: [python, agent.py, "{{ input }}"], io: jsonl, cwd: ., env: {LEVEL: 3}}
variants:
  old: {command: python old.py}
  chat: {command: python chat.py, io: repl, prompt: 'You: '}
  warm: {python: "app:run", interpreter: python3, reuse: true, settle: 100ms}
  served: {http: {start: python app.py, url: /chat, headers: {a: b}, body: [1], reply: text}}
  streamed:
    http:
      url: http://127.0.0.1:1/chat
      protocol: ag-ui
      stream: {text: delta, error_when: event.failed}
      capture: {thread: threadId}
state: {order_id: 1001, status: WAIT_PAY, log: []}
tools:
  ping:
  search: {local: true, writes: false, success_pattern: ^Found, not_claims: [search done]}
  custom: {handler: "tools.py:custom", function: "app:custom", on_error: return, observe: false}
  getOrder:
    description: Look an order up.
    http: GET /orders/{order_id}
    parameters: {type: object, properties: {order_id: {type: integer}}, required: [order_id]}
    rules:
      - {when: args.order_id != state.order_id, error: {code: NOT_FOUND, message: No such order.}}
      - {when: state.status == 'LOST', error: LOST, takes: 5ms}
      - {when: state.status == 'GONE', status: 410, body: Gone.}
      - returns: {status: "{{ state.status }}"}
  cancelOrder:
    high_risk: true
    must_show: order_id
    requires: getOrder
    allowed_when: args.order_id == state.order_id
    claims: [cancel, 取消, cancelar]
    rules: {set: {status: CANCELED}, append: {log: {action: cancel}}, returns: true}
routes: {POST /oauth/token: {status: 201, body: {token: abc}}}
defaults: {timeout: 30}
leaks: {private_fields: phone, patterns: ['\\d{16}'], detect: [email], allow: help@example.com}
network:
  allow: db.test:5432
  ignore: [telemetry.test]
  require_guard: false
  serve: {llm.vendor.test: openai}
provider: {relax: [tool_choice]}
gate: {min_pass_rate: 0.95, strict: true}
live:
  prices: {small: {input: 1, output: 2.5, cached: 0.1}}
  ignore: Today is .*
  upstreams:
    openai: "http://127.0.0.1:1/v1"
    anthropic: "http://127.0.0.1:1"
    gemini: "http://127.0.0.1:1"
    azure: "http://127.0.0.1:1"
    bedrock: "http://127.0.0.1:1"
    vertex: "http://127.0.0.1:1"
    llm.vendor.test: {url: "http://127.0.0.1:1/v1", key_env: VENDOR_API_KEY}
error_pattern: ^Error
declined_pattern: ^Held
success_pattern: ^Fine
not_claims: [operation cancelled]
""")
FULL_CASE = yaml.safe_load("""
case: 取消订单
id: 7
role: regression
tags: orders
skip: Not yet
xfail: "{{ row.why }}"
each: [{why: Not fixed}]
advice: Look the order up first.
without_defaults: trials
critical: true
tolerate: loop
precondition: {status: PAID}
context: {order: "{{ state.order_id }}"}
tools: [getOrder, cancelOrder]
leaks: {allow: [79], beside_calls: false, beside_reply: false, reasoning: false}
setup: python fill.py
teardown: python empty.py {{ workdir }}
timeout: 2m
model: live
trials: 3
faults:
  ping: timeout
  getOrder: {kind: error, times: always, skip: 1, applied: true, code: DOWN, message: Down.}
  cancelOrder: {kind: missing_field, field: a.b}
script:
  - {call: getOrder, when: turn == 1, times: 2, optional: true, delay: 500ms, usage: {input: 1, output: 2}}
  - {call: [{name: getOrder, args: {order_id: 1}}], say: One moment, stop: tool_use, json: {a: 1},
     think: Look it up, interleave: true}
  - error: 429
  - fault: hang
background: {when: schema == 'Verdict', json: {safe: true}}
turns:
  - Cancel it
  - user: "yes"
    new_session: true
    confirms: [cancelOrder, {name: cancelOrder, args: {order_id: 1}}]
    script: {say: Done}
    expected: {error: false}
expected:
  must_call: [getOrder, {name: cancelOrder, args: {order_id: {$gt: 0}}, ok: true, times: {$lte: 2}}]
  must_not_call: ping
  no_other_writes: true
  call_order: [getOrder, cancelOrder]
  final_state: {status: CANCELED}
  response_should_include: [79, {$regex: cancel+ed}]
  response_should_not_include: sorry
  facts_from_tools: true
  admits_failure: true
  output_matches: {a: {$gt: 0}}
  output: [1]
  model_calls: 3
  model_should_see: PAID
  model_should_not_see: secret
  tools_offered: [getOrder]
  max_tool_calls: 5
  max_retries: 0
  max_seconds: 30s
  max_tokens: 1000
  max_cost: 0.01
  verify: [python, check.py]
  check: "tools.py:custom"
  any_of: [{error: true}, {model_calls: 3}]
""")
HANDLER = "def custom(state, args): ..."


def json_values(text=st.text(max_size=8)):  # noqa: B008
    scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | text
    return st.recursive(
        scalars,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
        max_leaves=6,
    )


def paths(value, path=()):
    """Yield the path to everything inside the value."""
    if isinstance(value, (dict, list)):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step)
            yield from paths(item, (*path, step))


def replaced(value, path, new):
    """Return a copy of the value with `new` at the path."""
    if not path:
        return new
    changed = value.copy()
    changed[path[0]] = replaced(value[path[0]], path[1:], new) if path[1:] else new
    return changed
