"""The field types of suite and case files. A message here follows the key's name: `"times" must be ...`."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, PlainValidator, ValidationError, ValidationInfo, WrapValidator

from evaluator._util.json import brief
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, suggest
from evaluator.suite.expressions import template_errors, validate_expression
from evaluator.suite.matchers import as_key, as_number, is_operator, listed, pattern_errors, validate_regex
from evaluator.suite.source import TypedNumber

# A command line to its arguments. No shell ever sees it.


_TEMPLATE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
_SHELL_ONLY = re.compile(r"(?:^|\s)(&&|\|\||[|;&<]|[0-9]?>[>&]?[0-9]?)(?:\s|$)|^\s*([A-Za-z_]\w*=)")


def split_command(line: str) -> list[str]:
    """Splits as a shell does, but never inside `{{ }}`. Raises ValueError."""
    if "\0" in line:
        raise ValueError("can't hold a NUL character. Remove it.")
    end = line.rfind("}}") + 2  # Past it, each "{{" would search to the end in vain.
    templates = iter(_TEMPLATE.findall(line[:end]))
    masked = _TEMPLATE.sub("\0", line[:end]) + line[end:]
    try:
        words = shlex.split(masked)
    except ValueError:
        raise ValueError(
            "has a quote that is never closed. Close it, or write a list of arguments."
        ) from None
    if found := _SHELL_ONLY.search(_QUOTED.sub("x", masked)):
        raise ValueError(
            f'runs without a shell, so "{found[0].strip()}" would be taken literally. '
            "Write sh -c '...' or call a script."
        )
    return [re.sub("\0", lambda _: next(templates), word) for word in words]


# The kinds of value that keys take. A message here follows the key's name: `"times" must be ...`.


T = TypeVar("T")
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+) ?(ms|s|m|h)?")
_BATCH = 500
_SECONDS = {"ms": 0.001, "s": 1, None: 1, "m": 60, "h": 3600}


def wrong(wanted: str, value: Any) -> ValueError:
    if value is None:
        return ValueError(f"has no value. Give it {wanted}, or remove it.")
    return ValueError(f"must be {wanted}, but is {brief(value, 60)}.")


def refuse(errors: Iterable[Diagnostic]) -> None:
    """For slips that carry their own sentence, and maybe their own line."""
    if found := list(errors):
        raise ValueError(InvalidInput(found))


def refuse_fault(fault: str | None) -> None:
    refuse([Diagnostic(UNKNOWN_SOURCE, fault)] if fault else [])


def kind(read: Callable[..., Any], schema: Any) -> PlainValidator:
    """`schema` is a Python type that describes the input to editors."""
    return PlainValidator(read, json_schema_input_type=schema)


def text(value: Any) -> str:
    if isinstance(value, dict):
        raise ValueError(f"must be text, but is {brief(value, 60)}. Put text that holds a colon in quotes.")
    if value is None or isinstance(value, list):
        raise wrong("text", value)
    if isinstance(value, TypedNumber):
        return value.text
    return as_key(value) if isinstance(value, bool) else str(value)


def name(value: Any) -> str:
    written = value if type(value) is str else text(value)
    if not written.strip():
        raise ValueError("is blank. Fill it in, or remove it.")
    return written


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise wrong("true or false", value)
    return value


def whole(least: int, most: int = 10**12, also: str | None = None) -> PlainValidator:
    """A whole number; the word `also` stands for no limit, and reads as None."""

    def read(value: Any) -> int | None:
        if also and value == also:
            return None
        number = as_number(value)
        if number is None or number != int(number) or not least <= number <= most:
            span = f"from {least}" + (f" to {most}" if most < 10**12 else "")
            raise wrong(f"a whole number {span}" + (f' or "{also}"' if also else ""), value)
        return int(number)

    return kind(read, int | str if also else int)


def decimal(most: float = float("inf")) -> PlainValidator:
    def read(value: Any) -> float:
        number = as_number(value)
        if number is None or not 0 <= float(number) <= most:
            raise wrong("a number from 0" + (f" to {most:g}" if most < float("inf") else ""), value)
        return float(number)

    return kind(read, float)


def duration(value: Any) -> float:
    match = _DURATION.fullmatch(value) if isinstance(value, str) else None
    number = None if isinstance(value, str) else as_number(value)
    seconds = float(match[1]) * _SECONDS[match[2]] if match else -1 if number is None else float(number)
    if not 0 <= seconds <= 86_400:
        raise wrong("a duration of up to a day: seconds, or 500ms, 30s, 2m", value)
    return seconds


def choice(*words: str) -> PlainValidator:
    def read(value: Any) -> str:
        if text(value) not in words:
            raise ValueError(f"can't be {brief(value, 60)}. {suggest(text(value), words)}")
        return text(value)

    return kind(read, Literal[words])


def _regex(value: Any) -> str:
    refuse_fault(validate_regex(value))
    return name(value)


def command(value: Any) -> tuple[str, ...]:
    words = [text(word) for word in value] if isinstance(value, list) else split_command(text(value))
    if isinstance(value, list) and len(words) == 1 and " " in words[0] and "/" not in words[0].split()[0]:
        words = split_command(words[0])
    if not words or not words[0]:
        raise ValueError("is blank. Name the program to run.")
    if any("\0" in word for word in words):
        raise ValueError("can't hold a NUL character. Remove it.")
    return tuple(words)


def mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise wrong("a mapping", value)
    return value


def declared_tool(value: Any, info: ValidationInfo) -> str:
    tool, tools = name(value), getattr(info.context, "tools", None)
    if tools is not None and tool not in tools:
        advice = suggest(tool, tools) if tools else 'Declare it under "tools" in suite.yaml.'
        refuse_fault(f"the suite declares no tool {brief(tool, 80)}. {advice}")
    return tool


def expression(*names: str) -> PlainValidator:
    def read(value: Any) -> str:
        refuse_fault(validate_expression(name(value), names))
        return name(value)

    return kind(read, str | bool)


def template(names: Collection[str]) -> AfterValidator:
    def check(value: Any) -> Any:
        refuse(template_errors(value, names, UNKNOWN_SOURCE))
        return value

    return AfterValidator(check)


def pattern(value: Any) -> Any:
    refuse(pattern_errors(value))
    return value


def _text_pattern(value: Any) -> Any:
    has_operators = isinstance(value, dict) and any(key.startswith("$") for key in value)
    return pattern(value) if has_operators else name(value)


def count_pattern(read: Callable[[Any], Any]) -> PlainValidator:
    """A number that `read` accepts, or operators over such numbers."""

    def walk(value: Any) -> Any:
        if isinstance(value, list):
            return [walk(item) for item in value]
        if not is_operator(pattern(value)):
            return read(value)
        if unfit := sorted(value.keys() & {"$absent", "$contains", "$unordered"}):
            raise ValueError(f"is a number, so {unfit[0]} can't apply. Use $lte, $gte, $any_of or $not.")
        return {key: operand if key == "$regex" else walk(operand) for key, operand in value.items()}

    return kind(lambda value: read(value) if isinstance(value, list) else walk(value), float | str | dict)


def _items(value: Any, validate: Callable[[Any], tuple[Any, ...]]) -> tuple[Any, ...]:
    """A long list is read in batches, and only up to the first that has mistakes in it."""
    if value is None:
        raise wrong("a list", value)
    items = value if isinstance(value, tuple) else listed(value)
    if len(items) <= _BATCH:
        return validate(items)
    read: list[Any] = []
    for end in range(_BATCH, len(items) + _BATCH, _BATCH):
        try:
            read += validate(items[end - _BATCH : end])
        except ValidationError:
            return validate(items[:end])  # Fails again, with each item's true index.
    return tuple(read)


Text = Annotated[str, kind(text, str | float | bool)]
Name = Annotated[str, kind(name, str | float | bool)]
Flag = Annotated[bool, kind(flag, bool)]
Count = Annotated[int, whole(0)]
Status = Annotated[int, whole(200, 599)]
Duration = Annotated[float, kind(duration, float | str)]
Regex = Annotated[str, kind(_regex, str)]
CommandLine = Annotated[tuple[str, ...], kind(command, str | list[str | float])]
Mapping = Annotated[dict[str, Any], kind(mapping, dict)]
ToolName = Annotated[str, kind(declared_tool, str)]
Pattern = Annotated[Any, AfterValidator(pattern)]
TextPattern = Annotated[Any, kind(_text_pattern, str | float | bool | dict)]
CountPattern = Annotated[Any, count_pattern(whole(0).func)]
Many = Annotated[tuple[T, ...], WrapValidator(_items)]
