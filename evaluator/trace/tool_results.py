"""Reads a tool's result, and whether it failed, where all we have is the text that went to the model."""

from dataclasses import dataclass, replace
from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator._util.regex import lazy_regex, user_regex
from evaluator.trace.events import HeldBack, ToolCall
from evaluator.trace.messages import Message
from evaluator.trace.result_failures import find_trouble
from evaluator.trace.result_rules import ResultRules
from evaluator.trace.result_success import reads_as_success
from evaluator.trace.result_values import parse_result_value

# What LangChain puts before the result of a call that a reviewer has edited.
_EDIT_NOTICE = lazy_regex(
    r"[^\n{]{1,600} Executed instead: (\S+) with arguments (\{[^\n]*\})\.(?:\s+Tool response:\s*|\Z)"
)


@dataclass(frozen=True, slots=True)
class ParsedResult:
    """A result's value and error code. `declined`: the agent refused to run the tool.

    `may_have_worked`: it reads as a failure, but that may be what the tool was asked to read.
    """

    value: Any
    failed: bool = False
    code: str | None = None
    declined: bool = False
    may_have_worked: bool = False


def follow_edit(name: str, args: Any, message: Message) -> tuple[str, Any, Message]:
    """Return the tool, arguments and result of the call that ran, which a reviewer may have edited."""
    if notice := _EDIT_NOTICE.match(message.text):
        return notice[1], json_or_text(notice[2]), replace(message, text=message.text[notice.end() :])
    return name, args, message


def local_call_event(name: str, args: Any, message: Message, rules: ResultRules) -> ToolCall | HeldBack:
    """Return the event for a requested call that shows only by its result, in a run or in a log."""
    result = parse_tool_result(message.text, message.is_error, rules, args)
    if result.declined:
        return HeldBack(name=name, args=args, told=message.text)
    return ToolCall(
        name=name,
        args=args,
        via="local",
        ok=not result.failed,
        applied=not result.failed,
        result=result.value,
        error_code=result.code,
        may_have_worked=result.may_have_worked,
        matched_success=rules.plainly_matches_success(message.text),
    )


def reports_success(message: Message, rules: ResultRules, args: Any) -> bool:
    """Say whether a result plainly reports a success, unlike the stub that replaces an old one."""
    result = parse_tool_result(message.text, message.is_error, rules, args)
    if result.failed or result.declined:
        return False
    return rules.matches_success(message.text) or reads_as_success(result.value, rules, args)


def parse_tool_result(text: str, flagged: bool, rules: ResultRules, args: Any = None) -> ParsedResult:
    """Parse a result. `flagged` is the protocol's own error flag, and `args` are those of the call."""
    value = parse_result_value(text)
    if rules.declined_pattern and user_regex(rules.declined_pattern).search(text):
        return ParsedResult(value, declined=True)
    failed = flagged
    if rules.error_pattern and user_regex(rules.error_pattern).search(text):
        failed = True
    elif flagged or not rules.matches_success(text):
        trouble = find_trouble(value, rules, args)
        if trouble == "declined":
            return ParsedResult(value, declined=True)
        if trouble == "doubtful" and not flagged:
            return ParsedResult(value, failed=True, may_have_worked=True)
        failed = flagged or trouble is not None
    if not isinstance(value, dict):
        return ParsedResult(value, failed)
    if value.get("status") == "ok" and value.keys() == {"status", "content"}:
        return ParsedResult(value["content"], failed)
    if not failed:
        return ParsedResult(value)
    in_envelope = value.get("status") == "error" and ("error_code" in value or "content" in value)
    content = value.get("content", value) if in_envelope else value
    return ParsedResult(content, failed=True, code=_error_code(value))


def _error_code(value: dict[str, Any]) -> str | None:
    error = value.get("error")
    details = error if isinstance(error, dict) else value
    code = value.get("error_code") or details.get("code")
    return as_text(code) if code else None
