"""Reads the Vercel AI SDK's model messages, its UI messages, and the steps of a result."""

from typing import Any

from evaluator._util.json import as_text
from evaluator.importers.formats import openai_chat
from evaluator.importers.formats.answers import AnswerWriter
from evaluator.importers.formats.common import (
    Json,
    MessageLog,
    as_parts,
    has_error_flag,
    read_call,
    read_text,
    refuse_unread_calls,
    unknown_content,
)
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import Message, ToolOffer

# The SDK's text for a call that the user refused. A call with this result counts as held back.
_DENIED = "Tool execution denied."
_OUTPUT_TYPES = ("text", "json", "content", "error-text", "error-json")
_IGNORED_TYPES = ("tool-approval-request", "tool-approval-response", "source", "reasoning-file")
_IGNORED_PREFIXES = ("source-", "data-")
# States of a UI message's call that has no result yet. The last two are from version 4.
_OPEN_STATES = (
    "input-streaming",
    "input-available",
    "approval-requested",
    "approval-responded",
    "partial-call",
    "call",
)


def matches(messages: list[Json], _request: Json) -> bool:
    """Say whether the conversation is in this format."""
    for message in messages:
        if message.get("toolInvocations") or any("type" in part for part in objects_in(message.get("parts"))):
            return True
        if any("toolCallId" in part for part in objects_in(message.get("content"))):
            return True
    return False


def read(messages: list[Json], request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the messages to the log, and return the tools that were offered."""
    log.add_system_prompt(request.get("system") or request.get("instructions"))
    for message in messages:
        role = message.get("role")
        parts = _parts(message)
        if role == "system":
            log.add_system_prompt(parts)
        elif role == "user":
            refuse_unread_calls(message)
            log.add(Message("user", read_text([part for part in parts if not _is_ignored(part)], role)))
        elif role in ("assistant", "tool") and parts and not message.keys() & {"tool_calls", "tool_call_id"}:
            refuse_unread_calls(message, ("toolInvocations",))
            answer = AnswerWriter(log)
            for part in parts:
                _read_part(part, role, answer)
            answer.flush()
        else:
            openai_chat.read_message(message, log)
    return openai_chat.read_offered_tools(request)


def step_messages(result: Json) -> list[Json]:
    """Return the steps of what `generateText` returned as messages, or nothing if it has none."""
    steps = objects_in(result.get("steps"))
    if not all("finishReason" in step and isinstance(step.get("content"), list) for step in steps):
        return []
    return [{"role": "assistant", "content": step["content"]} for step in steps]


def read_result(part: Json) -> tuple[Any, bool]:
    """Return the content of a `tool-result` or `tool-error` part, and whether it is a failure."""
    if part.get("type") == "tool-error":
        return part.get("error") or None, True
    output: Any = part.get("output", part.get("result"))
    kind = text_at(output, "type")
    if kind == "execution-denied":
        return _denial(output), True
    if kind in _OUTPUT_TYPES and "value" in output:
        value = output["value"] if kind == "content" else as_text(output["value"])
        return value, kind.startswith("error")
    if not part.keys() & {"output", "result"}:
        return None, has_error_flag(part)
    return as_text(output), has_error_flag(part)


def _parts(message: Json) -> list[Any]:
    """Return a message's parts. Version 4 may have only `content` and `toolInvocations`."""
    if message.get("parts"):
        return as_parts(message["parts"])
    invocations = as_parts(message.get("toolInvocations"))
    calls = [{"type": "tool-invocation", "toolInvocation": invocation} for invocation in invocations]
    return calls + as_parts(message.get("content"))


def _is_ignored(part: Any) -> bool:
    kind = text_at(part, "type")
    return kind in _IGNORED_TYPES or kind.startswith(_IGNORED_PREFIXES)


def _read_part(part: Any, role: str, answer: AnswerWriter) -> None:
    kind = text_at(part, "type")
    if _is_ignored(part):
        return
    if kind == "step-start":
        answer.flush()
    elif kind == "tool-invocation":
        _read_invocation(as_object(part.get("toolInvocation")), answer)
    elif kind == "dynamic-tool" or (kind.startswith("tool-") and "state" in part):
        _read_invocation({"toolName": kind.removeprefix("tool-")} | part, answer)
    elif kind == "tool-call":
        _add_call(part, answer)
    elif kind in ("tool-result", "tool-error"):
        answer.add_result(part.get("toolCallId"), text_at(part, "toolName"), *read_result(part))
    elif role == "assistant":
        answer.add_text(read_text([part], role))
    else:
        raise unknown_content("the result", part)


def _add_call(part: Json, answer: AnswerWriter) -> None:
    key = next((key for key in ("input", "args", "rawInput") if part.get(key) is not None), "input")
    answer.add_call(read_call(part.get("toolCallId"), part | {"name": part.get("toolName")}, key))


def _read_invocation(part: Json, answer: AnswerWriter) -> None:
    """Add a UI message's part, which holds a call and its result, if it has one."""
    state = part.get("state")
    call_id = part.get("toolCallId")
    _add_call(part, answer)
    if state in ("output-available", "result"):
        output: Any = part.get("output", part.get("result"))
        answer.add_result(call_id, "", None if output is None else as_text(output), has_error_flag(part))
    elif state == "output-error":
        answer.add_result(call_id, "", part.get("errorText"), failed=True)
    elif state == "output-denied":
        answer.add_result(call_id, "", _denial(part.get("approval")), failed=True)
    elif state not in _OPEN_STATES:
        raise unknown_content("the call", part)


def _denial(fields: Any) -> str:
    return f"{_DENIED} {text_at(fields, 'reason')}".strip()
