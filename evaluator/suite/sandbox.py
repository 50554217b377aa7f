"""Compiles expressions and templates in Jinja's sandbox.

The sandbox is changed in two ways: it compares and looks up values as expectations do,
and a missing key is an error wherever the expression doesn't ask whether it is defined.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce, wraps
from typing import Any

from jinja2 import ChainableUndefined, StrictUndefined, TemplateSyntaxError, Undefined, nodes
from jinja2.environment import TemplateExpression
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from evaluator._util.json import as_text
from evaluator.errors import nearest, suggest
from evaluator.suite.matchers import MISSING, as_key, as_number, equal, get_child

_MAX_REPEAT = 10_000_000
_ORDERINGS = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}
# Jinja's tests that compare, under each of their names.
_COMPARISON_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(("==", "eq", "equalto"), lambda left, right: _compare(left, "eq", right)),
    **dict.fromkeys(("!=", "ne"), lambda left, right: _compare(left, "ne", right)),
    "in": lambda left, right: _compare(left, "in", right),
}


@dataclass(frozen=True)
class Compiled:
    """A compiled expression or template.

    `run` gives a list of `piece_count` values: an expression's one value, or the pieces of a text.
    """

    run: Callable[[Mapping[str, Any]], Any]
    variables: frozenset[str]
    piece_count: int


def compile_source(text: str, *, is_expression: bool) -> Compiled:
    """Compile a bare expression, or else a template. Raises ValueError with what is broken."""
    try:
        pieces = [_parse_expression(text)] if is_expression else _parse_template(text)
        result = nodes.List(pieces)
        names = frozenset(name.name for name in result.find_all(nodes.Name))
        # TemplateExpression reads the variable "result", as in Jinja's own compile_expression.
        tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), _Rewriter().visit(result))])
        tree.set_lineno(1).set_environment(_environment)
        template = _environment.from_string(tree)
    except TemplateSyntaxError as error:
        raise ValueError(
            f"{error.message}. Compare with ==, join with and, or and not, and close each quote and bracket."
        ) from None
    except (RecursionError, SyntaxError, MemoryError):
        raise ValueError("it is nested too deeply. Simplify it.") from None
    return Compiled(TemplateExpression(template, False), names.difference(_environment.globals), len(pieces))


def parse_condition(text: str) -> nodes.Expr:
    """Return the syntax tree of a valid expression, which may be written inside `{{ }}`."""
    text = text.strip()
    return _parse_template(text)[0] if text.startswith("{{") else _parse_expression(text)


def to_json_value(value: Any) -> Any:
    """Convert a result to what JSON can hold. Raises TypeError, or Jinja's error for a missing key."""
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, str):
        return str(value)
    _require_defined(value)
    if isinstance(value, Mapping):
        return {as_key(key): to_json_value(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [to_json_value(item) for item in value]
    raise TypeError(f"{value!r:.60} is not a JSON value")


def _parse_expression(text: str) -> nodes.Expr:
    parser = Parser(_environment, text, state="variable")
    expression = parser.parse_expression()
    if not parser.stream.eos:
        raise TemplateSyntaxError(f'unexpected "{parser.stream.current.value}"', 1)
    return expression


def _parse_template(text: str) -> list[nodes.Expr]:
    """Return the pieces of a template: each `{{ }}`, and each text between them as a constant."""
    pieces: list[nodes.Expr] = []
    for output in _environment.parse(text).find_all(nodes.Output):
        for piece in output.nodes:
            if isinstance(piece, nodes.TemplateData):
                pieces.append(nodes.Const(piece.data))
            else:
                pieces.append(piece)
    return pieces


class _Rewriter(NodeTransformer):
    """Rewrites look-ups, comparisons and method calls to go through the sandbox's own filters."""

    def visit_Getattr(self, node: nodes.Expr) -> nodes.Node:
        return _filter_node("_present", self._visit_optional(node))

    visit_Getitem = visit_Getattr

    def visit_Test(self, node: nodes.Test) -> nodes.Node:
        return self._visit_test_or_filter(node, "test", _environment.tests)

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:
        return self._visit_test_or_filter(node, "filter", _environment.filters)

    def visit_Pair(self, node: nodes.Pair) -> nodes.Node:
        node.key = _filter_node("_key", self.visit(node.key))
        node.value = self.visit(node.value)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        target = node.node
        if not isinstance(target, nodes.Getattr):
            return self.generic_visit(node)
        self._visit_arguments(node)
        node.node = _filter_node("_method", self.visit(target.node), nodes.Const(target.attr))
        return node

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        """Rewrite `a < b < c` as `a < b and b < c`."""
        comparisons: list[nodes.Expr] = []
        left = self.visit(node.expr)
        for operand in node.ops:
            right = self.visit(operand.expr)
            comparisons.append(_filter_node("_compare", left, nodes.Const(operand.op), right))
            left = right
        return reduce(nodes.And, comparisons)

    def _visit_test_or_filter(
        self, node: nodes.Test | nodes.Filter, kind: str, known: Mapping[str, Any]
    ) -> nodes.Node:
        if node.name not in known:
            raise ValueError(f'unknown {kind} "{node.name}". {suggest(node.name, known)}')
        if node.name not in ("defined", "undefined", "default", "d"):
            return self.generic_visit(node)
        subject = node.node
        self._visit_arguments(node)
        node.node = self._visit_optional(subject)
        return node

    def _visit_arguments(self, node: nodes.Call | nodes.Test | nodes.Filter) -> None:
        """Visit all of a node but its subject, which the caller must put back."""
        node.node = nodes.Const(None)
        self.generic_visit(node)

    def _visit_optional(self, node: Any) -> Any:
        """Visit a chain of look-ups whose keys may be missing."""
        if not isinstance(node, (nodes.Getattr, nodes.Getitem)):
            return self.visit(node)
        node.node = self._visit_optional(node.node)
        if isinstance(node, nodes.Getitem):
            node.arg = self.visit(node.arg)
        return node


def _filter_node(name: str, value: nodes.Node, *args: nodes.Node) -> nodes.Filter:
    return nodes.Filter(value, name, list(args), [], None, None, lineno=1)


class _Absent(ChainableUndefined, StrictUndefined):
    """A missing value. It can be looked into, as in `a.b.c is defined`, and any other use fails."""

    __slots__ = ()


class _Sandbox(ImmutableSandboxedEnvironment):
    """An environment in which `a.b` and `a[b]` look up data only, never a Python attribute."""

    intercepted_binops = frozenset(("*", "**"))

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Undefined):
            return obj
        if isinstance(argument, slice):
            return obj[argument]
        found = get_child(obj, _require_defined(argument))
        if found is not MISSING:
            return found
        key = as_key(argument)
        hint = f'there is no key "{key}"'
        if isinstance(obj, dict) and len(obj) < 200 and (similar := nearest(key, obj)):
            hint += f' (did you mean "{similar}"?)'
        return self.undefined(hint=hint)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def method(self, obj: Any, name: str) -> Any:
        """Return the method for a call such as `a.b()`, if Jinja's sandbox allows it."""
        if isinstance(obj, dict) and name == "get":
            return lambda key, default=None: obj.get(as_key(key), default)
        return super().getattr(obj, name)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        """Reject a huge power or repetition, since neither can be interrupted once it has started."""
        if operator == "**" and (abs(right) > 1000 or abs(left) > 1e100):
            raise OverflowError("the power is too large")
        for repeated, times in ((left, right), (right, left)):
            if isinstance(repeated, (str, list)) and len(repeated) * times > _MAX_REPEAT:
                raise OverflowError("the result is too large")
        return super().call_binop(context, operator, left, right)


def _require_defined(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return value


def _compare(left: Any, op: str, right: Any) -> bool:
    """Apply one of Jinja's comparisons, such as "lteq", as expectations do."""
    if op in _ORDERINGS:
        left_number = as_number(left)
        right_number = as_number(right)
        if left_number is None or right_number is None:
            return bool(_ORDERINGS[op](left, right))
        return bool(_ORDERINGS[op](left_number, right_number))
    _require_defined(left)
    _require_defined(right)
    if op == "eq":
        return equal(left, right)
    if op == "ne":
        return not equal(left, right)
    if op == "in":
        return _is_in(left, right)
    return not _is_in(left, right)


def _is_in(item: Any, container: Any) -> bool:
    if isinstance(container, str):
        return as_text(item) in container
    if isinstance(container, dict):
        return as_key(item) in container
    return any(equal(item, member) for member in container)


def _strict_map(jinja_map: Callable[..., Any]) -> Callable[..., Any]:
    """Make `map(attribute=...)` fail on a missing key, which it would pass on for `length` to count."""

    @wraps(jinja_map)
    def strict(*args: Any, **kwargs: Any) -> Any:
        return map(_require_defined, jinja_map(*args, **kwargs))

    return strict


def _strict_test(test: Any) -> Callable[..., Any]:
    """Make a test fail on a missing key, which `selectattr` would find not to be none, text or a number."""
    return wraps(test)(lambda *args: test(*map(_require_defined, args)))


def _make_environment() -> _Sandbox:
    # Only {{ }} is special in text: statements and comments get markers that no file can hold.
    environment = _Sandbox(
        undefined=_Absent,
        block_start_string="\0%",
        comment_start_string="\0#",
        keep_trailing_newline=True,
        optimized=False,
    )
    environment.globals = {"range": environment.globals["range"], "null": None}

    filters = environment.filters
    del filters["random"]
    filters["map"] = _strict_map(filters["map"])
    filters["_compare"] = _compare
    filters["_present"] = _require_defined
    filters["_method"] = environment.method
    filters["_key"] = lambda value: as_key(_require_defined(value))

    tests = environment.tests
    tests.update(_COMPARISON_TESTS)
    for name in tests.keys() - {"defined", "undefined"}:
        tests[name] = _strict_test(tests[name])
    return environment


_environment = _make_environment()
