"""The field types of suite and case files, and the functions that parse them.

A parser reports a problem in one of two ways. A plain ValueError holds the words that follow the key's name,
as in `"times" must be ...`. `raise_errors` and `raise_problem` take whole sentences.
"""

import math
import re
import shlex
from collections.abc import Callable, Collection, Iterable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, PlainValidator, ValidationError, ValidationInfo, WrapValidator

from evaluator._util.json import brief
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, invalid, suggest
from evaluator.suite.expressions import template_errors, validate_expression
from evaluator.suite.matchers import as_key, as_list, as_number, is_operator, pattern_errors, validate_regex
from evaluator.suite.source import TypedNumber

T = TypeVar("T")

_MAX_WHOLE_NUMBER = 10**12
_BATCH_SIZE = 500

_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+) ?(ms|s|m|h)?")
_SECONDS_PER_UNIT = {"ms": 0.001, "s": 1, None: 1, "m": 60, "h": 3600}
_MAX_SECONDS = 86_400

_TEMPLATE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"(?:^|\s)(&&|\|\||[|;&<]|[0-9]?>[>&]?[0-9]?)(?:\s|$)|^\s*([A-Za-z_]\w*=)")
_HOLDS_NUL = "can't hold a NUL character. Remove it."


# Reporting problems.


def bad_value(wanted: str, value: Any) -> ValueError:
    """Return the error for a value that is not what the key takes, such as "a mapping"."""
    if value is None:
        return ValueError(f"has no value. Give it {wanted}, or remove it.")
    return ValueError(f"must be {wanted}, but is {brief(value, 60)}.")


def raise_errors(errors: Iterable[Diagnostic]) -> None:
    """Fail validation if there are errors. They go inside a ValueError, which pydantic collects."""
    if found := list(errors):
        raise ValueError(InvalidInput(found))


def raise_problem(message: str | None) -> None:
    """Fail validation if there is a message. It is reported on the line of the value."""
    if message:
        raise ValueError(invalid(message))


def unknown_tool_hint(tool: str, declared: Collection[str]) -> str:
    """Return the sentence that ends an error about a tool that the suite doesn't declare."""
    if declared:
        return suggest(tool, declared)
    return 'Declare it under "tools" in suite.yaml.'


# Parsers of one value.


def parse_text(value: Any) -> str:
    """Return a scalar as text. A number keeps the digits that were written."""
    if isinstance(value, dict):
        raise ValueError(f"must be text, but is {brief(value, 60)}. Put text that holds a colon in quotes.")
    if value is None or isinstance(value, list):
        raise bad_value("text", value)
    if isinstance(value, TypedNumber):
        return value.text
    if isinstance(value, bool):
        return as_key(value)
    return str(value)


def parse_name(value: Any) -> str:
    """Return a scalar as text that is not blank."""
    text = parse_text(value)
    if not text.strip():
        raise ValueError("is blank. Fill it in, or remove it.")
    return text


def parse_flag(value: Any) -> bool:
    """Accept only true or false."""
    if not isinstance(value, bool):
        raise bad_value("true or false", value)
    return value


def parse_mapping(value: Any) -> dict[str, Any]:
    """Accept only a mapping. It is not copied, so it keeps its lines."""
    if not isinstance(value, dict):
        raise bad_value("a mapping", value)
    return value


def parse_duration(value: Any) -> float:
    """Return the seconds of a number, or of text such as `500ms`."""
    seconds = None
    if isinstance(value, str):
        if match := _DURATION.fullmatch(value):
            seconds = float(match[1]) * _SECONDS_PER_UNIT[match[2]]
    elif (number := as_number(value)) is not None:
        seconds = float(number)
    if seconds is None or not 0 <= seconds <= _MAX_SECONDS:
        raise bad_value("a duration of up to a day: seconds, or 500ms, 30s, 2m", value)
    return seconds


def parse_pattern(value: Any) -> Any:
    """Accept any value whose operators, such as `$regex`, are used correctly."""
    raise_errors(pattern_errors(value))
    return value


def parse_command(value: Any) -> tuple[str, ...]:
    """Return the arguments of a command that is written as a line or as a list."""
    if isinstance(value, list):
        words = [parse_text(word) for word in value]
        # `[python agent.py]` is a line in brackets, but `[/my tools/run]` is one program.
        if len(words) == 1 and " " in words[0] and "/" not in words[0].split()[0]:
            words = split_command(words[0])
    else:
        words = split_command(parse_text(value))
    if not words or not words[0]:
        raise ValueError("is blank. Name the program to run.")
    if any("\0" in word for word in words):
        raise ValueError(_HOLDS_NUL)
    return tuple(words)


def split_command(line: str) -> list[str]:
    """Split a line into arguments as a shell does, but never inside `{{ }}`.

    No shell runs the command, so syntax that needs one raises ValueError.
    """
    if "\0" in line:
        raise ValueError(_HOLDS_NUL)
    end = line.rfind("}}") + 2  # Past it, each "{{" would search to the end in vain.
    templates = iter(_TEMPLATE.findall(line[:end]))
    masked = _TEMPLATE.sub("\0", line[:end]) + line[end:]
    try:
        words = shlex.split(masked)
    except ValueError:
        raise ValueError(
            "has a quote that is never closed. Close it, or write a list of arguments."
        ) from None
    if found := _SHELL_SYNTAX.search(_QUOTED.sub("x", masked)):
        raise ValueError(
            f'runs without a shell, so "{found[0].strip()}" would be taken literally. '
            "Write sh -c '...' or call a script."
        )
    return [re.sub("\0", lambda _: next(templates), word) for word in words]


