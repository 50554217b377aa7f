"""Swaps the bodies of the targets in a file's syntax tree. Signatures, docstrings and decorators stay."""

from __future__ import annotations

import ast
import keyword
import re
from types import CodeType
from typing import Any

from . import client
from .definitions import definitions, own_nodes, return_type
from .guards import CALLS_MODULE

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
    signature = function.args
    parameters = [*signature.posonlyargs, *signature.args, signature.vararg]
    named = [each for each in (*parameters, *signature.kwonlyargs, signature.kwarg) if each]
    names = [each.arg for each in named]
    annotations = {each.arg: ast.unparse(each.annotation) for each in named if each.annotation}
    if returns := return_type(function):
        annotations["return"] = ast.unparse(returns)
    is_static = any(ast.unparse(each).endswith("staticmethod") for each in function.decorator_list)
    has_receiver = (in_class and not is_static and any(parameters[:-1])) or names[:1] in (["self"], ["cls"])
    description = {
        "tool": target["tool"],
        "names": names,
        "annotations": annotations,
        "has_receiver": has_receiver,
        "keywords": signature.kwarg.arg if signature.kwarg else None,
    }
    # Closures, since an annotation may name a class that is local to the function around this one.
    words = set(re.findall(r"[^\W\d]\w*", " ".join(annotations.values()))) - set(names)
    scope = ", ".join(f"{word!r}: lambda: {word}" for word in sorted(words) if _is_name(word))
    body = _REAL_BODY if target["observe"] else None
    call = (
        f"__import__({CALLS_MODULE!r}, None, None, ['Call'])"
        f".Call({description!r}, [{', '.join(names)}], {{{scope}}}, {body})"
    )
    is_async = isinstance(function, ast.AsyncFunctionDef)
    is_generator = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in own_nodes(function.body))
    docstring = function.body[:1] if ast.get_docstring(function, clean=False) is not None else []
    statements = [_parse(_STATEMENTS[is_async, is_generator].format(call=call), function)]
    if body:
        real: Any = _parse(f"{'async ' * is_async}def {body}({', '.join(names)}): pass", function)
        real.body = function.body
        statements.insert(0, real)
    function.body = [*docstring, *statements]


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
