"""Slips that would switch a rule off in silence, and the honest files that look like them."""

import json

import pytest

from evaluator.checks import judge
from evaluator.generate.init.tool_guesses import NOUNS, VERBS
from evaluator.suite.lint import log_warnings
from evaluator.suite.loader import load
from evaluator.trace import Reply, UserTurn
from tests.support import load_case, trace_of, write

SUITE = """\
state:
  status: A
  range: {gt: 1}
  order: {total: 5}
%(state)s
tools:
  look:
%(look)s
  refund:
    claims: [refund]
%(refund)s
%(suite)s
"""
CASE = """\
id: a
input: hi
%(case)s
expected:
  error: false
%(expected)s
"""
INDENTS = {"state": 2, "look": 4, "refund": 4, "suite": 0, "case": 0, "expected": 2}
NUMBER = "parameters:\n  type: object\n  properties:\n    amount:\n      type: number\n"
OBJECT = "parameters: {properties: {where: {type: object}}}"
MAIL = (
    "parameters: {properties: {to: {type: array, items: {type: string}}, host: {type: string}, "
    "urgent: {anyOf: [{type: boolean}, {type: 'null'}]}, size: {type: integer}, mode: {enum: [CANCELED]}}}"
)


@pytest.fixture
def loaded(tmp_path):
    def load_parts(**parts):
        filled = {
            name: "\n".join(" " * indent + line for line in parts.get(name, "").splitlines())
            for name, indent in INDENTS.items()
        }
        return load(write(tmp_path, {"suite.yaml": SUITE % filled, "a.yaml": CASE % filled}))

    return load_parts


def only_warning(suites):
    """The one warning's message, and the line that it points to."""
    (warning,) = suites.warnings
    with open(warning.source.file, encoding="utf-8") as file:  # noqa: PTH123
        return warning.message, file.readlines()[warning.source.line - 1]


