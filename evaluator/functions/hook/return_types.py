"""Evaluates a function's annotations, and builds the types that they name from JSON."""

from __future__ import annotations

import ast
import dataclasses
import datetime
import enum
import functools
import sys
import types
import typing
from collections import abc
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
_SEQUENCES = (list, abc.Sequence, abc.Iterable, abc.Collection)
_MAPPINGS = (dict, abc.Mapping)
_JSON_TYPES = (str, int, float, bool, list, dict)
# Classes that are built from their text, by module.
_FROM_TEXT = ("decimal", "uuid", "pathlib")


class Scope:
    """The names that annotations can use: those of closures, of a method's class, and of the module."""

    def __init__(
        self, module: dict[str, Any], closures: dict[str, Callable[[], Any]], receiver: Any = None
    ) -> None:
        self._module = module
        self._closures = closures
        self._owner = receiver if isinstance(receiver, type) else type(receiver)

    def __getitem__(self, name: str) -> Any:
        if name == "__union__":
            return typing.Union
        with suppress(KeyError, NameError):
            return self._closures[name]()
        if isinstance(inner_class := getattr(self._owner, name, None), type):
            return inner_class
        raise KeyError(name)

    def evaluate(self, annotation: Any) -> Any:
        """Return the type that an annotation names, or Any if it can't be known, as under TYPE_CHECKING."""
        for _ in range(3):  # The source of a quoted annotation evaluates to text.
            annotation = getattr(annotation, "__forward_arg__", annotation)
            if not isinstance(annotation, str):
                return annotation
            try:
                annotation = eval(_compile(annotation), self._module, typing.cast(Any, self))
            except Exception:
                break
        return Any


class _UnionRewriter(ast.NodeTransformer):
    """Rewrites `A | B`, which Python 3.9 can't evaluate."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        options = ast.Tuple([node.left, node.right], ast.Load())
        return ast.Subscript(ast.Name("__union__", ast.Load()), options, ast.Load())


@functools.cache
def _compile(annotation: str) -> types.CodeType:
    tree = _UnionRewriter().visit(ast.parse(annotation or "None", mode="eval"))
    code: types.CodeType = compile(ast.fix_missing_locations(tree), "<annotation>", "eval")
    return code


def item_type(kind: Any) -> Any:
    """Return the type that a generator with this return type yields."""
    return next(iter(typing.get_args(kind)), Any)


def from_json(value: Any, annotation: Any, scope: Scope) -> Any:
    """Build the annotated type from JSON data. Raises TypeError, ValueError or ArithmeticError."""
    kind = scope.evaluate(annotation)
    origin = typing.get_origin(kind)
    arguments = typing.get_args(kind)
    if value is None:
        return None
    if origin is typing.Annotated:
        return from_json(value, arguments[0], scope)
    if origin in _UNIONS:
        return _from_union(value, [scope.evaluate(option) for option in arguments], scope)
    if isinstance(value, list) and (origin or kind) in (*_SEQUENCES, tuple, set, frozenset):
        return _from_list(value, origin or kind, arguments, scope)
    if isinstance(value, dict) and origin in _MAPPINGS and arguments:
        return {key: from_json(item, arguments[1], scope) for key, item in value.items()}
    return _instance(value, origin or kind, scope) if isinstance(origin or kind, type) else value


def _from_union(value: Any, options: list[Any], scope: Scope) -> Any:
    """Build the first option that fits. Text or a number that is an option itself stays as it is."""
    if type(value) in options and not isinstance(value, (dict, list)):
        return value
    failure = None
    for option in options:
        is_other_json = option in _JSON_TYPES and not isinstance(value, option)
        if option is not type(None) and not is_other_json:
            try:
                return from_json(value, option, scope)
            except (TypeError, ValueError, ArithmeticError) as error:
                failure = failure or error
    if failure:
        raise failure
    return value


def _from_list(value: list[Any], container: Any, arguments: tuple[Any, ...], scope: Scope) -> Any:
    kinds = [arguments[0] if arguments else Any] * len(value)
    if container is tuple and len(arguments) == len(value) and ... not in arguments:
        kinds = list(arguments)
    items = [from_json(item, kinds[place], scope) for place, item in enumerate(value)]
    return items if container in _SEQUENCES else container(items)


def _instance(value: Any, kind: Any, scope: Scope) -> Any:
    if hasattr(kind, "model_validate"):
        return kind.model_validate(value)
    if hasattr(kind, "parse_obj"):
        return kind.parse_obj(value)
    if dataclasses.is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return _from_fields(value, kind, scope)
    if issubclass(kind, enum.Enum):
        return kind(value)
    if kind in (datetime.date, datetime.datetime, datetime.time):
        return kind.fromisoformat(str(value).replace("Z", "+00:00"))
    if kind.__module__.partition(".")[0] in _FROM_TEXT:
        return kind(str(value))
    return value


def _from_fields(value: Any, kind: Any, scope: Scope) -> Any:
    if not isinstance(value, dict):
        raise TypeError(f"{kind.__name__} takes a mapping of its fields, not {value!r}")
    module = sys.modules.get(kind.__module__)
    own_scope = Scope(vars(module), {}, kind) if module else scope
    annotations: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        annotations.update(getattr(base, "__annotations__", {}))
    fields = {name: from_json(item, annotations.get(name, Any), own_scope) for name, item in value.items()}
    return kind(**fields)
