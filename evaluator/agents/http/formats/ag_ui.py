"""The AG-UI protocol: a run's input, its events, and the interrupts that a later run resumes."""

from collections import defaultdict
from copy import deepcopy
from typing import Any

from evaluator._util.json import as_text
from evaluator.agents.http.event_kinds import describe_error
from evaluator.agents.http.events import Stream
from evaluator.agents.http.formats.base import (
    Answer,
    Chat,
    new_id,
    paragraphs,
    paused_function_call,
    streamed_with_finals,
)
from evaluator.agents.http.formats.json_patch import apply_patch
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace import PausedCall

Message = dict[str, Any]

_TEXT_EVENTS = ("TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK")
_CALL_EVENTS = ("TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK")
_RUN_EVENTS = ("RUN_STARTED", "RUN_FINISHED", "RUN_ERROR")


class AgUi(Chat):
    """Sends each turn as a run on the case's thread, with the messages and the state of the runs before."""

    name = "ag-ui"

    def __init__(self) -> None:
        super().__init__()
        self._state: Any = {}
        self._interrupts: list[dict[str, Any]] = []
        self._client_calls: list[dict[str, Any]] = []
        # Only with `protocol` do we send the requests, and so can answer a tool that runs in the client.
        self._is_client = False

    @staticmethod
    def recognises(stream: Stream) -> bool:
        return any(event.get("type") in (*_RUN_EVENTS, *_TEXT_EVENTS) for event in stream.objects)

    def request(self, message: dict[str, Any], url_path: str) -> dict[str, Any]:
        self._is_client = True
        body = {"threadId": message["session"], "runId": new_id(), "messages": self.messages}
        body |= {"state": self._state, "tools": [], "context": [], "forwardedProps": {}}
        if "resume" not in message:
            self.messages.append({"id": new_id(), "role": "user", "content": as_text(message["input"])})
            return body
        answer = message["resume"]
        for call in self._client_calls:
            self.messages.append(_tool_message(new_id(), text_at(call, "id"), answer))
        if self._interrupts:
            payload = {"approved": answer} if isinstance(answer, bool) else answer
            body["resume"] = [
                {"interruptId": interrupt.get("id"), "status": "resolved", "payload": payload}
                for interrupt in self._interrupts
            ]
        return body

    def add_text(self, text: str) -> None:
        self.messages.append({"id": new_id(), "role": "assistant", "content": text})

    def read(self, stream: Stream) -> Answer:
        run = _Run(self.messages, self._state)
        for event in stream.objects:
            run.add(event)
        text = run.finish()
        self.messages = run.messages
        self._state = run.state
        outcome = as_object(as_object(run.end).get("outcome"))
        self._interrupts = objects_in(outcome.get("interrupts"))
        may_wait_for_client = self._is_client and not self._interrupts
        self._client_calls = _unanswered_calls(self.messages) if may_wait_for_client else []
        is_closed = run.end is not None and outcome.get("type") != "cancelled"
        return Answer(
            text=text,
            error=run.error,
            paused=self._paused_calls(),
            missing_end=None if is_closed else 'a "RUN_FINISHED" that completes the run',
            is_cut=not is_closed and any(event.get("type") in _RUN_EVENTS for event in stream.objects),
            text_path="delta",
        )

    def _paused_calls(self) -> list[PausedCall]:
        """Return what the run waits for: tools that run in the client, and interrupts."""
        calls = [call for message in self.messages for call in objects_in(message.get("toolCalls"))]
        calls_by_id = {text_at(call, "id"): call for call in calls}
        paused = [paused_function_call(call.get("function")) for call in self._client_calls]
        for interrupt in self._interrupts:
            if call := calls_by_id.get(text_at(interrupt, "toolCallId")):
                paused.append(paused_function_call(call.get("function")))
            else:
                question = interrupt.get("message") or interrupt.get("metadata") or interrupt.get("reason")
                paused.append(PausedCall("", question))
        return paused