def _parse_regex(value: Any) -> str:
    raise_problem(validate_regex(value))
    return parse_name(value)


def _parse_tool_name(value: Any, info: ValidationInfo) -> str:
    tool = parse_name(value)
    declared = getattr(info.context, "tools", None)
    if declared is not None and tool not in declared:
        raise_problem(f"the suite declares no tool {brief(tool, 80)}. {unknown_tool_hint(tool, declared)}")
    return tool


def _parse_text_pattern(value: Any) -> Any:
    if isinstance(value, dict) and any(key.startswith("$") for key in value):
        return parse_pattern(value)
    return parse_name(value)


def _parse_list(value: Any, validate: Callable[[Any], tuple[Any, ...]]) -> tuple[Any, ...]:
    """Validate a list, or a lone item as a list of one.

    A long list is read in batches, and only up to the first batch with errors, which bounds their number.
    """
    if value is None:
        raise bad_value("a list", value)
    items = value if isinstance(value, tuple) else as_list(value)
    if len(items) <= _BATCH_SIZE:
        return validate(items)
    parsed: list[Any] = []
    for start in range(0, len(items), _BATCH_SIZE):
        end = start + _BATCH_SIZE
        try:
            parsed += validate(items[start:end])
        except ValidationError:
            return validate(items[:end])  # Fails again, with each item's true index.
    return tuple(parsed)


# Validators, for use in `Annotated[...]`.


def parsed_by(parse: Callable[..., Any], input_type: Any) -> PlainValidator:
    """Return a validator that calls `parse`. `input_type` tells editors what may be written."""
    return PlainValidator(parse, json_schema_input_type=input_type)


def whole_number(
    minimum: int, maximum: int = _MAX_WHOLE_NUMBER, *, unlimited: str | None = None
) -> PlainValidator:
    """Return a validator for a whole number in a range. The word in `unlimited` is read as None."""
    wanted = f"a whole number from {minimum}"
    if maximum < _MAX_WHOLE_NUMBER:
        wanted += f" to {maximum}"
    if unlimited:
        wanted += f' or "{unlimited}"'

    def parse(value: Any) -> int | None:
        if unlimited and value == unlimited:
            return None
        number = as_number(value)
        if number is None or number != int(number) or not minimum <= number <= maximum:
            raise bad_value(wanted, value)
        return int(number)

    return parsed_by(parse, int | str if unlimited else int)


def decimal_number(maximum: float = math.inf) -> PlainValidator:
    """Return a validator for any number from 0 to `maximum`."""
    wanted = "a number from 0"
    if maximum < math.inf:
        wanted += f" to {maximum:g}"

    def parse(value: Any) -> float:
        number = as_number(value)
        if number is None or not 0 <= float(number) <= maximum:
            raise bad_value(wanted, value)
        return float(number)

    return parsed_by(parse, float)


def one_of(*words: str) -> PlainValidator:
    """Return a validator for one of the given words."""

    def parse(value: Any) -> str:
        word = parse_text(value)
        if word not in words:
            raise ValueError(f"can't be {brief(value, 60)}. {suggest(word, words)}")
        return word

    return parsed_by(parse, Literal[words])


def expression_using(variables: Collection[str]) -> PlainValidator:
    """Return a validator for an expression that may use these variables."""

    def parse(value: Any) -> str:
        expression = parse_name(value)
        raise_problem(validate_expression(expression, variables))
        return expression

    return parsed_by(parse, str | bool)


def template_using(variables: Collection[str]) -> AfterValidator:
    """Return a validator for a value whose `{{ }}` templates, at any depth, may use these variables."""

    def check(value: Any) -> Any:
        raise_errors(template_errors(value, variables, UNKNOWN_SOURCE))
        return value

    return AfterValidator(check)


def number_pattern(parse_number: Callable[..., Any]) -> PlainValidator:
    """Return a validator for a number that `parse_number` accepts, or for operators over such numbers."""

    def parse(value: Any) -> Any:
        if isinstance(value, list):
            return parse_number(value)  # It raises: only an operator takes a list.
        return parse_operand(value)

    def parse_operand(value: Any) -> Any:
        if isinstance(value, list):
            return [parse_operand(item) for item in value]
        if not is_operator(parse_pattern(value)):
            return parse_number(value)
        if unfit := sorted(value.keys() & {"$absent", "$contains", "$unordered"}):
            raise ValueError(f"is a number, so {unfit[0]} can't apply. Use $lte, $gte, $any_of or $not.")
        return {key: operand if key == "$regex" else parse_operand(operand) for key, operand in value.items()}

    return parsed_by(parse, float | str | dict)


# Field types.

Text = Annotated[str, parsed_by(parse_text, str | float | bool)]
Name = Annotated[str, parsed_by(parse_name, str | float | bool)]
Flag = Annotated[bool, parsed_by(parse_flag, bool)]
Count = Annotated[int, whole_number(0)]
Status = Annotated[int, whole_number(200, 599)]
Duration = Annotated[float, parsed_by(parse_duration, float | str)]
Regex = Annotated[str, parsed_by(_parse_regex, str)]
CommandLine = Annotated[tuple[str, ...], parsed_by(parse_command, str | list[str | float])]
Mapping = Annotated[dict[str, Any], parsed_by(parse_mapping, dict)]
ToolName = Annotated[str, parsed_by(_parse_tool_name, str)]
TextPattern = Annotated[Any, parsed_by(_parse_text_pattern, str | float | bool | dict)]
MappingPattern = Annotated[Mapping, AfterValidator(parse_pattern)]
CountPattern = Annotated[Any, number_pattern(whole_number(0).func)]
Many = Annotated[tuple[T, ...], WrapValidator(_parse_list)]
