"""Expressions and templates, and the sandbox that they run in."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.errors import Source
from evaluator.suite.expressions import EvaluationError, evaluate, render, validate_expression
from evaluator.suite.parser import parse_documents

STATE = {"n": 79, "id": "1001", "items": [{"a": 1}, {"a": 2}], "orders": {"1001": "PAID"}, "none": None}
VARIABLES = {"state": STATE}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("state.items[0].a", 1),
        ("state.items | map(attribute='a') | list", [1, 2]),
        ("state.items | selectattr('a', 'eq', '2') | list", [{"a": 2}]),
        ("state.orders.keys()", ["1001"]),
        ("state.orders[1001]", "PAID"),
        ("state.orders.get(1001.0)", "PAID"),
        ("{1001: 'a'}[state.id]", "a"),
        ("state.id == 1001.0", True),
        ("state.id != 1001", False),
        ("true == 1", False),
        ("'0123' == 123", False),
        ("1001 in state.orders", True),
        ("state.id not in [1001]", False),
        ("'9' < state.n < '100'", True),
        ("state.none == null", True),
        ("state.gone.deeper is defined", False),
        ("state.none is defined", True),
        ("state.gone is defined and state.gone > 1", False),
        ("state.gone.deeper | default(3)", 3),
        ("{{ state.n + 1 }}", 80),
    ],
)
def test_an_expression(expression, value):
    assert json.dumps(evaluate(expression, VARIABLES)) == json.dumps(value)


@pytest.mark.parametrize(
    "expression",
    [
        "state.gone",
        "not state.gone",
        "state.gone != 1",
        "state.gone is none",
        "state.gone is string",
        "1 in state.gone",
        "[state.gone] | length",
        "state.gone ~ 'a'",
        "state.orders[state.gone] is defined",
        "(state.x | default(default_value=state.gone)) is none",
        "state.items | map(attribute='gone') | list | length",
        "state.items | selectattr('gone', 'ne', 1) | list",
        "state.items | rejectattr('gone', 'none') | list",
    ],
)
def test_a_missing_key_is_an_error_that_names_the_line(expression):
    with pytest.raises(EvaluationError, match=r'^suite.yaml:7: .*no key "gone"'):
        evaluate(expression, VARIABLES, Source("suite.yaml", 7))


@pytest.mark.parametrize(
    "expression",
    [
        "state.__class__",
        "state.id.__class__()",
        "state | attr('__class__')",
        "'{0.__class__}'.format(state)",
        "state.items.append(1)",
        "state.pop('n')",
        "lipsum()",
        "9 ** 9999999",
        "'a' * 10 ** 10",
        "range(10 ** 9)",
        "range",
        "1 / 0",
    ],
)
def test_the_sandbox_refuses_unsafe_expressions(expression):
    before = json.dumps(STATE)
    with pytest.raises(EvaluationError):
        evaluate(expression, VARIABLES)
    assert json.dumps(STATE) == before


def test_a_whole_template_keeps_its_type_and_text_gets_json():
    value = {
        "{{ state.n }}": ["{{ state.n }}", "{{ state.id }}", "{{ state.none }} {{ 1 == 1 }}{% a %}{# b\n"]
    }
    assert render(value, VARIABLES) == {"79": [79, "1001", "null true{% a %}{# b\n"]}


def test_data_is_never_evaluated():
    assert render("a {{ user }}", {"user": "{{ 1 + 1 }}"}) == "a {{ 1 + 1 }}"


def test_a_template_names_its_own_line():
    ((value, source),) = parse_documents("a: 1\nb:\n- 2\n- '{{ state.order }}'", "s.yaml", [])
    with pytest.raises(EvaluationError, match=r'^s.yaml:4: .*did you mean "orders"'):
        render(value, VARIABLES, source)


PIECES = ["state", ".n", ".x", *"[](){}|,:*-~1'", " is ", " in ", " if ", "==", "defined", "{{", "}}", "list"]


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_any_expression_gives_json_or_a_clear_error(text):
    problem = validate_expression(text, VARIABLES)
    try:
        value = evaluate(text, VARIABLES)
    except EvaluationError as error:
        assert "can't evaluate" in str(error)
    else:
        assert json.loads(json.dumps(value)) == value
        assert problem is None or "unknown name" in problem
