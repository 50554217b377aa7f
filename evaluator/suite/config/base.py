"""The base of all configuration models, and the error messages that they share."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from evaluator._util.json import brief
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, nearest, suggest
from evaluator.suite.source import find_source

# The key under which a mapping's origin passes through validation. Users don't write a NUL.
_ORIGIN_KEY = "\0origin"
_MAX_UNKNOWN_KEYS = 50

Model = TypeVar("Model", bound="ConfigModel")


class _Origin(NamedTuple):
    """Where a mapping starts, and where each of its keys was written, unknown keys too."""

    source: Source
    key_sources: dict[str, Source]


_NO_ORIGIN = _Origin(UNKNOWN_SOURCE, {})


@dataclass
class ValidationContext:
    """What validators share while one document is read.

    `tools` holds the names of the suite's tools, or None if they couldn't be read.
    """

    errors: list[Diagnostic] = field(default_factory=list)
    tools: Collection[str] | None = None
    unknown_tools_in_script: bool = False


class ConfigModel(BaseModel):
    """A validated mapping from a suite or case file, which knows the line of each key."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    label: ClassVar[str]
    """What messages call this mapping, such as "a rule"."""
    shorthand: ClassVar[str | None] = None
    """The key that a bare value stands for: `cancelOrder` for `{name: cancelOrder}`."""
    synonyms: ClassVar[dict[str, str]] = {}
    """Words that users write for one of its keys, and that key. They are errors, with a better hint."""

    origin: SkipJsonSchema[Any] = Field(default=_NO_ORIGIN, alias=_ORIGIN_KEY, exclude=True, repr=False)

    def at(self, key: str = "") -> Source:
        """Return where a key was written, or else where the mapping starts."""
        origin: _Origin = self.origin
        return origin.key_sources.get(key, origin.source)

    def has(self, key: str) -> bool:
        """Return whether the key was written, even if with its default value."""
        return key in self.model_fields_set

    def conflicts(self) -> Iterator[tuple[str, str]]:
        """Yield (key, message) for each combination of keys that can't work.

        The key is empty if the problem is that one is missing.
        """
        return iter(())

    @classmethod
    def takes_extra(cls, key: str, value: Any) -> bool:
        """Return whether a key that is no field is accepted, in a mapping whose keys the user chooses."""
        return False

    @model_validator(mode="before")
    @classmethod
    def _prepare_input(cls, data: Any, info: ValidationInfo) -> Any:
        """Expand a shorthand, report and drop unknown keys, and add the origin."""
        if isinstance(data, cls):
            return data
        if not isinstance(data, dict):
            return cls._expand_shorthand(data)
        valid = field_names(cls)
        known = {key: value for key, value in data.items() if key in valid or cls.takes_extra(key, value)}
        if len(known) < len(data):
            context: ValidationContext = info.context  # type: ignore[assignment]
            unknown = (key for key in data if key not in known)
            for key in islice(unknown, _MAX_UNKNOWN_KEYS):
                message = _unknown_key_message(cls, key, data[key] is None, key in (context.tools or ()))
                context.errors.append(Diagnostic(find_source(data, key), message))
        known[_ORIGIN_KEY] = _Origin(getattr(data, "source", UNKNOWN_SOURCE), getattr(data, "sources", {}))
        return known

    @classmethod
    def _expand_shorthand(cls, value: Any) -> dict[str, Any]:
        if value is None:
            return {_ORIGIN_KEY: _NO_ORIGIN}
        if cls.shorthand is None or isinstance(value, list):
            keys = ", ".join(islice(field_names(cls), 3))
            raise ValueError(
                f"must be a mapping with keys such as {keys}, but is {brief(value, 60)}. "
                "Put a key before it, or check the indentation."
            )
        return {_ORIGIN_KEY: _NO_ORIGIN, cls.shorthand: value}

    @model_validator(mode="after")
    def _check_conflicts(self) -> Self:
        errors = []
        for key, message in self.conflicts():
            # A key that seems to be missing may be the unknown one, which has been reported.
            if key or self.origin.key_sources.keys() <= field_names(type(self)).keys():
                errors.append(Diagnostic(self.at(key), message))
        if errors:
            raise ValueError(InvalidInput(errors))
        return self


