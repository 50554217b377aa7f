"""Which format a conversation is in. A new one is a reader and a line in the table."""

from collections.abc import Callable
from typing import Any

from evaluator.conversation import Message, ToolOffer
from evaluator.importers.transcript import Transcript, Unreadable
from evaluator.jsontext import brief
from evaluator.protocols import anthropic_reading, openai_chat_reading, openai_responses_reading
from evaluator.protocols.shapes import objects_in, text_at

KNOWN = (
    "We read OpenAI chat messages and Responses items, Anthropic messages, OpenTelemetry GenAI and "
    "OpenInference spans (OTLP JSON, span lists, Jaeger, Tempo), and agent-eval traces"
)
UNKNOWN = f"the format is unknown. {KNOWN}"
_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
Messages = list[dict[str, Any]]
Read = tuple[tuple[Message, ...], tuple[ToolOffer, ...]]


def is_own_trace(data: Any) -> bool:
    return isinstance(data, dict) and data.get("format") == "agent-eval-trace"


def is_message(data: Any) -> bool:
    return isinstance(data, dict) and "messages" not in data and ("role" in data or "call_id" in data)


def is_conversation(data: Any) -> bool:
    messages = data.get("messages") if isinstance(data, dict) else data
    return is_own_trace(data) or (isinstance(messages, list) and any(map(is_message, messages)))


def _anthropic(messages: Messages, holder: dict[str, Any]) -> Read | None:
    kinds = {text_at(block, "type") for message in messages for block in objects_in(message.get("content"))}
    if not (kinds & {"tool_use", "tool_result"} or "system" in holder):
        return None
    read = anthropic_reading.read_messages(messages, holder.get("system"))
    return read, anthropic_reading.read_tools(holder.get("tools"))


def _responses(messages: Messages, holder: dict[str, Any]) -> Read | None:
    if all("role" in message for message in messages):
        return None
    read = openai_responses_reading.read_messages(messages, holder.get("instructions"))
    return read, openai_responses_reading.read_tools(holder.get("tools"))


def _chat(messages: Messages, holder: dict[str, Any]) -> Read:
    return openai_chat_reading.read_messages(messages), openai_chat_reading.read_tools(holder.get("tools"))


_FORMATS: dict[str, Callable[[Messages, dict[str, Any]], Read | None]] = {
    "openai_responses": _responses,
    "anthropic": _anthropic,
    "openai_chat": _chat,
}


def read_transcript(data: Any) -> Transcript:
    """Raises Unreadable."""
    if isinstance(data, Transcript):
        return data
    holder = data if isinstance(data, dict) else {}
    messages = holder.get("messages") if holder else data
    if not isinstance(messages, list) or not any(map(is_message, messages)):
        raise Unreadable(f"the format is unknown. {KNOWN}")
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict) or message.get("role", "user") not in _ROLES:
            raise Unreadable(f"message {number}, {brief(message, 60)}, is in an unknown format. {KNOWN}")
    name, read = next((name, read) for name, reader in _FORMATS.items() if (read := reader(messages, holder)))
    return Transcript(format=name, messages=read[0], tools=read[1], model=text_at(holder, "model"))