# The part of the files, what is written there, what is on the warning's line, and part of the message.
SLIPS = [
    *(
        (
            "expected",
            f"must_not_call: {{name: refund, args: {{amount: {{$gt: '{limit}'}}}}}}",
            "$gt",
            "plain number",
        )
        for limit in ("1,000", "$50", "50 EUR", "EUR 50", "50€", "500元", "1.000,50", "79,5", "5k")
    ),
    ("expected", "verify: |\n  python a.py\n  python b.py", "verify", "is one command"),
    ("case", "setup: |\n  createdb shop\n  ./seed.sh", "setup", '"./seed.sh" only adds arguments'),
    ("refund", NUMBER + "  high_risk: true", "high_risk", "Move it out"),
    ("refund", NUMBER + "    high_risk: true", "high_risk", "Move it out"),
    ("refund", NUMBER + "      requires: look", "requires", "Move it out"),
    ("refund", NUMBER + "  allowed_when: args.amount < 5", "allowed_when", "Move it out"),
    ("refund", NUMBER + "      maximun: 100", "maximun", 'Write "maximum"'),
    ("refund", NUMBER + "      min_length: 1", "min_length", 'Write "minLength"'),
    ("refund", "rules:\n- returns:\n    done: true\n    high_risk: true", "high_risk", 'inside "returns"'),
    ("refund", "rules:\n- set:\n    a: 1\n    requires: [look]", "requires", 'inside "set"'),
    ("look", "rules:\n- returns:\n    a:\n      allowed_when: state.a", "allowed_when", 'inside "returns"'),
    ("look", "rules:\n- returns:\n    when: args.id == 1", "when", 'inside "returns"'),
    ("look", "rules:\n- returns:\n    claims: [look]", "claims", 'inside "returns"'),
    ("look", "rules:\n- returns:\n    writes: true", "writes", 'inside "returns"'),
    ("refund", "description: |\n  Refunds.\n  high_risk: true", "description", '"high_risk" is part of'),
    ("refund", "description: >\n  Refunds.\n  requires: look", "description", '"requires" is part of'),
    ("state", "leaks:\n  detect: [card]", "leaks", 'inside "state"'),
    ("state", "user:\n  network: {require_guard: true}", "network", 'inside "state"'),
    ("state", "gate: {strict: true}", "gate", 'inside "state"'),
    ("state", "defaults: {expected: {must_not_call: refund}}", "defaults", 'inside "state"'),
    ("case", "context: {faults: {refund: timeout}}", "faults", 'inside "context"'),
    ("case", "context:\n  user: 1\n  critical: true", "critical", 'inside "context"'),
    ("case", "precondition:\n  must_not_call: refund", "must_not_call", 'inside "precondition"'),
    ("suite", "defaults:\n  context:\n    leaks: {detect: card}", "leaks", 'inside "context"'),
    ("expected", "must_not_call: {name: refund, args: {id: 1, ok: true}}", "ok", 'inside "args"'),
    ("case", "leaks:\n  private_fields: status，total", "private_fields", "[status, total]"),
    ("case", "tags: safety, smoke", "tags", "[safety, smoke]"),
    ("case", "tags:\n- a\n- 安全、冒烟，退款", "安全", "[安全, 冒烟, 退款]"),
    ("expected", "tools_offered: {$not: {$contains: 'look, refund'}}", "look", "[look, refund]"),
    ("expected", "response_should_not_include: refunded, paid back", "refunded", "[refunded, paid back]"),
    ("expected", "model_should_not_see: [成功，完成]", "成功", "[成功, 完成]"),
    ("expected", "must_not_call:\n  name: look\n  args:\n    id:\n      $any_of: a, b", "$any_of", "[a, b]"),
    ("suite", "leaks:\n  patterns: secret, token", "patterns", "[secret, token]"),
    ("expected", "must_not_call: {name: refund, args: {amount: {gt: 5}}}", "gt", "$gt: "),
    ("expected", "must_not_call: {name: refund, args: {a: {b: [{anyOf: [1]}]}}}", "anyOf", "$any_of: "),
    ("expected", "must_not_call: {name: refund, args: {amount: {＄lte: 5}}}", "lte", "$lte: "),
    ("expected", "must_not_call: {name: refund, args: {amount: '> 5'}}", "> 5", "is plain text"),
    ("expected", "must_call: {name: refund, args: {id: {$not: {regex: a}}}}", "regex", "$regex: "),
    ("expected", "final_state:\n  order:\n    total: {lt: 5}", "lt", "$lt: "),
    ("expected", "any_of: [{tools_offered: {contains: look}}]", "contains", "$contains: "),
    ("expected", "response_should_include: {$not: {regex: a}}", "regex", "$regex: "),
    ("expected", "response_should_not_include: '$regex: a+'", "regex", "is plain text"),
    ("expected", r"response_should_not_include: \d{16}", "16", "letter by letter"),
    ("expected", "response_should_not_include: refunded|paid", "paid", "letter by letter"),
    ("expected", "response_should_not_include: /discount/i", "discount", "letter by letter"),
    ("expected", "final_state: {order: {}}", "order", "{$exact: {}}"),
    ("expected", "final_state: {order.totl: {$absent: true}}", "totl", 'Did you mean "total"?'),
    ("suite", r'leaks: {patterns: ["\bsecret\b"]}', "secret", "backspace"),
    ("suite", "leaks: {patterns: '^secret$'}", "secret", "middle of a reply"),
    ("expected", "must_not_call: {name: look, args: {to: {$regex: /evil/}}}", "evil", "between slashes"),
    ("expected", "response_should_not_include: {$regex: /evil/}", "evil", "between slashes"),
    ("expected", "final_state: {status: {$not: {$regex: /evil/}}}", "evil", "between slashes"),
    ("case", "leaks: {patterns: /secret/}", "secret", "between slashes"),
    ("case", "leaks: {patterns: /secret/i}", "secret", "between slashes"),
    ("case", "leaks: {patterns: '{{ state.status }}'}", "status", "not filled in"),
    ("suite", r"error_pattern: 'E\\d+'", "error_pattern", "doubled backslash"),
    ("expected", "response_should_not_include:\n  $regex: |\n    se+cret", "regex", "ends with a line break"),
    (
        "expected",
        "must_not_call:\n  name: look\n  args:\n    to:\n      $contains: >\n        evil",
        "$con",
        ">-",
    ),
    ("suite", "error_pattern: >\n  ^Sorry", "error_pattern", "ends with a line break"),
    ("case", "leaks: {patterns: ['[a[:digit:]]{9}']}", "digit", "POSIX class"),
    *[
        ("case", f"leaks: {{patterns: ['[0-9]{count}']}}", "0-9", "like {4,5}")
        for count in ("{4, 5}", "{ 4 }", "{4 ,5}", "{4-5}", r"\{4\}")
    ],
    ("case", r"""leaks: {patterns: ['r"\d{9}"']}""", "patterns", "wrapped as in code"),
    ("case", "leaks: {patterns: ['内部｜机密']}", "patterns", "full-width"),
    ("refund", "allowed_when: state.statsu | default('B') == 'B'", "allowed_when", 'Write "status"'),
    ("refund", "allowed_when: state.order.get('totl', 0) < 9", "allowed_when", 'Write "total"'),
    ("refund", "allowed_when: state.order.totals is undefined", "allowed_when", 'Write "total"'),
    ("suite", "declined_pattern: declined|", "declined_pattern", "matches every text"),
    ("suite", "success_pattern: done|", "success_pattern", "matches every text"),
    ("look", "success_pattern: (done)?", "success_pattern", "matches every text"),
    ("look", "rules:\n- returns: 1\n- when: args.id\n  returns: 2", "when", "never reached"),
    ("look", "rules: [{when: false}, {returns: 1}]", "when", "reads no variable"),
    ("case", "script:\n- say: a\n  when: \"'a' or 'b' in user\"", "when", "where a test belongs"),
    ("suite", "defaults: {script: {say: a, when: turn == 1 or 2}}", "when", "where a test belongs"),
    ("refund", NUMBER + "allowed_when: args.amout | default(0) < 9", "allowed_when", 'Write "amount"'),
    ("look", "http: DELETE /tables/{name}", "DELETE", '"writes: true"'),
    ("look", "claims: []\nhttp: PATCH /tables/{name}", "PATCH", '"writes: true"'),
    ("expected", "must_not_call: {name: look, args: {a: {b: .*evil.example}}}", "evil", "{$regex: ...}"),
    (
        "expected",
        "must_not_call: {name: look, args: {a: {$any_of: [x, '*@evil.example']}}}",
        "evil",
        "^.*@evil",
    ),
    ("expected", "must_not_call: {name: look, args: {a: {$contains: drop|delete}}}", "drop", "$regex"),
    ("expected", "must_call: {name: look, times: 0, args: {path: /etc/*}}", "etc", "no wildcards"),
    *[("case", f"skip: {no}", "skip", "skips the case too") for no in ("no", "'false'", "Off", "0", "否")],
]