def read_config(model: type[Model], data: Any, source: Source, context: ValidationContext) -> Model | None:
    """Validate data as a model. If anything is wrong, add it to `context.errors` and return None.

    `source` is given to each error that has no line of its own.
    """
    errors_before = len(context.errors)
    config = None
    try:
        config = model.model_validate(data, context=context)
    except ValidationError as error:
        for detail in error.errors(include_url=False):
            context.errors += _explain(detail, model.label, data, source)
    except UnicodeEncodeError as error:  # pydantic can't pass on an error that quotes a lone surrogate.
        escape = ascii(error.object[error.start])[1:-1]
        message = f"a value holds {escape}, which is half of a character. Remove it."
        context.errors.append(Diagnostic(source, message))
    if len(context.errors) == errors_before:
        return config
    context.errors[errors_before:] = _with_default_source(context.errors[errors_before:], source)
    return None


@cache
def field_names(model: type[ConfigModel]) -> dict[str, str]:
    """Map each key, as it is written in YAML, to the name of its field."""
    return {info.alias or name: name for name, info in model.model_fields.items() if name != "origin"}


def _explain(detail: Any, label: str, data: Any, source: Source) -> list[Diagnostic]:
    """Turn one of pydantic's errors into sentences, on the line of the value that it is about."""
    parent = subject = label
    for step in detail["loc"]:
        if isinstance(step, str) and step != "[key]":
            parent = subject
            subject = f'"{step}"'
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and isinstance(step, int)):
            source = find_source(data, step, source)
            data = data[step]

    value = detail["input"]
    if detail["type"] == "value_error":
        reason = detail["ctx"]["error"].args[0]
        if isinstance(reason, InvalidInput):
            return _with_default_source(reason.errors, source)
        message = f"{subject} {reason}"
    elif detail["type"] == "missing":
        if not value.get(_ORIGIN_KEY, _NO_ORIGIN).key_sources.keys() <= value.keys():
            return []  # An unknown key stands in its place, and has been reported.
        message = f"{parent} needs the key {subject}. Add it."
    elif value is None:
        message = f"{subject} has no value. Indent its keys under it, or remove it."
    else:
        # Our own validators read every other type, so pydantic only ever asks for a mapping.
        message = f"{subject} must be a mapping, but is {brief(value, 60)}. Write it as NAME: value."
    return [Diagnostic(source, message)]


def _with_default_source(errors: list[Diagnostic], source: Source) -> list[Diagnostic]:
    return [error if error.source.file else Diagnostic(source, error.message) for error in errors]


@lru_cache(maxsize=1024)
def _unknown_key_message(model: type[ConfigModel], key: str, has_no_value: bool, is_tool: bool) -> str:
    """Report an unknown key, with a guess at what was meant. Cached, since many cases may repeat it."""
    valid = field_names(model)
    similar = nearest(key, valid)
    is_typo = similar is not None and abs(len(similar) - len(key)) < 2
    belongs_in = [other.label for other in ConfigModel.__subclasses__() if key in field_names(other)]
    if is_tool and "args" in valid:
        hint = f'Write "name: {key}", and its arguments under "args".'
    elif key in model.synonyms:
        hint = f'Did you mean "{model.synonyms[key]}"?'
    elif key == "confirms" and "turns" in valid:
        hint = 'It belongs in a turn. In place of "input", write "turns: [{user: ..., confirms: TOOL}]".'
    elif "expected" in belongs_in and "expected" in valid and not is_typo:
        hint = f'Put it under "expected", as in "expected: {{{key}: ...}}".'
    elif belongs_in and not is_typo:
        hint = f"It belongs in {' or '.join(belongs_in[:2])}: check the indentation."
    elif similar is None and (" " in key or has_no_value):
        hint = "If it is part of a text that holds a comma or a colon, put the text in quotes."
    elif similar is None and "output" in valid:
        hint = (
            'If it is a field of a JSON reply, put it under "output", or under "output_matches" to '
            f"match only some fields. Otherwise: {suggest(key, valid)}"
        )
    else:
        hint = suggest(key, valid)
    return f"unknown key {brief(key, 60)} in {model.label}. {hint}"
