"""The Vercel AI SDK's UI message stream, as `useChat` sends and reads it, and its older data stream."""

from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.agents.base import AgentError
from evaluator.agents.http.events import Stream
from evaluator.agents.http.formats.base import FINISHED_WITH_ERROR, Answer, Chat, new_id, paragraphs
from evaluator.protocols.common import as_object, text_at
from evaluator.trace import PausedCall

Part = dict[str, Any]

# Types of event that no other format has.
_OWN_TYPES = (
    "text-start",
    "start-step",
    "tool-input-available",
    "tool-output-available",
    "tool-output-denied",
)
# The state that each event leaves a tool's part in, and the fields that it gives it.
_TOOL_EVENTS = {
    "tool-input-available": ("input-available", ("input", "providerExecuted")),
    "tool-input-error": ("output-error", ("input", "errorText", "providerExecuted")),
    "tool-output-available": ("output-available", ("output",)),
    "tool-output-error": ("output-error", ("errorText",)),
    "tool-output-denied": ("output-denied", ()),
    "tool-approval-request": ("approval-requested", ()),
}
# All the keys of the events that only open or close a message.
_FRAMING_KEYS = {"type", "messageId", "messageMetadata", "finishReason", "errorText", "reason"}
_APPROVAL_FIELDS = ("isAutomatic", "signature", "inputSchemaInput")


class VercelUi(Chat):
    """Sends the conversation as UI messages. The answer to a `resume` continues the paused message."""

    name = "vercel-ui"

    def __init__(self) -> None:
        super().__init__()
        self._waiting: list[Part] = []
        # Only with `protocol` do we send the requests, and so can answer a tool that runs in the client.
        self._is_client = False

    @staticmethod
    def recognises(stream: Stream) -> bool:
        if stream.is_data_stream:
            return True
        kinds = [event.get("type") for event in stream.objects]
        has_text = any(event.get("type") == "text-delta" and "delta" in event for event in stream.objects)
        is_empty_message = bool(kinds) and all(map(_only_frames_message, stream.objects))
        has_own_type = any(kind in _OWN_TYPES for kind in kinds)
        # The SDK's inner stream has the same types, but another key for its text.
        return has_text or is_empty_message or (has_own_type and "text-delta" not in kinds)

    def request(self, message: dict[str, Any], url_path: str) -> dict[str, Any]:
        self._is_client = True
        self.messages = [each for each in self.messages if each["parts"]]  # A failed answer may have none.
        body = {"id": message["session"], "messages": self.messages, "trigger": "submit-message"}
        if "resume" in message:
            for part in self._waiting:
                _answer_part(part, message["resume"])
            return body | {"messageId": self.messages[-1]["id"]}
        parts = [{"type": "text", "text": as_text(message["input"])}]
        self.messages.append({"id": new_id(), "role": "user", "parts": parts})
        return body

    def add_text(self, text: str) -> None:
        self._assistant_message()["parts"].append({"type": "text", "text": text})

    def read(self, stream: Stream) -> Answer:
        if stream.is_data_stream:
            answer = _read_data_stream(stream)
            self.add_text(answer.text)
            return answer
        builder = _MessageBuilder(self._assistant_message())
        for event in stream.objects:
            builder.add(event)
        text = builder.finish()
        self._waiting = builder.waiting_parts(with_client_tools=self._is_client)
        kinds = [event.get("type") for event in stream.objects]
        has_failed = any(event.get("finishReason") == "error" for event in stream.objects)
        is_closed = "finish" in kinds or (stream.is_done and "abort" not in kinds)
        return Answer(
            text=text,
            error=FINISHED_WITH_ERROR if has_failed and "error" not in kinds else None,
            paused=[PausedCall(_tool_name(part), part.get("input")) for part in self._waiting],
            missing_end=None if is_closed else 'a "finish" event',
            is_cut=not is_closed and _stops_midway(kinds),
            text_path="delta",
            stop_reason=_finish_reason(stream),
        )

    def _assistant_message(self) -> dict[str, Any]:
        if not self.messages or self.messages[-1]["role"] != "assistant":
            self.messages.append({"id": new_id(), "role": "assistant", "parts": []})
        return self.messages[-1]


