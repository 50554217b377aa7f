"""Names the functions in a syntax tree as a tool's `function` does, and reads their return types."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DATA_TYPE = re.compile(r"(?:typing\.)?(?:dict|list)\b[^|]*", re.IGNORECASE)


def definitions(
    scope: ast.AST, prefix: str = ""
) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef, ast.AST]]:
    """Yield (dotted name, function, parent node) for each function, inner ones first."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield from definitions(node, f"{prefix}{node.name}.")
        elif not isinstance(node, ast.expr):
            yield from definitions(node, prefix)
        if isinstance(node, FUNCTIONS):
            yield prefix + node.name, node, scope


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield the nodes of a function's body, without the insides of the functions in it."""
    for node in nodes:
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.Lambda)):
            yield from own_nodes(ast.iter_child_nodes(node))


def return_type(function: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.expr | None:
    """Return the annotated return type, unless the body plainly returns another. Its callers expect that."""
    if function.returns is None:
        return None
    declared = ast.unparse(function.returns).strip("'")
    nodes = list(own_nodes(function.body))
    kinds = {_kind(node.value, nodes) for node in nodes if isinstance(node, ast.Return) and node.value}
    returns_data_for_text = declared == "str" and "data" in kinds
    returns_text_for_data = _DATA_TYPE.fullmatch(declared) and kinds == {"text"}
    return None if returns_data_for_text or returns_text_for_data else function.returns


def _kind(value: ast.AST, body: list[ast.AST]) -> str:
    """Say whether an expression is plainly "text" or "data". A variable is, if all its values agree."""
    if isinstance(value, ast.Name):
        stores = [node for node in body if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        assigned = {node.targets[0]: node.value for node in body if isinstance(node, ast.Assign)}
        kinds = {_kind(assigned.get(store, store), []) for store in stores if store.id == value.id}
        return kinds.pop() if len(kinds) == 1 else ""
    if isinstance(value, (ast.Dict, ast.DictComp, ast.List, ast.ListComp)):
        return "data"
    is_dumped = isinstance(value, ast.Call) and ast.unparse(value.func) == "json.dumps"
    is_literal = isinstance(value, ast.Constant) and isinstance(value.value, str)
    return "text" if is_dumped or is_literal or isinstance(value, ast.JoinedStr) else ""