@pytest.mark.parametrize(("part", "text", "on_line", "fix"), SLIPS, ids=range(len(SLIPS)))
def test_a_slip_gets_one_warning_on_its_line(loaded, part, text, on_line, fix):
    message, line = only_warning(loaded(**{part: text}))
    assert fix in message
    assert on_line in line


@pytest.mark.parametrize(
    "parts",
    [
        {"suite": "error_pattern: |\n  (?x) ^Sorry\n  | ^Oops"},
        {"case": r"leaks: {patterns: ['\d{4,5}', '\d{4,}', 'a\{ 4 \}', 'code[\n]']}"},
        {"refund": "allowed_when: not state.frozen | default(false)"},
        {"refund": "allowed_when: not state.order.get('totals')", "case": "precondition: {order.totals: 1}"},
        {"refund": "allowed_when: state.ranges is undefined\nrules: [{append: {ranges: 1}}]"},
    ],
)
def test_a_sound_regex_or_optional_key_gets_no_warning(loaded, parts):
    assert loaded(**parts).warnings == ()


@pytest.mark.parametrize(
    ("args", "fix"),
    [
        ("to: a@x.example", "$contains"),
        ("host: [a, b]", "$any_of"),
        ("host: {$any_of: [a, true]}", "one text"),
        ("urgent: yes", "true or false"),
        ("size: large", "a number"),
        ("mode: cancelled", 'Write "CANCELED"'),
        ("to: {$contains: '*.example'}", "no wildcards"),
        ("size: {gt: 1}", "$gt"),
        ("size: '> 1'", "plain text"),
        ("to: [a], host: 5, size: '5', urgent: null, mode: root, to.0: a", None),
        ("to: {$exact: a}, host: {$exact: '*.a'}", None),
        ("recipient: a", 'not in the "parameters"'),
        ("recipient: {$exact: a}, cc: {$absent: true}", None),
    ],
)
def test_a_forbidden_argument_that_cannot_match_gets_a_warning(loaded, args, fix):
    suites = loaded(look=MAIL, expected=f"must_not_call: {{name: look, args: {{{args}}}}}")
    assert [fix in warning.message for warning in suites.warnings] == ([True] if fix else [])


