"""Reads Pydantic AI's messages, as `all_messages_json` writes them."""

from typing import Any

from evaluator._util.json import as_text
from evaluator.importers.formats.answers import AnswerWriter
from evaluator.importers.formats.common import (
    Json,
    MessageLog,
    as_parts,
    read_call,
    read_usage,
    unknown_content,
)
from evaluator.protocols.common import objects_in, text_at
from evaluator.trace.messages import Message, ToolOffer

# Pydantic AI's default texts for a call that never ran. A call with such a result counts as held back.
_NOT_RUN = {"denied": "The tool call was denied", "skipped": "Tool not executed - "}
_RESULT_KINDS = ("tool-return", "builtin-tool-return", "retry-prompt")
_RETRY_KINDS = ("retry-prompt", "retry-feedback")
_IGNORED_KINDS = ("thinking", "file", "compaction", "capability", *_RETRY_KINDS)


def is_item(data: Json) -> bool:
    """Say whether this is one of Pydantic AI's messages. They have no role."""
    return data.get("kind") in ("request", "response") and isinstance(data.get("parts"), list)


def matches(messages: list[Json], _request: Json) -> bool:
    """Say whether the conversation is in this format."""
    return any(map(is_item, messages))


def read(messages: list[Json], _request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the messages to the log. They don't say which tools were offered."""
    log.add_system_prompt(messages[0].get("instructions"))
    for message, following in zip(messages, [*messages[1:], {}], strict=True):
        if not is_item(message):
            raise unknown_content("the message", message)
        is_rejected = any(map(_rejects_answer, objects_in(following.get("parts"))))
        answer = AnswerWriter(log)
        for part in message["parts"]:
            # An answer that failed validation went back to the model, and not to the user.
            if not (is_rejected and text_at(part, "part_kind") == "text"):
                _read_part(part, answer, log)
        answer.flush()
        log.set_usage(read_usage(message))
    return ()


def _rejects_answer(part: Json) -> bool:
    return part.get("part_kind") in _RETRY_KINDS and not part.get("tool_name")


def _read_part(part: Any, answer: AnswerWriter, log: MessageLog) -> None:
    kind = text_at(part, "part_kind")
    name = text_at(part, "tool_name")
    if kind == "system-prompt":
        log.add_system_prompt(part.get("content"))
    elif kind == "user-prompt":
        answer.flush()
        texts = [
            item if isinstance(item, str) else text_at(item, "content")
            for item in as_parts(part.get("content"))
        ]
        log.add(Message("user", "\n".join(filter(None, texts))))
    elif kind == "text" and isinstance(part.get("content"), str):
        answer.add_text(part["content"])
    elif kind in ("tool-call", "builtin-tool-call"):
        # A call without arguments has null there.
        arguments = (part["args"] or {}) if "args" in part else None
        answer.add_call(read_call(part.get("tool_call_id"), {"name": name, "args": arguments}, "args"))
    elif kind in _RESULT_KINDS and name:
        answer.add_result(part.get("tool_call_id"), name, *_read_result(part))
    elif kind not in _IGNORED_KINDS and not kind.startswith("instruction") and not kind.endswith("-delta"):
        raise unknown_content("the part", part)


def _read_result(part: Json) -> tuple[str | None, bool]:
    """Return a result's text, and whether it is a failure."""
    outcome = text_at(part, "outcome") or "success"
    text = as_text(part["content"]) if "content" in part else None
    if outcome in _NOT_RUN and not (text or "").startswith(_NOT_RUN[outcome]):
        text = f"{_NOT_RUN[outcome].rstrip()} {text or ''}"
    return text, outcome != "success" or part["part_kind"] == "retry-prompt"
