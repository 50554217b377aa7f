"""An expression or a template, rewritten to use the sandbox's look-ups and comparisons."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from jinja2.environment import TemplateExpression
from jinja2.parser import Parser
from jinja2.visitor import NodeTransformer

from evaluator.suite.sandbox import environment
from evaluator.suite.source import suggest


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