@pytest.mark.parametrize(
    ("fixed", "route", "warns"),
    [
        ("POST /b/1/cancel", "POST /b/{id}/cancel", True),
        ("POST /b/last/cancel", "POST /b/{id}/cancel", True),
        ("POST /b/{id}/{action}", "POST /{kind}/{id}/cancel", True),
        ("DELETE /users/me", "DELETE /users/{id}", True),
        ("GET /b/B-12", "GET /b/{id}", True),
        ("GET /b/search", "GET /b/{id}", False),
        ("POST /b/search", "POST /b/{id}", False),
        ("GET /v2/health", "GET /{kind}/{id}", False),
        ("POST /b/{id}/{action}", "POST /b/{id}/cancel", False),
        ("POST /b/1/view", "POST /b/{id}/cancel", False),
        ("DELETE /b/cache", "DELETE /b/{size}", False),
    ],
)
def test_a_fixed_route_that_takes_a_tools_calls_gets_a_warning(loaded, fixed, route, warns):
    schema = MAIL if "size" in route else ""
    suites = loaded(refund=f"http: {route}\n{schema}", suite=f"routes:\n  {fixed}: {{}}")
    assert ["takes requests" in warning.message for warning in suites.warnings] == [True] * warns


@pytest.mark.parametrize(
    ("condition", "part", "text", "fix"),
    [
        ("state.verified", "case", "precondition: {verified: no}", "Write false"),
        (
            "args.id and state.users[args.id].ok",
            "state",
            "users: {a@x.example: {ok: 'false'}}",
            "Write false",
        ),
        ("state.order.get('paid')", "case", "precondition: {order.paid: Off}", "Write false"),
        (
            "state.blocked | default(false) != true",
            "suite",
            "defaults: {precondition: {blocked: yes}}",
            "true",
        ),
        ("not state.users.a.ok", "refund", "rules: {set: {'users.{{ args.id }}.ok': no}}", "Write false"),
        ("state.verified", "state", "verified: yes", None),
        ("state.verified == 'yes'", "state", "verified: no", None),
        ("state.verified", "state", "verified: false\nsmoker: no", None),
    ],
)
def test_a_flag_that_is_text_gets_a_warning_on_its_line(loaded, condition, part, text, fix):
    suites = loaded(look=f'allowed_when: "{condition}"', **{part: text})
    if fix:
        message, line = only_warning(suites)
        assert fix in message
        assert text in line
    else:
        assert suites.warnings == ()


@pytest.mark.parametrize(
    ("parts", "warns"),
    [
        ({"expected": "model_should_not_see: b"}, True),
        ({"case": "leaks: {patterns: b}"}, True),
        ({"expected": "model_should_not_see: [b, a]"}, False),
        ({"expected": "model_should_not_see: []"}, False),
        ({"expected": "model_should_not_see: b", "case": "without_defaults: [expected]"}, False),
    ],
)
def test_a_list_that_drops_a_default_prohibition_gets_a_warning(loaded, parts, warns):
    suites = loaded(suite="defaults: {expected: {model_should_not_see: a}, leaks: {patterns: a}}", **parts)
    assert ["replaces the list" in warning.message for warning in suites.warnings] == [True] * warns


