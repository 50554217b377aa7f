"""Turns a function's arguments and results into JSON."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import math
import numbers
import re
import typing
from collections.abc import Mapping, Set
from typing import Any

from .envelopes import packed_arguments
from .return_types import Scope

_MAX_DEPTH = 40
# What a framework passes by a parameter's annotation, and the model never sees.
_INJECTED = re.compile(
    r"\b(?:Injected\w*|RunnableConfig|RunContext(?:Wrapper)?|(?:Tool|Callback|Invocation)Context|ToolRuntime"
    r"|(?:Async)?CallbackManager\w*|Callbacks|Depends)\b"
)
_CONTEXT_CLASS = re.compile(r"\w*(?:Context|ContextWrapper|Runtime|CallbackManager|Store|Agent|Depends)")
_FRAMEWORKS = {
    *("agents", "agno", "crewai", "fastapi", "fastmcp", "google", "langchain", "langchain_core", "langgraph"),
    *("livekit", "llama_index", "mcp", "pydantic_ai", "semantic_kernel", "strands", "workflows"),
}


def arguments_by_name(function: dict[str, Any], values: list[Any], scope: Scope) -> dict[str, Any]:
    """Return a call's `args`, with its defaults, and without what the framework or the agent injects."""
    if (packed := packed_arguments(function, values)) is not None:
        return {name: to_json(value) for name, value in packed.items()}
    given = dict(zip(function["names"], values))  # noqa: B905 (Python 3.9)
    if function["has_receiver"]:
        del given[function["names"][0]]
    if function["keywords"]:
        given.update(given.pop(function["keywords"]))
    args = {}
    for name, value in given.items():
        if "FieldInfo" in _class_names(value):  # The default in `limit: int = Field(10)`.
            value = value.get_default(call_default_factory=True)
        annotation = function["annotations"].get(name, "")
        if not (name == "tool_context" or _is_injected(annotation, scope) or _is_not_data(value)):
            args[name] = to_json(value)
    return args


def _class_names(value: Any) -> set[str]:
    return {kind.__name__ for kind in type(value).__mro__}


def _is_injected(annotation: str, scope: Scope) -> bool:
    without_descriptions = re.sub(r"(?<=.)'[^']*'", "", annotation)
    if _INJECTED.search(without_descriptions):
        return True
    # An alias, such as `State = Annotated[dict, InjectedState]`.
    kind = scope.evaluate(annotation)
    for marker in getattr(kind, "__metadata__", ()):
        marker_class = marker if isinstance(marker, type) else type(marker)
        if any(_INJECTED.fullmatch(base.__name__) for base in marker_class.__mro__):
            return True
    return any(_is_context_class(each) for each in (kind, *_optional_types(kind)))


def _optional_types(kind: Any) -> tuple[Any, ...]:
    arguments = typing.get_args(kind)
    return arguments if type(None) in arguments else ()


def _is_context_class(kind: Any) -> bool:
    return isinstance(kind, type) and any(
        base.__module__.partition(".")[0] in _FRAMEWORKS and _CONTEXT_CLASS.fullmatch(base.__name__)
        for base in getattr(kind, "__mro__", ())
    )


def _is_not_data(value: Any) -> bool:
    """Whether a value is no data: a framework's context, or an object such as a database connection."""
    if _is_context_class(type(value)):
        return True
    has_text = any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])
    return not has_text and _plain(value) is NotImplemented


def to_json(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """Return a value as JSON data. What has no such form becomes its text."""
    if id(value) in parents or len(parents) > _MAX_DEPTH:
        return "..."
    plain = _plain(value)
    inside = (*parents, id(value))
    if isinstance(plain, dict):
        return {str(to_json(key)): to_json(item, inside) for key, item in plain.items()}
    if isinstance(plain, list):
        return [to_json(item, inside) for item in plain]
    if plain is NotImplemented:
        # The default text holds an address, which differs from run to run.
        return re.sub(r" at 0x[0-9a-f]+", "", str(value))
    return plain


def _plain(value: Any) -> Any:
    """Return a value's outermost level as a JSON type, or NotImplemented if it has none."""
    if isinstance(value, enum.Enum):
        return _plain(value.value)
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, numbers.Number):
        return _number(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="replace")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value, key=str)
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, (list, tuple)):
        return list(value)
    return _fields(value)


def _number(value: Any) -> Any:
    """Return a float or a decimal as a number, so that rules can compare it."""
    if isinstance(value, numbers.Integral):
        return int(value)
    try:
        return float(value) if math.isfinite(value) else str(value)
    except (TypeError, ValueError):
        return str(value)


def _fields(value: Any) -> Any:
    """Return the fields of a model or a dataclass, by the names that the tool's schema has."""
    if isinstance(value, type):
        return NotImplemented
    if hasattr(type(value), "model_dump"):
        return _plain(value.model_dump(by_alias=True, warnings=False))
    if "BaseModel" in _class_names(value) and hasattr(value, "dict"):
        return value.dict(by_alias=True)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if attributes := getattr(type(value), "__attrs_attrs__", None):
        return {attribute.name: getattr(value, attribute.name) for attribute in attributes}
    return NotImplemented
