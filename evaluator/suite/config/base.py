"""What every mapping of keys shares: it knows its lines, and explains what is wrong with it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from evaluator._util.json import brief
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, nearest, suggest
from evaluator.suite.source import source_of

_ORIGIN = "\0origin"
_NO_ORIGIN: tuple[Source, dict[str, Source]] = (UNKNOWN_SOURCE, {})


@dataclass
class ValidationContext:
    """What validators share while one document is read. `tools` is None if it couldn't be read."""

    errors: list[Diagnostic] = field(default_factory=list)
    tools: Collection[str] | None = None
    unknown_tools_in_script: bool = False


class ConfigModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    label: ClassVar[str]
    shorthand: ClassVar[str | None] = None
    """The key that a bare value stands for: `cancelOrder` for `{name: cancelOrder}`."""

    origin: SkipJsonSchema[Any] = Field(default=_NO_ORIGIN, alias=_ORIGIN, exclude=True, repr=False)

    def at(self, key: str = "") -> Source:
        """Where a key was written; without one, where the mapping starts."""
        source: Source = self.origin[1].get(key, self.origin[0])
        return source

    def has(self, key: str) -> bool:
        return key in self.__pydantic_fields_set__

    def conflicts(self) -> Iterator[tuple[str, str]]:
        """(key, message) for each combination of keys that can't work."""
        return iter(())

    @model_validator(mode="before")
    @classmethod
    def _take_known_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, cls):
            return data
        if not isinstance(data, dict):
            if data is not None and (cls.shorthand is None or isinstance(data, list)):
                keys = ", ".join(islice(field_names(cls), 3))
                raise ValueError(
                    f"must be a mapping with keys such as {keys}, but is {brief(data, 60)}. "
                    "Put a key before it, or check the indentation."
                )
            return {_ORIGIN: _NO_ORIGIN} | ({} if data is None else {str(cls.shorthand): data})
        valid = field_names(cls)
        known = {**data}
        if not known.keys() <= valid.keys():
            known = {key: value for key, value in data.items() if key in valid}
            reading: ValidationContext = info.context  # type: ignore[assignment]
            for key in islice((key for key in data if key not in valid), 50):
                message = _unknown_key(cls, key, data[key] is None, key in (reading.tools or ()))
                reading.errors.append(Diagnostic(source_of(data, key), message))
        known[_ORIGIN] = (getattr(data, "source", UNKNOWN_SOURCE), getattr(data, "sources", {}))
        return known

    @model_validator(mode="after")
    def _refuse_conflicts(self, info: ValidationInfo) -> Self:
        if found := [*self.conflicts()]:
            # A conflict without a key says that one is missing, and that may be the unknown one.
            misspelt = not self.origin[1].keys() <= field_names(type(self)).keys()
            if conflicts := [Diagnostic(self.at(key), text) for key, text in found if key or not misspelt]:
                raise ValueError(InvalidInput(conflicts))
        return self


@cache
def field_names(model: type[ConfigModel]) -> dict[str, str]:
    """Map each key, as it is written in YAML, to the name of its field."""
    return {info.alias or name: name for name, info in model.model_fields.items() if name != "origin"}


@lru_cache(maxsize=1024)
def _unknown_key(model: type[ConfigModel], key: str, has_no_value: bool, is_tool: bool) -> str:
    valid = field_names(model)
    homes = [other.label for other in ConfigModel.__subclasses__() if key in field_names(other)]
    advice = suggest(key, valid)
    if is_tool and "args" in valid:
        advice = f'Write "name: {key}", and its arguments under "args".'
    elif key == "confirms" and "turns" in valid:
        advice = 'It belongs in a turn. In place of "input", write "turns: [{user: ..., confirms: TOOL}]".'
    elif homes and not ((close := nearest(key, valid)) and abs(len(close) - len(key)) < 2):
        advice = f"It belongs in {' or '.join(homes[:2])}: check the indentation."
    elif not nearest(key, valid) and (" " in key or has_no_value):
        advice = "If it is part of a text that holds a comma or a colon, put the text in quotes."
    return f"unknown key {brief(key, 60)} in {model.label}. {advice}"


K = TypeVar("K", bound=ConfigModel)


def read_config(model: type[K], data: Any, source: Source, reading: ValidationContext) -> K | None:
    """The validated keys, or None. Whatever is wrong is added to `reading.slips`."""
    first = len(reading.errors)
    try:
        keys = model.model_validate(data, context=reading)
    except ValidationError as error:
        keys = None
        for detail in error.errors(include_url=False):
            reading.errors += _explain(detail, model.label, data, source)
    except UnicodeEncodeError as error:  # pydantic can't pass on a refusal that quotes a lone surrogate.
        keys, escape = None, ascii(error.object[error.start])[1:-1]
        reading.errors.append(
            Diagnostic(source, f"a value holds {escape}, which is half of a character. Remove it.")
        )
    reading.errors[first:] = [
        s if s.source.file else Diagnostic(source, s.message) for s in reading.errors[first:]
    ]
    return keys if len(reading.errors) == first else None


def _explain(detail: Any, subject: str, data: Any, source: Source) -> list[Diagnostic]:
    """A validation error as a sentence, on the line of the value that it is about."""
    parent = subject
    for step in detail["loc"]:
        if isinstance(step, str) and step != "[key]":
            parent, subject = subject, f'"{step}"'
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and isinstance(step, int)):
            source, data = source_of(data, step, source), data[step]
    if detail["type"] == "missing":
        known = detail["input"]
        if not known.get(_ORIGIN, _NO_ORIGIN)[1].keys() <= known.keys():
            return []  # An unknown key stands in its place, and has been reported.
        return [Diagnostic(source, f"{parent} needs the key {subject}. Add it.")]
    if detail["type"] != "value_error":
        if detail["input"] is None:
            return [Diagnostic(source, f"{subject} has no value. Indent its keys under it, or remove it.")]
        found = brief(detail["input"], 60)
        return [Diagnostic(source, f"{subject} must be a mapping, but is {found}. Write it as NAME: value.")]
    reason = detail["ctx"]["error"].args[0]
    if isinstance(reason, InvalidInput):
        return [
            diagnostic if diagnostic.source.file else Diagnostic(source, diagnostic.message)
            for diagnostic in reason.errors
        ]
    return [Diagnostic(source, f"{subject} {reason}")]