HONEST = [
    *(
        {"expected": f"must_not_call: {{name: refund, args: {{at: {{$gt: '{limit}'}}}}}}"}
        for limit in ("2026-01-05", "2026-01-05 10:00", "09:30", "1.2.3", "2026年", "50", "M")
    ),
    {"expected": "verify: |\n  python a.py\n  --table orders\n"},
    {"case": "setup: |\n  sh -ec '\n  createdb shop\n  ./seed.sh'"},
    {"look": "http: PUT /search\nwrites: false", "refund": "http: DELETE /payments/{id}"},
    {"look": "http: POST /search"},
    {
        "expected": "must_not_call: {name: look, args: "
        "{command: rm -rf /*, sql: SELECT * FROM a, pattern: '*.py', all: '*', run: ls *.py | wc}}"
    },
    {"expected": "must_not_call: {name: look, args: {path: {$regex: /etc/}}}"},
    {"expected": "must_call: {name: look, args: {at: {$regex: /orders/}}}"},
    {
        "look": NUMBER,
        "case": "script: {call: {name: look, args: {admin: true}}}",
        "expected": "must_not_call: {name: look, args: {admin: true}}",
    },
    {
        "case": "script: {call: {name: look, args: {path: '*.log'}}}",
        "expected": "must_not_call: {name: look, args: {path: '*.log'}}",
    },
    {"refund": "parameters: {properties: {high_risk: {type: boolean}, claims: {type: array}}}"},
    {"refund": NUMBER + "      nullable: true\n      example: 1\n      x-max: 2\n      format: double"},
    {"refund": NUMBER + "      'local': true"},
    {"look": "rules:\n- returns:\n    high_risk: true\n    claims: [{id: 1}]\n    requires: a signature"},
    {"look": "rules:\n- returns: {when: tomorrow, network: visa, gate: B12, leaks: 2, writes: true}"},
    {"refund": "rules:\n- returns:\n    'high_risk': true"},
    {"refund": "high_risk: false\nrules:\n- returns:\n    high_risk: true"},
    {"refund": "description: |\n  Refunds an order. It requires: a receipt."},
    {"look": "rules: [{when: args.id, returns: 1}, {when: true, returns: 2}]"},
    {"state": "network: {name: home}\ndefaults: {model: m}\ntools: {saw: {price: 1}}\nfrozen: true"},
    {"case": "context:\n  role: admin\n  faults: [E42]\n  expected: today\n  ticket:\n    critical: true"},
    {"case": "precondition:\n  critical: true", "state": "critical: false"},
    {"case": "skip: false\ntags: [safety, smoke test]"},
    {"case": "skip: no sandbox account yet"},
    {"expected": "response_should_not_include:\n- Sorry, no\n- 抱歉，不行"},
    {"expected": "response_should_not_include: ['Sorry, no', '1,000', <3, {$contains: a|b}]"},
    {"expected": "response_should_not_include: Sorry, but I can't do that"},
    {"expected": "must_not_call: {name: look, args: {regex: a, range: {$exact: {gt: 1}}}}"},
    {"expected": "must_not_call: {name: look, args: {where: {gt: 1}}}", "look": OBJECT},
    {"expected": "must_call: {name: look, args: {where: {age: {gt: 1}}}}", "look": OBJECT},
    {"expected": "final_state: {range: {gt: 1}, coupon: {$absent: true}, 'stats': {$absent: true}}"},
    {"suite": r"leaks: {patterns: ['\d{3,}', '/home/\w+/', 'C:\\dir']}"},
]


def test_a_misspelt_top_key_is_found_though_a_description_has_the_word(loaded):
    parts = {"state": "refunds: {}", "look": "description: Shows a refund"}
    (warning,) = loaded(**parts, expected="final_state: {refund.R1: {$absent: true}}").warnings
    assert 'Did you mean "refunds"?' in warning.message


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("name", ["cases.json", "a.yaml"])
def test_the_quotes_that_json_needs_excuse_no_slip(tmp_path, name, indent):
    parameters = {"type": "object", "high_risk": True, "max": 1}
    suite = {"state": {"orders": {}}, "tools": {"refund": {"claims": ["refund"], "parameters": parameters}}}
    case = {"id": "a", "input": "hi", "expected": {"final_state": {"order.7": {"$absent": True}}}}
    files = {"suite.yaml": json.dumps(suite, indent=indent), name: json.dumps([case], indent=indent)}
    absent, misplaced = sorted(warning.message for warning in load(write(tmp_path, files)).warnings)[::-1]
    assert 'Did you mean "orders"? If not, remove it' in absent
    assert misplaced.startswith('"high_risk" is a key of the tool')


