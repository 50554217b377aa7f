"""Jinja's sandbox, changed so that it compares and looks up as expectations do."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any

from jinja2 import ChainableUndefined, StrictUndefined, TemplateSyntaxError, Undefined, nodes
from jinja2.environment import TemplateExpression
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from evaluator._util.json import as_text
from evaluator.errors import nearest, suggest
from evaluator.suite.matchers import MISSING, as_key, as_number, child, equal

# Jinja's sandbox, changed so that it compares and looks up as expectations do.


_MAX_REPEAT = 10_000_000
_ORDERINGS = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}


class _Absent(ChainableUndefined, StrictUndefined):
    __slots__ = ()


def _is_in(item: Any, container: Any) -> bool:
    if isinstance(container, str):
        return as_text(item) in container
    if isinstance(container, dict):
        return as_key(item) in container
    return any(equal(item, each) for each in container)


def _compare(left: Any, op: str, right: Any) -> bool:
    if op in ("eq", "ne"):
        return equal(_present(left), _present(right)) == (op == "eq")
    if op in ("in", "notin"):
        return _is_in(_present(left), _present(right)) == (op == "in")
    numbers = as_number(left), as_number(right)
    return bool(_ORDERINGS[op](*((left, right) if None in numbers else numbers)))


def _present(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return value


def _key(value: Any) -> str:
    return as_key(_present(value))


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Undefined):
            return obj
        if isinstance(argument, slice):
            return obj[argument]
        found = child(obj, _present(argument))
        if found is not MISSING:
            return found
        key = as_key(argument)
        close = nearest(key, obj) if isinstance(obj, dict) and len(obj) < 200 else None
        return self.undefined(hint=f'there is no key "{key}"' + (f' (did you mean "{close}"?)' * bool(close)))

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def method(self, obj: Any, name: str) -> Any:
        if isinstance(obj, dict) and name == "get":
            return lambda key, default=None: obj.get(as_key(key), default)
        return super().getattr(obj, name)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        # Neither can be interrupted once it has started.
        if operator == "**" and (abs(right) > 1000 or abs(left) > 1e100):
            raise OverflowError("the power is too large")
        for repeated, times in ((left, right), (right, left)):
            if isinstance(repeated, (str, list)) and len(repeated) * times > _MAX_REPEAT:
                raise OverflowError("the result is too large")
        return super().call_binop(context, operator, left, right)


# Only {{ }} is special in text: statements and comments get markers that no file can hold.
environment = _Sandbox(
    undefined=_Absent,
    block_start_string="\0%",
    comment_start_string="\0#",
    keep_trailing_newline=True,
    optimized=False,
)
environment.globals = {"range": environment.globals["range"], "null": None}
environment.filters.pop("random")
environment.filters.update(
    {"_compare": _compare, "_present": _present, "_method": environment.method, "_key": _key}
)
for _names, _op in ((("==", "eq", "equalto"), "eq"), (("!=", "ne"), "ne"), (("in",), "in")):
    environment.tests.update(dict.fromkeys(_names, lambda left, right, op=_op: _compare(left, op, right)))


def _strict(apply: Callable[..., Any]) -> Callable[..., Any]:
    """`map(attribute=...)` would hand a missing key on, and `length` would then count it."""

    @wraps(apply)
    def mapped(*args: Any, **kwargs: Any) -> Any:
        return map(_present, apply(*args, **kwargs))

    return mapped


def _strict_test(test: Any) -> Callable[..., Any]:
    """`selectattr` would find a missing key not to be none, or text, or a number."""
    return wraps(test)(lambda *args: test(*map(_present, args)))


environment.filters["map"] = _strict(environment.filters["map"])
for _name in environment.tests.keys() - {"defined", "undefined"}:
    environment.tests[_name] = _strict_test(environment.tests[_name])


def plain(value: Any) -> Any:
    """A value as JSON could hold it. Raises TypeError."""
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(_present(value), Mapping):
        return {as_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise TypeError(f"{value!r:.60} is not a JSON value")


# An expression or a template, rewritten to use the sandbox's look-ups and comparisons.


def _filter(name: str, value: nodes.Node, *args: nodes.Node) -> nodes.Filter:
    return nodes.Filter(value, name, list(args), [], None, None, lineno=1)


class _Rewrite(NodeTransformer):
    """Makes every look-up fail on a missing key, except the one that `is defined` asks about."""

    def _lenient(self, node: Any) -> Any:
        if not isinstance(node, (nodes.Getattr, nodes.Getitem)):
            return self.visit(node)
        node.node = self._lenient(node.node)
        if isinstance(node, nodes.Getitem):
            node.arg = self.visit(node.arg)
        return node

    def visit_Getattr(self, node: nodes.Expr) -> nodes.Node:
        return _filter("_present", self._lenient(node))

    visit_Getitem = visit_Getattr

    def visit_Test(self, node: nodes.Test | nodes.Filter) -> nodes.Node:
        kind, known = (
            ("test", environment.tests) if isinstance(node, nodes.Test) else ("filter", environment.filters)
        )
        if node.name not in known:
            raise ValueError(f'unknown {kind} "{node.name}". {suggest(node.name, known)}')
        if node.name not in ("defined", "undefined", "default", "d"):
            return self.generic_visit(node)
        subject, node.node = node.node, nodes.Const(None)
        self.generic_visit(node)
        node.node = self._lenient(subject)
        return node

    visit_Filter = visit_Test

    def visit_Pair(self, node: nodes.Pair) -> nodes.Node:
        node.key, node.value = _filter("_key", self.visit(node.key)), self.visit(node.value)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        target = node.node
        if not isinstance(target, nodes.Getattr):
            return self.generic_visit(node)
        node.node = nodes.Const(None)
        self.generic_visit(node)
        node.node = _filter("_method", self.visit(target.node), nodes.Const(target.attr))
        return node

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        left = self.visit(node.expr)
        whole: nodes.Expr | None = None
        for operand in node.ops:
            right = self.visit(operand.expr)
            test = _filter("_compare", left, nodes.Const(operand.op), right)
            whole, left = test if whole is None else nodes.And(whole, test), right
        return whole or node


@dataclass(frozen=True)
class Compiled:
    """`run` gives a list: an expression's one value, or the pieces of a text."""

    run: Callable[[Mapping[str, Any]], Any]
    names: frozenset[str]
    pieces: int


def compile_source(text: str, *, is_expression: bool) -> Compiled:
    """Raises ValueError with a sentence that says what is broken."""
    try:
        if is_expression:
            parser = Parser(environment, text, state="variable")
            pieces = [parser.parse_expression()]
            if not parser.stream.eos:
                raise TemplateSyntaxError(f'unexpected "{parser.stream.current.value}"', 1)
        else:
            pieces = [
                piece for output in environment.parse(text).find_all(nodes.Output) for piece in output.nodes
            ]
        whole = nodes.List([nodes.Const(p.data) if isinstance(p, nodes.TemplateData) else p for p in pieces])
        names = frozenset(name.name for name in whole.find_all(nodes.Name)) - environment.globals.keys()
        assign = nodes.Assign(nodes.Name("result", "store"), _Rewrite().visit(whole))
        tree = nodes.Template([assign])
        tree.set_lineno(1).set_environment(environment)
        template = environment.from_string(tree)
    except TemplateSyntaxError as error:
        raise ValueError(
            f"{error.message}. Compare with ==, join with and, or and not, and close each quote and bracket."
        ) from None
    except (RecursionError, SyntaxError, MemoryError):
        raise ValueError("it is nested too deeply. Simplify it.") from None
    return Compiled(TemplateExpression(template, False), names, len(pieces))
