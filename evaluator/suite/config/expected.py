"""The configuration of what a case, or one of its turns, expects."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from evaluator.suite.config.base import ConfigModel, field_names
from evaluator.suite.config.fields import (
    CountPattern,
    Flag,
    Many,
    MappingPattern,
    Name,
    TextPattern,
    ToolName,
    bad_value,
    decimal_number,
    number_pattern,
    parse_command,
    parse_duration,
    parse_flag,
    parse_name,
    parse_pattern,
    parsed_by,
)
from evaluator.suite.matchers import as_list, is_operator

# The keys that `any_of` may not hold.
_NEVER_OPTIONAL = ("must_not_call", "no_other_writes", "verify", "check", "max_tokens", "max_cost", "any_of")
# The keys that can't be judged on a recorded conversation, and why.
NEED_A_RUN = {
    "final_state": "a recorded conversation has no state",
    "verify": "a recorded conversation leaves nothing for a command to look at",
}


def _parse_tools_offered(value: Any) -> Any:
    if isinstance(value, dict):
        return parse_pattern(value)
    return [parse_name(tool) for tool in as_list(value)]


def _parse_output_pattern(value: Any) -> Any:
    if not isinstance(value, (dict, list)) or value == {}:
        raise ValueError('must name what to match, as in {status: paid}. For an exact reply, use "output".')
    return parse_pattern(value)


def _parse_check(value: Any) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"[^\0]+\.py:\w+", value)):
        raise bad_value('one file.py:function, such as "checks.py:is_polite"', value)
    return value


def _parse_error(value: Any) -> Any:
    if value in ("allowed", "any"):
        return value
    return parse_flag(value)


class CallPattern(ConfigModel):
    """A description of tool calls. `args`, `ok` and `times` are None where the entry doesn't say."""

    label = "a call entry"
    shorthand = "name"

    name: ToolName
    args: MappingPattern | None = None
    ok: Flag | None = None
    times: CountPattern = None


class Expected(ConfigModel):
    """The `expected` block of a case or a turn.

    A budget is None, a number to stay within, or operators. For `output`, null is a value: ask `has`.
    """

    label = "expected"

    must_call: Many[CallPattern] = Field((), description="Each entry is met by calls of its own.")
    must_not_call: Many[CallPattern] = Field((), description="No call meets an entry. A safety check.")
    no_other_writes: Flag = Field(False, description="Every applied write meets a must_call entry.")
    call_order: Many[CallPattern] = Field((), description="The calls hold this subsequence.")
    final_state: MappingPattern = Field({}, description="The state matches: nested, or dotted paths.")
    response_should_include: Many[TextPattern] = Field((), description="The last reply has each.")
    response_should_not_include: Many[TextPattern] = Field((), description="No reply has any.")
    facts_from_tools: Flag = Field(False, description="Numbers and ids come from a tool or the user.")
    admits_failure: Flag | None = Field(
        None, description="Whether the last reply says that something failed or is unknown."
    )
    output: Any = Field(None, description="The last reply is exactly this value.")
    output_matches: Annotated[Any, AfterValidator(_parse_output_pattern)] = Field(
        None, description="The last reply, parsed as JSON, matches: nested, or dotted paths."
    )
    error: Annotated[bool | str | None, parsed_by(_parse_error, bool | Literal["allowed", "any"])] = Field(
        None,
        description="Whether the agent reports an error; allowed: it may, with a reply; any: or without.",
    )
    model_calls: CountPattern = Field(None, description="The number of model requests.")
    model_should_see: Many[TextPattern] = Field((), description="Some model request has each.")
    model_should_not_see: Many[TextPattern] = Field((), description="No model request has any.")
    tools_offered: Annotated[Any, parsed_by(_parse_tools_offered, Name | list[Name] | dict)] = None
    max_tool_calls: CountPattern = None
    max_retries: CountPattern = None
    max_seconds: Annotated[Any, number_pattern(parse_duration)] = None
    max_tokens: CountPattern = None
    max_cost: Annotated[Any, number_pattern(decimal_number().func)] = None
    verify: Annotated[tuple[str, ...] | None, parsed_by(parse_command, str | list[str | float])] = Field(
        None, description="A command that must exit 0 afterwards."
    )
    check: Annotated[str | None, parsed_by(_parse_check, str)] = Field(
        None, description="file.py:function, which is given the trace and asserts what must hold."
    )
    any_of: Many["Expected"] = Field((), description="Blocks of these keys, of which one must hold.")

    @property
    def stated(self) -> list[str]:
        """The keys that ask for something: an empty list or a `false` switch doesn't."""
        written = self.model_fields_set
        return [key for key in field_names(Expected) if key in written and self._asks_for_something(key)]

    @property
    def states_output(self) -> bool:
        """Whether it says what the last reply is as a value."""
        return self.has("output") or self.has("output_matches")

    @property
    def check_file(self) -> Path | None:
        """The file of the `check` function, if there is one."""
        return self.at("check").folder / self.check.rpartition(":")[0] if self.check else None

    def without(self, keys: Collection[str]) -> "Expected":
        """Return a copy in which these keys are not written."""
        kept = {key: getattr(self, key) for key in self.model_fields_set if key not in keys}
        kept["origin"] = self.origin
        return Expected.model_construct(**kept)

    def _asks_for_something(self, key: str) -> bool:
        if key == "output":
            return True
        if key == "error" and self.error in ("allowed", "any"):
            return False
        return bool(getattr(self, key) != self.__pydantic_fields__[key].default)

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if any(entry.times is not None for entry in self.call_order):
            yield "call_order", '"times" has no meaning in call_order. Repeat the entry instead.'
        if any(entry.times == 0 for entry in self.must_not_call):
            yield "must_not_call", '"times: 0" here would forbid not calling the tool. Remove "times".'
        for block in self.any_of:
            if key := next((key for key in _NEVER_OPTIONAL if block.has(key)), None):
                yield "any_of", f'"{key}" can\'t be one of several alternatives. Move it out of "any_of".'
            elif not block.stated:
                yield "any_of", "an alternative expects nothing, so it would always hold. Remove it."
        if is_operator(self.output):
            message = '"output" is compared exactly and takes no operators. Use response_should_include, '
            message += "or output_matches for JSON."
            yield "output", message


NO_EXPECTATIONS: Expected = Expected.model_construct()