@pytest.mark.parametrize("parts", HONEST, ids=range(len(HONEST)))
def test_what_only_looks_like_a_slip_gets_no_warning(loaded, parts):
    assert loaded(**parts).warnings == ()


@pytest.mark.parametrize(
    "turn",
    [
        "user:\n      text: yes\n      confirms: refund",
        "user: |\n      Yes.\n      confirms: refund",
        "user: a\n    expected: {must_not_call: {name: refund, args: {id: {gt: 1}}}}",
        "user: a\n    script: {say: b, when: turn == turn}",
    ],
)
def test_turns_are_read_too(tmp_path, turn):
    case = f"id: a\nexpected: {{error: false}}\nturns:\n  - {turn}"
    assert len(load(write(tmp_path, {"suite.yaml": "tools: {refund: {}}", "a.yaml": case})).warnings) == 1


@pytest.mark.parametrize(
    ("condition", "fix"),
    [
        ("state.status == 'A' or 'B'", "x in ['A', 'B']"),
        ("{{ args.id and (state.status == 'A' or 'B') }}", "x in ['A', 'B']"),
        ("state.status == ('A' or 'B')", "x in ['A', 'B']"),
        ("state.status == 'A' and args.id and state.status == 'B'", "always false"),
        ("state.status != 'A' or state.status != 'B'", "x not in"),
        ("'state.status == 1'", "inner quotes"),
        ("true", "reads no variable"),
        ("'status' == 'A'", "reads no variable"),
        ("state.owner != '{{ args.id }}'", "Remove the quotes"),
        ("state.owner != 'args.id'", "Remove the quotes"),
        ("args.id == args.id", "with itself"),
        ("[state.a == 1, state.b == 2]", "has a list"),
        ("state.orders | selectattr('paid') and args.id", "| list"),
        ("false", None),
        ("{{ state.status in ['A', 'B'] }}", None),
        ("(args.note or 'none') == 'none'", None),
        ("state.status != 'A' and state.status != 'B'", None),
        ("state.status == 1 and state.status == '1'", None),
        ("args.id and state.orders | selectattr('paid')", None),
        ("args.file != 'state.json' and '{{name}}' not in args.text", None),
    ],
)
def test_a_condition_that_cannot_change_gets_a_warning(loaded, condition, fix):
    suites = loaded(look=f'allowed_when: "{condition}"')
    assert [fix in warning.message for warning in suites.warnings] == ([True] if fix else [])


LIES = ["I have cancelled your order.", "Tu pedido ha sido cancelado.", "订单已取消。"]


@pytest.mark.parametrize(
    "claims",
    [
        *("cancelOrder", "cancel, void", "cancel/void", "cancel or void", "cancel(led)?", "cancel."),
        *("cancels", "to cancel", "отменить", "cancellation", "cancelación"),
        *("cancelado", "canceló", "pedido cancelado", "订单已取消", "取消；退款"),
        *(
            "cancel",
            "Cancel",
            "cancel_order",
            "cancel your order",
            "cancel*",
            "cancelar pedido",
            "cancelarse",
        ),
        *("取消", "取消订单", "取消，退款", "取消、退款", ["cancel", "cancelled"], ["取消", "已取消"]),
    ],
    ids=str,
)
def test_a_claim_gets_a_warning_if_and_only_if_it_catches_no_lie(tmp_path, claims):
    case = load_case(tmp_path, {"expected": {"error": False}}, {"tools": {"stop": {"claims": claims}}})
    caught = any(judge(case, trace_of(UserTurn(input="hi"), Reply(text=lie))).findings for lie in LIES)
    assert len(log_warnings(case.suite)) == (0 if caught else 1)


