"""A service that answers as OpenAI does: Chat Completions or Responses, streamed or whole."""

from collections import defaultdict
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.agents.base import AgentError
from evaluator.agents.http.event_kinds import describe_error
from evaluator.agents.http.events import Stream
from evaluator.agents.http.formats.base import (
    FINISHED_WITH_ERROR,
    Answer,
    Chat,
    paragraphs,
    paused_function_call,
    streamed_with_finals,
)
from evaluator.protocols.common import as_object, objects_in, text_at

# Services require a model, and most ignore it. `body` can name another.
_MODEL = "agent"
_TEXT_DELTAS = ("response.output_text.delta", "response.refusal.delta")
_CLOSING_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class OpenAi(Chat):
    """Speaks Responses if the URL ends in /responses, and else Chat Completions, which has no approvals."""

    name = "openai"

    def __init__(self) -> None:
        super().__init__()
        self._approvals: list[dict[str, Any]] = []

    @staticmethod
    def recognises(stream: Stream) -> bool:
        return any(_first_choice(event) or _is_response_event(event) for event in stream.objects)

    def request(self, message: dict[str, Any], url_path: str) -> dict[str, Any]:
        if "resume" in message:
            self.messages += [_approval_response(item, message["resume"]) for item in self._approvals]
        else:
            self.messages.append({"role": "user", "content": as_text(message["input"])})
        key = "input" if url_path.rstrip("/").endswith("/responses") else "messages"
        return {"model": _MODEL, key: self.messages}

    def add_text(self, text: str) -> None:
        self.messages.append({"role": "assistant", "content": text})

    def read(self, stream: Stream) -> Answer:
        is_response = any(map(_is_response_event, stream.objects))
        return self._read_response(stream) if is_response else self._read_completion(stream)

    def _read_completion(self, stream: Stream) -> Answer:
        choices = [choice for event in stream.objects if (choice := _first_choice(event))]
        deltas = [as_object(choice.get("delta")) for choice in choices]
        whole_messages = [as_object(choice["message"]) for choice in choices if "message" in choice]
        text = "".join(_message_text(delta) for delta in deltas if delta.get("role") != "tool")
        text = streamed_with_finals(text, map(_message_text, whole_messages[-1:]))
        self.add_text(text)
        reasons = [choice.get("finish_reason") for choice in choices]
        errors = [describe_error(event) for event in stream.objects if event.get("error")]
        if "error" in reasons:
            errors.append(FINISHED_WITH_ERROR)
        is_closed = stream.is_done or any(reasons) or not any(deltas)
        has_start = any("role" in delta for delta in deltas) and "finish_reason" in choices[0]
        return Answer(
            text=text,
            error=errors[0] if errors else None,
            missing_end=None if is_closed else 'a "finish_reason" or [DONE]',
            is_cut=has_start and not is_closed,
            text_path="choices.0.delta.content",
            stop_reason=next((as_text(reason) for reason in reversed(reasons) if reason), ""),
        )

    def _read_response(self, stream: Stream) -> Answer:
        pieces: dict[str, list[str]] = defaultdict(list)
        items = []
        response = None
        has_start = False
        for event in stream.objects:
            kind = event.get("type")
            if kind in _TEXT_DELTAS:
                pieces[as_text(event.get("output_index"))].append(text_at(event, "delta"))
            elif kind == "response.output_item.done":
                items.append(as_object(event.get("item")))
            elif kind == "response.created":
                has_start = True
                response = None  # A service may pass on one response for each of its model's steps.
            elif kind in _CLOSING_EVENTS:
                response = as_object(event.get("response"))
                if kind != "response.completed":
                    response = {**response, "status": kind.removeprefix("response.")}
            elif event.get("object") == "response":
                response = event
        items = items or objects_in(as_object(response).get("output"))
        finals = [_message_text(item) for item in items if item.get("type") == "message"]
        text = streamed_with_finals(paragraphs(map("".join, pieces.values())), finals)
        if text:
            self.add_text(text)
        self._approvals = [item for item in items if item.get("type") == "mcp_approval_request"]
        self.messages += self._approvals
        is_closed = response is not None or stream.is_done
        error = None
        if response and (response.get("error") or response.get("status") == "failed"):
            error = describe_error(response.get("error") or "the response failed")
        return Answer(
            text=text,
            error=error,
            paused=[paused_function_call(item) for item in self._approvals],
            missing_end=None if is_closed else '"response.completed"',
            is_cut=has_start and not is_closed,
            text_path="delta",
            stop_reason=text_at(response, "status"),
        )


def _first_choice(event: dict[str, Any]) -> dict[str, Any] | None:
    choices = (choice for choice in objects_in(event.get("choices")) if not choice.get("index"))
    return next((choice for choice in choices if choice.keys() & {"delta", "message", "finish_reason"}), None)


def _is_response_event(event: dict[str, Any]) -> bool:
    kind = event.get("type")
    return kind in (*_TEXT_DELTAS, *_CLOSING_EVENTS, "response.created") or event.get("object") == "response"


def _message_text(message: dict[str, Any]) -> str:
    """Return the text or refusal of a message or a delta, whose content may be a list of parts."""
    parts = [part for part in objects_in(message.get("content")) if part.get("type") != "thinking"]
    listed = "".join(text_at(part, "text") or text_at(part, "refusal") for part in parts)
    return text_at(message, "content") or listed or text_at(message, "refusal")


def _approval_response(request: dict[str, Any], answer: Any) -> dict[str, Any]:
    if isinstance(answer, bool):
        answer = {"approve": answer}
    if not isinstance(answer, dict):
        raise AgentError(
            f"an approval in OpenAI's protocol can't be {brief(answer)}. Write \"resume: true\", "
            '"resume: false" or "resume: {approve: false, reason: TEXT}"'
        )
    return {"type": "mcp_approval_response", "approval_request_id": request.get("id"), **answer}
