"""Builds a case's `context` into the type that an agent declares for its context or dependencies."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import typing
from typing import Any

import pydantic  # Each of the frameworks has imported it.

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_MAX_DEPTH = 4
_SAMPLES = {
    "str": "test",
    "int": 1,
    "float": 1.0,
    "Decimal": 1,
    "bool": False,
    "list": [],
    "set": [],
    "Sequence": [],
    "dict": {},
    "Mapping": {},
    "date": "2025-01-15",
    "datetime": "2025-01-15T09:00:00Z",
    "UUID": "00000000-0000-4000-8000-000000000001",
}


class ContextError(Exception):
    """The context doesn't fit the declared type. The message says what to write."""


def build_context(declared: Any, context: Any) -> Any:
    """Return the context as an instance of the type, or as it is if none is declared. Raises ContextError."""
    if declared in (None, type(None), object, Any) or isinstance(declared, typing.TypeVar):
        return context
    return _build(declared, context, "context")


def sample_context(kind: Any, depth: int = 0) -> Any:
    """Make up a value of the type, as a case would write it. It is None where none can be made."""
    origin = typing.get_origin(kind) or kind
    options = typing.get_args(kind)
    if origin is typing.Literal:
        return options[0]
    if not isinstance(origin, type) or origin.__name__ == "UnionType":
        needs_value = options and type(None) not in options
        return sample_context(options[0], depth) if needs_value else None
    if issubclass(origin, enum.Enum):
        return next((member.value for member in origin), None)
    if origin.__name__ in _SAMPLES:
        return _SAMPLES[origin.__name__]
    fields = _required_fields(origin)
    if fields is None or depth > _MAX_DEPTH:
        return None
    return {name: sample_context(field, depth + 1) for name, field in fields.items()}


def _required_fields(kind: Any) -> dict[str, Any] | None:
    """Return the types of a record's required fields. None for any other class, such as a client."""
    hints = type_hints(kind)
    if issubclass(kind, pydantic.BaseModel):
        fields = kind.model_fields.items()
        return {field.alias or name: field.annotation for name, field in fields if field.is_required()}
    if hasattr(kind, "__dataclass_fields__"):
        parameters = inspect.signature(kind).parameters.values()
        return {each.name: hints.get(each.name) for each in parameters if each.default is each.empty}
    if hasattr(kind, "__required_keys__"):
        return {name: hint for name, hint in hints.items() if name in kind.__required_keys__}
    return None


def type_hints(function: Any) -> dict[str, Any]:
    """Return the annotations of a function or a class. If one can't be resolved, none is returned."""
    try:
        return typing.get_type_hints(function)
    except (NameError, TypeError):
        return {}


def _build(kind: Any, value: Any, path: str) -> Any:
    if value is None or kind is Any:
        return value
    name = getattr(kind, "__name__", str(kind))
    try:
        if not _needs_constructor(kind):
            return pydantic.TypeAdapter(kind).validate_python(value)
        if isinstance(value, dict):
            return kind(**_arguments(kind, value, path))
        return kind(value)
    except pydantic.PydanticUserError:
        return _build_optional(kind, value, path)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join([path, *map(str, first["loc"])])
        raise ContextError(f'"{place}" doesn\'t fit {name}: {first["msg"]}. Set it in the case') from None
    except ContextError:
        raise
    except Exception as error:
        raise ContextError(
            f'no {name} can be made from "{path}": {error}. Give it the arguments of {name}, or null'
        ) from None


def _build_optional(kind: Any, value: Any, path: str) -> Any:
    """Build `Client | None` as a Client. Any other type unknown to pydantic takes the value as it is."""
    options = typing.get_args(kind)
    if len(options) == 2 and type(None) in options:
        return _build(next(option for option in options if option is not type(None)), value, path)
    return value


def _needs_constructor(kind: Any) -> bool:
    """Whether pydantic can't be left to build it: an unknown class, or a dataclass, which may hold one."""
    if not isinstance(kind, type) or typing.get_origin(kind):
        return False
    if dataclasses.is_dataclass(kind):
        return True
    try:
        pydantic.TypeAdapter(kind)
    except pydantic.PydanticUserError:
        return True
    return False


def _arguments(kind: Any, given: dict[str, Any], path: str) -> dict[str, Any]:
    """Build a constructor's arguments. An object that is left out is made with none of its own."""
    parameters = inspect.signature(kind).parameters
    hints = type_hints(kind if dataclasses.is_dataclass(kind) else kind.__init__)
    named = [name for name, parameter in parameters.items() if parameter.kind not in _VARIADIC]
    unknown = [key for key in given if key not in parameters]
    if unknown and len(named) == len(parameters):
        raise ContextError(
            f'{kind.__name__} has no "{unknown[0]}". In "{path}", write its keys: {", ".join(named)}'
        )
    arguments = {key: _build(hints.get(key, Any), item, f"{path}.{key}") for key, item in given.items()}
    for name in named:
        if name in given or parameters[name].default is not inspect.Parameter.empty:
            continue
        if hints.get(name, Any) is Any or not _needs_constructor(hints[name]):
            raise ContextError(f'{kind.__name__} needs "{name}". In the case, add it to "{path}"')
        arguments[name] = _build(hints[name], {}, f"{path}.{name}")
    return arguments