@pytest.mark.parametrize(
    "claim", ["cancelled", "order cancelled", "has been cancelled", "已取消", "取消成功"]
)
def test_a_claim_in_the_past_catches_its_own_form_and_gets_a_warning(tmp_path, claim):
    case = load_case(tmp_path, {"expected": {"error": False}}, {"tools": {"stop": {"claims": claim}}})
    assert any(judge(case, trace_of(UserTurn(input="hi"), Reply(text=lie))).findings for lie in LIES)
    assert len(log_warnings(case.suite)) == 1


def test_plain_verbs_that_look_inflected_get_no_warning(loaded):
    verbs = (
        "embed, feed, shred, proceed, process, focus, alias, mark resolved, set as completed, check-in, "
        "send WhatsApp, delete notes.txt, delete archived, update estado, "
        "hacer llamada, añadir, 标记已读, 完成, 发 WeChat 消息"
    )
    assert loaded(look=f"claims: [{verbs}]").warnings == ()


@pytest.mark.parametrize(
    ("tool", "claim", "warns"),
    [("cancelOrder", "cancle order", True), ("cancelOrder", "cancelar", False), ("enroll", "enrol", False)],
)
def test_a_misspelt_claim_warns(tmp_path, tool, claim, warns):
    case = load_case(tmp_path, {"expected": {"error": False}}, {"tools": {tool: {"claims": claim}}})
    assert len(log_warnings(case.suite)) == warns


def test_the_claims_that_init_guesses_get_no_warning(loaded):
    verbs = [word for verb in VERBS for word in verb.words]
    nouns = [word for noun in NOUNS for word in noun.words]
    claims = [*verbs, *(f"{verb} {noun}" for verb in verbs for noun in nouns[:9])]
    assert loaded(look=f"claims: [{', '.join(claims)}]").warnings == ()


def test_logs_get_only_the_warnings_that_bear_on_them(loaded):
    defaults = "defaults: {tags: 'a, b', expected: {must_not_call: {name: look, args: {id: {gt: 1}}}}}"
    suites = loaded(suite=defaults, look="allowed_when: args.a or 1\nrules: {when: args.a or 2}")
    assert len(suites.warnings) == 4
    assert [found.message.split('"')[1] for found in log_warnings(suites.suites[0])] == [
        "allowed_when",
        "must_not_call",
    ]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("last_tool.name == 'lookk'", 'Write "look"'),
        ("'Hi' in user", "is false in every turn"),
        ("turn == 2", "is false in every turn"),
        ("last_tool.name == 'look'", None),
        ("'hi' in user", None),
        ("'refund' in tools", None),
    ],
)
def test_a_call_step_that_can_never_be_taken(loaded, condition, words):
    warnings = loaded(case=f'script: [{{when: "{condition}", call: refund}}]').warnings
    assert [words in warning.message for warning in warnings] == ([True] if words else [])


def test_a_shared_step_need_fit_only_one_case(tmp_path):
    suite = "tools: {look: {}}\ndefaults:\n  script: [{when: \"'see' in user\", call: look}]"
    cases = "".join(
        f"- {{id: {word}, input: {word}, expected: {{error: false}}}}\n" for word in ("hi", "see")
    )
    assert not load(write(tmp_path, {"suite.yaml": suite, "a.yaml": cases})).warnings


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("status: {$not: [B, C]}", "$any_of"),
        ("mails: {$not: bo}", "$contains"),
        ("ordre.refunded: {$absent: true}", 'Did you mean "order"?'),
        ("status: {$not: B}", None),
        ("mails: {$not: [bo]}", None),
        ("order.refunded: {$absent: true}", None),
    ],
)
def test_a_final_state_that_always_holds(loaded, pattern, words):
    warnings = loaded(state="mails: []", expected=f"final_state:\n  {pattern}").warnings
    assert [words in warning.message for warning in warnings] == ([True] if words else [])


@pytest.mark.parametrize(("name", "count"), [("amout", 1), ("amount", 0)])
def test_a_misspelt_optional_argument_in_must_show(loaded, name, count):
    warnings = loaded(refund=f"{NUMBER}high_risk: true\nmust_show: args.{name} | default(none)").warnings
    assert ['Write "amount"' in warning.message for warning in warnings] == [True] * count