class _MessageBuilder:
    """Adds the events of one stream to the parts of an assistant's message."""

    def __init__(self, message: dict[str, Any]) -> None:
        self._message = message
        self._parts: list[Part] = message["parts"]
        self._first_new = len(self._parts)
        self._step_start = len(self._parts)
        self._calls = {part["toolCallId"]: part for part in self._parts if "toolCallId" in part}
        self._approvals: dict[str, Part] = {}
        # Text and reasoning parts, by their type and id. Until `finish`, their text is a list of pieces.
        self._open: dict[tuple[str, str], Part] = {}

    def add(self, event: dict[str, Any]) -> None:
        kind = text_at(event, "type")
        if kind.startswith(("text-", "reasoning-")) and kind.endswith(("-start", "-delta", "-end")):
            self._add_text(kind, event)
        elif kind in _TOOL_EVENTS:
            self._update_call(kind, event)
        elif kind == "tool-approval-response" and (part := self._approvals.get(text_at(event, "approvalId"))):
            part["state"] = "approval-responded"
            part["approval"] |= _fields(event, ("approved", "reason"))
        elif kind == "start-step":
            self._parts.append({"type": "step-start"})
            self._step_start = len(self._parts)
        elif kind == "reset-step":
            del self._parts[self._step_start :]
            self._open.clear()
        elif kind == "start" and text_at(event, "messageId"):
            self._message["id"] = event["messageId"]
        elif kind.startswith("data-") and not event.get("transient"):
            self._parts.append(_fields(event, ("type", "id", "data")))

    def finish(self) -> str:
        """Complete the new parts, and return their text."""
        new_parts = self._parts[self._first_new :]
        for part in new_parts:
            if "text" in part:
                part["text"] = "".join(part["text"])
        return paragraphs(part["text"] for part in new_parts if part["type"] == "text")

    def waiting_parts(self, with_client_tools: bool) -> list[Part]:
        """Return the calls that need approval, and perhaps those of the last step that the client answers."""
        waiting = [part for part in self._parts if part.get("state") == "approval-requested"]
        if with_client_tools:
            for part in self._parts[self._step_start :]:
                if part.get("state") == "input-available" and not part.get("providerExecuted"):
                    waiting.append(part)
        return waiting

    def _add_text(self, kind: str, event: dict[str, Any]) -> None:
        part_type, _, stage = kind.partition("-")
        key = (part_type, text_at(event, "id"))
        if stage != "start" and key not in self._open:
            key = (part_type, "")  # Pieces that nothing opened are one text, whatever their ids.
        if stage == "start" or key not in self._open:
            self._open[key] = {"type": part_type, "text": [], "state": "done"}
            self._parts.append(self._open[key])
        self._open[key]["text"].append(text_at(event, "delta"))
        self._open[key] |= _fields(event, ("providerMetadata",))

    def _update_call(self, kind: str, event: dict[str, Any]) -> None:
        call_id = text_at(event, "toolCallId")
        if call_id not in self._calls:
            name = text_at(event, "toolName")
            if event.get("dynamic"):
                self._calls[call_id] = {"type": "dynamic-tool", "toolName": name, "toolCallId": call_id}
            else:
                self._calls[call_id] = {"type": f"tool-{name}", "toolCallId": call_id}
            self._parts.append(self._calls[call_id])
        part = self._calls[call_id]
        part["state"], names = _TOOL_EVENTS[kind]
        part |= _fields(event, names)
        if kind == "tool-input-available" and "providerMetadata" in event:
            part["callProviderMetadata"] = event["providerMetadata"]
        elif kind == "tool-approval-request":
            part["approval"] = {"id": event.get("approvalId"), **_fields(event, _APPROVAL_FIELDS)}
            self._approvals[text_at(event, "approvalId")] = part


def _stops_midway(kinds: list[Any]) -> bool:
    """Whether a stream was aborted, or left a text or a step open. `useChat` needs no more of an ending."""
    pairs = (("text-start", "text-end"), ("start-step", "finish-step"))
    return "abort" in kinds or any(kinds.count(start) > kinds.count(end) for start, end in pairs)


def _finish_reason(stream: Stream) -> str:
    reasons = (text_at(event, "finishReason") for event in reversed(stream.objects))
    return next(filter(None, reasons), "")


def _only_frames_message(event: dict[str, Any]) -> bool:
    return event.get("type") in ("start", "finish", "abort", "error") and event.keys() <= _FRAMING_KEYS


def _fields(event: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: event[name] for name in names if name in event}


def _tool_name(part: Part) -> str:
    return text_at(part, "toolName") or text_at(part, "type").removeprefix("tool-")


def _answer_part(part: Part, answer: Any) -> None:
    """Answer an approval, or give a tool that runs in the client its output."""
    if part["state"] == "input-available":
        part |= {"state": "output-available", "output": answer}
        return
    if isinstance(answer, bool):
        answer = {"approved": answer}
    if not isinstance(as_object(answer).get("approved"), bool):
        raise AgentError(
            f'an approval in vercel-ui can\'t be {brief(answer)}. Write "resume: true", "resume: false" or '
            '"resume: {approved: false, reason: TEXT}"'
        )
    part["state"] = "approval-responded"
    part["approval"] |= answer


def _read_data_stream(stream: Stream) -> Answer:
    """Read lines such as `0:"Hello"`. 0 is text, 3 an error, f and e a step's start and end, d the end."""
    steps: list[list[str]] = [[]]
    errors = []
    for event in stream.events:
        if event.name == "0" and event.data != event.text:
            steps[-1].append(as_text(event.data))
        elif event.name == "e" and not as_object(event.data).get("isContinued"):
            steps.append([])
        elif event.name == "3":
            errors.append(as_text(event.data))
        elif event.name == "d" and text_at(event.data, "finishReason") == "error":
            errors.append(FINISHED_WITH_ERROR)
    names = [event.name for event in stream.events]
    return Answer(
        text=paragraphs(map("".join, steps)),
        error=errors[0] if errors else None,
        missing_end=None if "d" in names else 'a "d:" line',
        is_cut="f" in names and "d" not in names,
        text_path="'0'",
        stop_reason=_finish_reason(stream),
    )
