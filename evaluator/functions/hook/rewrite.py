"""Swaps the bodies of the targets in a file's syntax tree. Signatures, docstrings and decorators stay."""

from __future__ import annotations

import ast
import keyword
import re
from types import CodeType
from typing import Any

from . import client
from .bypasses import CALLS_MODULE
from .definitions import definitions, own_nodes, return_type

_REAL_BODY = "_agent_eval_body"
# The statement that takes the body's place, by (is async, is a generator).
_STATEMENTS = {
    (False, False): "return {call}.run()",
    (False, True): "return (yield from {call}.iterate())",
    (True, False): "return await {call}.run_async()",
    (True, True): "async for _agent_eval_item in {call}.iterate_async(): yield _agent_eval_item",
}


def compile_swapped(
    source: bytes, path: str, targets: list[dict[str, Any]], is_script: bool = False
) -> CodeType:
    """Compile a file with its targets swapped. Stops the case if one of them isn't there."""
    tree = ast.parse(source, path)
    by_name = {target["name"]: target for target in targets}
    missing = dict(by_name)
    for name, function, parent in list(definitions(tree)):
        if name in by_name:
            _swap(function, by_name[name], isinstance(parent, ast.ClassDef))
            missing.pop(name, None)
    for name, target in missing.items():
        client.stop_case(f'{path} has no function {name} any more. Fix "function" in {target["tool"]}')
    if is_script:
        _unset_module_names(tree)
    return compile(tree, path, "exec", dont_inherit=True)


def _swap(function: ast.FunctionDef | ast.AsyncFunctionDef, target: dict[str, Any], in_class: bool) -> None:
    """Replace a function's body with a `Call`. An observed one keeps its real body, as an inner function."""
    description = _describe(function, target["tool"], in_class)
    parameters = ", ".join(description["names"])
    body = _REAL_BODY if target["observe"] else None
    call = (
        f"__import__({CALLS_MODULE!r}, None, None, ['Call'])"
        f".Call({description!r}, [{parameters}], {_closures_source(description)}, {body})"
    )
    is_async = isinstance(function, ast.AsyncFunctionDef)
    is_generator = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in own_nodes(function.body))
    docstring = function.body[:1] if ast.get_docstring(function, clean=False) is not None else []
    statements = [_parse(_STATEMENTS[is_async, is_generator].format(call=call), function)]
    if body:
        keywords = "async def" if is_async else "def"
        real: Any = _parse(f"{keywords} {body}({parameters}): pass", function)
        real.body = function.body
        statements.insert(0, real)
    function.body = [*docstring, *statements]


def _describe(function: ast.FunctionDef | ast.AsyncFunctionDef, tool: str, in_class: bool) -> dict[str, Any]:
    """Return what a `Call` needs to know of a function, as data that can be written into its source."""
    signature = function.args
    positional = [*signature.posonlyargs, *signature.args]
    parameters = [
        each for each in (*positional, signature.vararg, *signature.kwonlyargs, signature.kwarg) if each
    ]
    names = [each.arg for each in parameters]
    annotations = {each.arg: ast.unparse(each.annotation) for each in parameters if each.annotation}
    if returns := return_type(function):
        annotations["return"] = ast.unparse(returns)
    is_static = any(ast.unparse(each).endswith("staticmethod") for each in function.decorator_list)
    is_method = in_class and not is_static and bool(positional)
    return {
        "tool": tool,
        "names": names,
        "annotations": annotations,
        "has_receiver": is_method or names[:1] in (["self"], ["cls"]),
        "keywords": signature.kwarg.arg if signature.kwarg else None,
    }


def _closures_source(description: dict[str, Any]) -> str:
    """Return the source of a dict with a closure for each name in the annotations.

    An annotation may name a class that is local to the function around this one.
    """
    words = set(re.findall(r"[^\W\d]\w*", " ".join(description["annotations"].values())))
    names = filter(_is_name, sorted(words - set(description["names"])))
    entries = [f"{name!r}: lambda: {name}" for name in names]
    return "{" + ", ".join(entries) + "}"


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def _parse(statement: str, place: ast.stmt) -> ast.stmt:
    """Parse a statement. Tracebacks show it at the first line of `place`."""
    parsed = ast.parse(statement).body[0]
    for node in ast.walk(parsed):
        if hasattr(node, "lineno"):
            vars(node).update(lineno=place.lineno, end_lineno=place.lineno, col_offset=0, end_col_offset=0)
    return parsed


def _unset_module_names(tree: ast.Module) -> None:
    """Make a script look as if Python had run it directly. multiprocessing finds it again by that."""
    place = 0 if ast.get_docstring(tree, clean=False) is None else 1
    while getattr(tree.body[place], "module", None) == "__future__":
        place += 1
    tree.body.insert(place, _parse("__spec__ = __package__ = None", tree.body[place]))