class _Run:
    """Applies the events of one run to the messages and the state."""

    def __init__(self, messages: list[Message], state: Any) -> None:
        self.messages = list(messages)
        self.state = state
        self.error: str | None = None
        self.end: dict[str, Any] | None = None
        self._earlier_ids = {text_at(message, "id") for message in messages}
        self._new: dict[str, Message] = {}
        self._calls: dict[str, dict[str, Any]] = {}
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._arguments: dict[str, list[str]] = defaultdict(list)
        # A chunk may leave out its id, and then continues the one before.
        self._message_id = new_id()
        self._call_id = ""

    def add(self, event: dict[str, Any]) -> None:
        kind = event.get("type")
        if kind in _TEXT_EVENTS:
            self._message_id = text_at(event, "messageId") or self._message_id
            self._message(self._message_id, text_at(event, "role"))
            self._texts[self._message_id].append(text_at(event, "delta"))
        elif kind in _CALL_EVENTS:
            self._add_to_call(event)
        elif kind == "TOOL_CALL_RESULT":
            message_id = text_at(event, "messageId") or new_id()
            self.messages.append(
                _tool_message(message_id, text_at(event, "toolCallId"), event.get("content"))
            )
        elif kind == "MESSAGES_SNAPSHOT":
            self.messages = objects_in(event.get("messages"))
        elif kind == "STATE_SNAPSHOT":
            self.state = deepcopy(event.get("snapshot"))
        elif kind == "STATE_DELTA":
            self.state = apply_patch(self.state, objects_in(event.get("delta")))
        elif kind == "RUN_ERROR":
            self.error = describe_error(event)
        elif kind in _RUN_EVENTS:
            self.end = event if kind == "RUN_FINISHED" else None

    def finish(self) -> str:
        """Complete the new messages, and return their text: as streamed, and what a snapshot adds."""
        for message_id, pieces in self._texts.items():
            self._new[message_id]["content"] = "".join(pieces)
        for call_id, pieces in self._arguments.items():
            self._calls[call_id]["function"]["arguments"] = "".join(pieces) or "{}"
        unseen = [each for each in _since_user(self.messages) if text_at(each, "id") not in self._earlier_ids]
        streamed = paragraphs(_assistant_texts(list(self._new.values())))
        return streamed_with_finals(streamed, _assistant_texts(unseen))

    def _message(self, message_id: str, role: str = "") -> Message:
        if message_id not in self._new:
            self._new[message_id] = {"id": message_id, "role": role or "assistant"}
            self.messages.append(self._new[message_id])
        return self._new[message_id]

    def _add_to_call(self, event: dict[str, Any]) -> None:
        self._call_id = text_at(event, "toolCallId") or self._call_id
        if self._call_id not in self._calls:
            call = {
                "id": self._call_id,
                "type": "function",
                "function": {"name": text_at(event, "toolCallName")},
            }
            self._calls[self._call_id] = call
            parent = self._message(text_at(event, "parentMessageId") or self._call_id)
            parent.setdefault("toolCalls", []).append(call)
        self._arguments[self._call_id].append(text_at(event, "delta"))


def _tool_message(message_id: str, call_id: str, content: Any) -> Message:
    return {"id": message_id, "role": "tool", "toolCallId": call_id, "content": as_text(content)}


def _assistant_texts(messages: list[Message]) -> list[str]:
    return [text_at(message, "content") for message in messages if message.get("role") == "assistant"]


def _since_user(messages: list[Message]) -> list[Message]:
    users = [index for index, message in enumerate(messages) if message.get("role") == "user"]
    return messages[users[-1] + 1 :] if users else messages


def _unanswered_calls(messages: list[Message]) -> list[dict[str, Any]]:
    """Return the calls that the assistant ended on and that have no result: the client is to run them."""
    recent = _since_user(messages)
    answered = {text_at(message, "toolCallId") for message in recent}
    last = next((message for message in reversed(recent) if message.get("role") == "assistant"), {})
    return [call for call in objects_in(last.get("toolCalls")) if text_at(call, "id") not in answered]
