"""Reads a condition's syntax tree: which part is always true or always false, and which flags it tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from jinja2 import nodes

from evaluator._util.json import brief
from evaluator.errors import nearest
from evaluator.suite.matchers import equal
from evaluator.suite.sandbox import parse_condition

# These give a generator, which counts as true even if it yields nothing.
_LAZY_FILTERS = ("select", "reject", "selectattr", "rejectattr", "map", "unique")
# '{{ args.id }}' or 'args.id', but not the name of a file such as 'state.json'.
_VARIABLE_IN_TEXT = re.compile(
    r"\{\{\s*(?:args|state|last_tool)[.\[]|^(?:args|state)\.(?!(?:json|ya?ml|txt|py|[jt]s|db|md|gov)$)\w"
)
_COMPARE_EACH = "To allow several values, write x in ['A', 'B']"


@dataclass(frozen=True)
class Flag:
    """A place in the state that a condition takes for true or false. In `path`, `*` is any key.

    `is_compared` says that it is compared with true or false, and not just tested.
    """

    path: tuple[str, ...]
    is_compared: bool


@cache
def find_flaw(condition: str, arguments: tuple[str, ...]) -> str | None:
    """Return what is wrong with a valid condition and how to fix it, in words that follow its key, or None.

    `arguments` are those that the tool declares, if the condition is a tool's.
    """
    tree = parse_condition(condition)
    if isinstance(tree, nodes.Const) and isinstance(tree.value, str):
        return "is one quoted text, so it is never worked out. Remove the inner quotes"
    if _is_constant(tree):
        return "reads no variable, so it comes out the same every time. Test a value, or remove it"
    flaws = (
        _quoted_variables(tree),
        _constant_operands(tree),
        _contradictions(tree),
        _lazy_operands(tree, is_result=True),
        _misspelt_arguments(tree, arguments),
    )
    return next((flaw for found in flaws for flaw in found), None)


def find_misspelt_argument(expression: str, arguments: tuple[str, ...]) -> str | None:
    """Return which optional argument a valid expression misspells and how to fix it, or None."""
    return next(_misspelt_arguments(parse_condition(expression), arguments), None)


def find_flags(condition: str) -> Iterator[Flag]:
    """Yield the flags of the state that a valid condition tests."""
    for part in _tested_parts(parse_condition(condition)):
        subject = part
        match part:
            case nodes.Compare(ops=[nodes.Operand(op="eq" | "ne", expr=nodes.Const(value=bool()))]):
                subject = part.expr
            case nodes.Test(name="true" | "false"):
                subject = part.node
        if path := _state_path(subject):
            yield Flag(path, is_compared=subject is not part)


def find_optional_paths(condition: str) -> Iterator[tuple[str, ...]]:
    """Yield the places in the state that a valid condition reads in a way that lets them be missing."""
    for node in _walk(parse_condition(condition)):
        match node:
            case nodes.Test(name="defined" | "undefined"):
                path = _state_path(node.node)
            case nodes.Filter(name="default" | "d") | nodes.Call():
                path = _state_path(node)
            case _:
                continue
        if path:
            yield path


def _state_path(node: nodes.Node | None) -> tuple[str, ...] | None:
    """Return the keys by which an expression such as `state.users[args.id].get('a')` reads the state."""
    key: nodes.Node
    match node:
        case nodes.Name(name="state"):
            return ()
        case nodes.Filter(name="default" | "d"):
            return _state_path(node.node)
        case nodes.Getattr(node=parent):
            key = nodes.Const(node.attr)
        case nodes.Getitem(node=parent):
            key = node.arg
        case nodes.Call(node=nodes.Getattr(node=parent, attr="get"), args=[_, *_]):
            key = node.args[0]
        case _:
            return None
    path = _state_path(parent)
    if path is None:
        return None
    return (*path, str(key.value) if isinstance(key, nodes.Const) else "*")


def _walk(tree: nodes.Node) -> Iterator[nodes.Node]:
    yield tree
    yield from tree.find_all(nodes.Node)


def _is_constant(tree: nodes.Node) -> bool:
    return not any(isinstance(node, nodes.Name) and node.name != "null" for node in _walk(tree))


def _quoted_variables(tree: nodes.Node) -> Iterator[str]:
    for node in tree.find_all(nodes.Const):
        if isinstance(node.value, str) and _VARIABLE_IN_TEXT.search(node.value):
            yield (
                f"holds {brief(node.value, 60)} as plain text, in which nothing is filled in. "
                "Remove the quotes, and any braces"
            )


def _tested_parts(tree: nodes.Node) -> Iterator[nodes.Node]:
    """Yield the parts that count only as true or false. In `(a or 'x') == b`, `or` gives a default."""
    yield tree
    if isinstance(tree, (nodes.And, nodes.Or, nodes.Not)):
        for child in tree.iter_child_nodes():
            yield from _tested_parts(child)


def _constant_operands(tree: nodes.Node) -> Iterator[str]:
    for part in _tested_parts(tree):
        if isinstance(part, (nodes.List, nodes.Tuple, nodes.Dict)) and part.items:
            yield 'has a list where a test belongs, which is always true. Join tests with "and" or "or"'
        elif _is_constant(part):
            value = brief(part.value, 60) if isinstance(part, nodes.Const) else "a constant"
            yield f"has {value} where a test belongs, so that part never changes. {_COMPARE_EACH}"
    for node in _walk(tree):
        if isinstance(node, (nodes.And, nodes.Or)) and _is_constant(node.left):
            yield f'joins plain values with "and" or "or", which gives just one of them. {_COMPARE_EACH}'


def _contradictions(tree: nodes.Node) -> Iterator[str]:
    for part in _tested_parts(tree):
        if isinstance(part, nodes.Compare) and part.expr == part.ops[0].expr:
            yield "compares a value with itself, so that part never changes. Change one side"
        elif isinstance(part, nodes.Or) and _tests_two_values(part, "ne"):
            yield "is always true where it says x != 'A' or x != 'B'. Write x not in ['A', 'B']"
        elif isinstance(part, nodes.And) and _tests_two_values(part, "eq"):
            yield f"is always false where it says x == 'A' and x == 'B'. {_COMPARE_EACH}"


def _tests_two_values(chain: nodes.And | nodes.Or, operator: str) -> bool:
    """Tell whether a chain of `and`, or of `or`, compares one thing with two different constants."""
    tests = []
    for test in _chain_operands(chain, type(chain)):
        if isinstance(test, nodes.Compare) and len(test.ops) == 1:
            (operand,) = test.ops
            if operand.op == operator and isinstance(operand.expr, nodes.Const):
                tests.append((test.expr, operand.expr.value))
    return any(
        subject == other_subject and not equal(value, other_value)
        for (subject, value), (other_subject, other_value) in combinations(tests, 2)
    )


def _chain_operands(tree: nodes.Node, kind: type[nodes.Node]) -> Iterator[nodes.Node]:
    if not isinstance(tree, kind):
        yield tree
        return
    for child in tree.iter_child_nodes():
        yield from _chain_operands(child, kind)


def _lazy_operands(tree: nodes.Node, *, is_result: bool) -> Iterator[str]:
    """Find a generator that is tested for truth. One that is the result is turned into a list first."""
    if isinstance(tree, nodes.Filter) and tree.name in _LAZY_FILTERS and not is_result:
        yield f'tests the result of "{tree.name}", which is true even when it is empty. Add "| list" after it'
    elif isinstance(tree, (nodes.And, nodes.Or)):
        yield from _lazy_operands(tree.left, is_result=False)
        yield from _lazy_operands(tree.right, is_result=is_result)
    elif isinstance(tree, nodes.Not):
        yield from _lazy_operands(tree.node, is_result=False)


def _misspelt_arguments(tree: nodes.Node, arguments: tuple[str, ...]) -> Iterator[str]:
    """Find a misspelt argument that may be missing. Anywhere else, a missing one makes the case an error."""
    for node in _walk(tree):
        name = _optional_argument(node)
        if name and name not in arguments and (similar := nearest(name, arguments)):
            yield f'reads "{name}", which is no parameter of the tool. Write "{similar}", or declare it'


def _optional_argument(node: nodes.Node) -> str | None:
    """Return the NAME of `args.NAME is defined`, `args.NAME | default(...)` or `args.get('NAME')`."""
    match node:
        case (
            nodes.Test(
                name="defined" | "undefined", node=nodes.Getattr(node=nodes.Name(name="args"), attr=name)
            )
            | nodes.Filter(name="default" | "d", node=nodes.Getattr(node=nodes.Name(name="args"), attr=name))
        ):
            return name
        case nodes.Call(
            node=nodes.Getattr(node=nodes.Name(name="args"), attr="get"), args=[nodes.Const(value=key), *_]
        ):
            return str(key)
    return None
