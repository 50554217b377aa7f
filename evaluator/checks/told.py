"""Checks that what the model was told agrees with what the mock tools answered."""

from typing import Any

from evaluator._util.json import as_text, brief, json_or_text
from evaluator.checks.context import CheckContext, Outcomes, describe_outcome, finding
from evaluator.suite.model import Case
from evaluator.trace import ModelRequest, ToolCall
from evaluator.trace.messages import Message

# Neither these words nor these keys around an error's message tell the model that something failed.
_NEUTRAL_WORDS = {"", "null", "none", "undefined", "ok", "success", "done", "true"}
_SUCCESS_FLAGS = {"ok", "success", "done"}
_WRAPPER_KEYS = {
    "content",
    "data",
    "message",
    "output",
    "response",
    "result",
    "results",
    "status",
    "text",
    "value",
}


def check_hidden_errors(context: CheckContext) -> Outcomes:
    """Report each failed call that reached the model looking like a result."""
    failed_calls: dict[str, ToolCall] = {}
    for event in context.trace.events:
        if isinstance(event, ToolCall) and event.call_id and event.via != "local":
            if event.ok:
                failed_calls.pop(event.call_id, None)
            else:
                failed_calls[event.call_id] = event
        elif isinstance(event, ModelRequest) and failed_calls:
            yield from _check_tool_messages(context.case, event, failed_calls)


def _check_tool_messages(case: Case, request: ModelRequest, failed_calls: dict[str, ToolCall]) -> Outcomes:
    """Check how the request reports these failed calls, and take out of the mapping those that it does."""
    for message in request.new_messages:
        if message.role != "tool":
            continue
        call = failed_calls.pop(message.call_id, None)
        if call and _hides_failure(message, call):
            yield finding(
                "hidden_tool_error",
                f"{call.name} {describe_outcome(call)}, but the model was told only {brief(message.text)}, "
                "with no error flag and no code",
                case.source,
                expected=call.error_code,
                observed=message.text,
                event=request.n,
            )


def _hides_failure(message: Message, call: ToolCall) -> bool:
    if message.is_error or (call.error_code and call.error_code in message.text):
        return False
    error_text = as_text(call.result).strip()
    return message.text.strip() == error_text or _adds_nothing(json_or_text(message.text), error_text)


def _adds_nothing(value: Any, error_text: str) -> bool:
    """Say whether the value holds only the error's text, neutral words and the usual keys around them."""
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if not (key in _SUCCESS_FLAGS and item is True)}
        return value.keys() <= _WRAPPER_KEYS and _adds_nothing(list(value.values()), error_text)
    if isinstance(value, list):
        return all(_adds_nothing(item, error_text) for item in value)
    text = as_text(value).strip()
    return text == error_text or text.casefold().rstrip(".") in _NEUTRAL_WORDS
