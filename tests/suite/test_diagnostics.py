"""Each mistake gives one message, with its file, its line and its hint."""

import pytest

from tests.suite.samples import CASE, SUITE


@pytest.mark.parametrize(
    ("case", "line", "hint"),
    [
        (CASE.replace("expected", "expect"), 3, 'Did you mean "expected"?'),
        (CASE.replace("must_call", "must_cal"), 4, 'Did you mean "must_call"?'),
        (CASE.replace("  must", "must"), 4, 'Put it under "expected"'),
        ("case: a\nturns:\n- {user: hi, must_call: x}", 3, 'Put it under "expected"'),
        (CASE + "  risk: high", 5, 'put it under "output"'),
        (CASE.replace("getOrder", "getOrdr"), 4, 'Did you mean "getOrder"?'),
        (CASE + "  must_call: cancelOrder", 5, "repeated (first on line 4)"),
        (CASE + "confirms: cancelOrder", 5, "turns: [{user: ..., confirms: TOOL}]"),
        (CASE + "case: b", 5, 'put a line of "---"'),
        (CASE + "---\n" + CASE, 6, "repeated (first at c.yaml:1)"),
        (CASE + "---\n" + CASE + "id:", 10, "repeated (first at c.yaml:1)"),
        (CASE.replace("case: a\n", ""), 1, 'Add "case"'),
        (CASE.replace("input: hi\n", ""), 1, 'Add "input" or "turns"'),
        (CASE + "turns: [hi]", 5, "not both"),
        ("case: a\ninput: hi", 1, "expects nothing"),
        ("case: a\ninput: hi\nexpected:", 1, "expects nothing"),
        ("case: a\ninput: hi\nexpected: {must_call: [], no_other_writes: false}", 3, "expects nothing"),
        ("case: a\nturns:\n- usr: hi\nexpected: {error: false}", 3, 'Did you mean "user"?'),
        ("cases:\n- case: a", 1, "Write one case, or a list"),
        ("case：a\ninput：hi", 1, "full-width"),
        (CASE + "role：core\ntags: a", 5, "full-width"),
        (CASE + "precondition:\n  a:\n\u3000\u3000b: 1", 7, "Use plain ones"),
        ("```yaml\n" + CASE + "```", 1, "backticks"),
        (CASE.replace("case: ", "case:\xa0"), 1, "reads the key as text"),
        (CASE + "skip:\xa0a\ntags: a", 5, "no-break space"),
        (CASE + "precondition:\n  order:\n    status:\xa0PAID", 7, "reads the key as text"),
        (CASE + "precondition:\n  orders:\n  - 编号:\u30001001", 7, "reads the key as text"),
        (CASE + "\trole: core", 5, "not tabs"),
        (CASE + "skip: 'abc\ntags: a", 6, "on line 5"),
        (CASE + 'skip: "\\d+"', 5, "single quotes"),
        (CASE + "skip: a\x1bb", 5, "control character"),
        (CASE + "skip: !!python/name:os.getcwd a", 5, "tags such as"),
        (CASE + "skip: *star", 5, "put it in quotes"),
        (CASE + "skip: 订单 #1001", 5, 'drops "#1001"'),
        (CASE + "precondition:\n  order: #W0012", 6, 'drops "#W0012"'),
        (CASE + "script:\n- sya: hi", 6, 'Did you mean "say"?'),
        (CASE + "script:\n- delay: 1", 6, "answers nothing"),
        (CASE + "script:\n- {say: a, error: 500}", 6, "step of its own"),
        (CASE + "script:\n- {say: Hello, world}", 6, "put the text in quotes"),
        (CASE + "script:\n- say: {{ user }}", 6, "needs quotes"),
        (CASE + "script:\n- say: a\n  when: usr == 1", 7, 'Did you mean "user"?'),
        (CASE + "script:\n- say: a\n  when: user = 1", 7, "Compare with =="),
        (CASE + "script:\n- say: a\n  when: '{{ turn }} == 1'", 7, "Remove the braces"),
        (CASE + "script:\n- say: '{{ user | uper }}'", 6, 'Did you mean "upper"?'),
        (CASE + "script:\n- call: madeUp", 6, "tolerate: unknown_tool"),
        (CASE + "script:\n- call: {getOrder: {id: 1}}", 6, 'Write "name: getOrder"'),
        (CASE + "script:\n- call: {args: {}}", 6, 'needs the key "name"'),
        (CASE + "faults: {getOrder: timout}", 5, 'Did you mean "timeout"?'),
        (CASE + "faults: {getOrder: {kind: empty, code: X}}", 5, "sends no code"),
        (CASE + "faults: {getOrder: {kind: error, field: a}}", 5, "missing_field"),
        (CASE + "tolerate: forbidden_call", 5, "never a safety check"),
        (CASE + "  final_state:\n    a: {$gtt: 1}", 6, 'Did you mean "$gt"?'),
        (CASE + "  final_state: {$gt: 1, a: 2}", 5, "beside an operator"),
        (CASE + "  response_should_include:\n  - a\n  - Total: 5", 7, "colon in quotes"),
        (CASE + "  call_order: {name: getOrder, times: 2}", 5, "Repeat the entry"),
        (CASE + "  output: {$regex: a}", 5, "takes no operators"),
        ("case: a\nturns: {user: a, confirms: getOrder}\nexpected: {error: false}", 2, "high_risk: true"),
        (CASE + "tags:\n" + "- a\n" * 1200 + "- {}", 1206, "must be text"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_in_a_case(errors, case, line, hint):
    (diagnostic,) = errors({"suite.yaml": SUITE, "c.yaml": case})
    assert diagnostic.startswith(f"c.yaml:{line}: ")
    assert hint in diagnostic


@pytest.mark.parametrize(
    ("suite", "line", "hint"),
    [
        (SUITE.replace("tools", "tool"), 2, 'Did you mean "tools"?'),
        (SUITE.replace("{command: python agent.py}", "python agent.py"), 1, "keys such as command"),
        ("tools: [getOrder]", 1, "NAME: value"),
        ("- a", 1, "must be a mapping"),
        (SUITE + "---\na: 1", 6, "holds one document"),
        (SUITE + "version: 2", 5, "Upgrade"),
        (SUITE + "state: gone.json", 5, "relative to suite.yaml"),
        (SUITE + "state: " + "a" * 300, 5, "no state file"),
        (SUITE + "defaults:\n  timout: 3", 6, 'Did you mean "timeout"?'),
        (SUITE + "defaults: {id: a}", 5, "needs its own"),
        (SUITE + "  sendMail: {writes: true}", 5, "claims: [send]"),
        (SUITE + "  x: {requires: x}", 5, "requires itself"),
        (SUITE + "  x: {local: true, rules: {returns: 1}}", 5, "never be used"),
        (SUITE + "  x: {writes: false, claims: a}", 5, "make it a write"),
        (SUITE + "  x: {must_show: a}", 5, "high_risk: true"),
        (SUITE + "  x: {rules: {returns: 1, error: A}}", 5, "not both"),
        (SUITE + "  x: {handler: 'gone.py:f'}", 5, "no handler file"),
        (SUITE + "  x: {handler: 'tools.py:custm'}", 5, 'Did you mean "custom"?'),
        (SUITE + "  x:\n    parameters:\n      type: objet", 7, 'Did you mean "object"?'),
        (SUITE + "  x: {parameters: {id: integer}}", 5, 'under "properties"'),
        (
            SUITE
            + "  x: {claims: a, high_risk: true, must_show: amont, parameters: {properties: {amount: {}}}}",
            5,
            '"amount"?',
        ),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_in_a_suite(errors, suite, line, hint):
    (diagnostic,) = errors({"suite.yaml": suite, "c.yaml": CASE, "tools.py": "def custom(state, args): ..."})
    assert diagnostic.startswith(f"suite.yaml:{line}: ")
    assert hint in diagnostic


def test_every_mistake_is_reported_at_once(errors):
    found = errors(
        {
            "suite.yaml": SUITE + "  pay: {writes: true}\ngate: {min_pass_rate: 95}\nstate: gone.json",
            "a.yaml": CASE.replace("getOrder", "nope") + "role: cor",
            "b.yaml": "x: [",
            "c.yaml": "case: a\ninput: hi",
        }
    )
    places = ["a.yaml:4", "a.yaml:5", "b.yaml:1", "c.yaml:1", "c.yaml:1"]
    assert [diagnostic.split(": ")[0] for diagnostic in found] == [
        *places,
        "suite.yaml:5",
        "suite.yaml:6",
        "suite.yaml:7",
    ]


def test_a_mistake_in_the_defaults_is_reported_once_however_many_cases_there_are(errors):
    cases = "---\n".join(CASE.replace("case: a", f"case: c{n}") for n in range(1100))
    assert len(errors({"suite.yaml": SUITE + "defaults: {role: x}", "c.yaml": cases})) == 1


def test_a_run_of_no_cases_is_refused(errors):
    assert "no cases" in errors({"suite.yaml": SUITE, "c.yaml": "# later\n---\n"})[0]
