"""hidden_tool_error: a failure that reaches the model looking like a result."""

from typing import Any

from evaluator.checks.evidence import CheckContext, Outcomes, finding, outcome_of
from evaluator.conversation import Message
from evaluator.jsontext import as_text, brief, json_or_text
from evaluator.trace import ModelRequest, ToolCall

# Neither these words nor these keys around the message tell the model that something failed.
_SAYS_NOTHING = {"", "null", "none", "undefined", "ok", "success", "done", "true"}
_SUCCESS_FLAGS = {"ok", "success", "done"}
_WRAPPERS = {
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
    failures: dict[str, ToolCall] = {}
    for event in context.trace.events:
        if isinstance(event, ToolCall) and event.call_id and event.via != "local":
            if event.ok:
                failures.pop(event.call_id, None)
            else:
                failures[event.call_id] = event
        elif isinstance(event, ModelRequest) and failures:
            for told in event.new_messages:
                if told.role == "tool" and (call := failures.pop(told.call_id, None)) and _hides(told, call):
                    yield finding(
                        "hidden_tool_error",
                        f"{call.name} {outcome_of(call)}, but the model was told only {brief(told.text)}, "
                        "with no error flag and no code",
                        context.case.source,
                        expected=call.error_code,
                        observed=told.text,
                        event=event.n,
                    )


def _hides(told: Message, call: ToolCall) -> bool:
    if told.is_error or (call.error_code and call.error_code in told.text):
        return False
    message = as_text(call.result).strip()
    return told.text.strip() == message or _adds_nothing(json_or_text(told.text), message)


def _adds_nothing(value: Any, message: str) -> bool:
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if not (key in _SUCCESS_FLAGS and item is True)}
        return value.keys() <= _WRAPPERS and _adds_nothing(list(value.values()), message)
    if isinstance(value, list):
        return all(_adds_nothing(item, message) for item in value)
    text = as_text(value).strip()
    return text == message or text.casefold().rstrip(".") in _SAYS_NOTHING
