"""OpenAI's Responses API."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from evaluator.protocols.base import (
    InvalidRequest,
    ModelResponse,
    ParsedRequest,
    UnsupportedResponse,
    WireProtocol,
)
from evaluator.protocols.common import (
    CREATED,
    DEFAULT_REFUSAL,
    as_object,
    count_at,
    objects_in,
    openai_error,
    status_message,
    text_at,
    validated,
)
from evaluator.protocols.openai_responses_requests import (
    read_messages,
    read_tools,
    validate_pairing,
    validate_request,
)
from evaluator.protocols.openai_responses_store import Item, Store, conversation_of
from evaluator.protocols.sse import frame, pieces
from evaluator.trace.messages import Usage

# A real Responses answer in neutral form. Nothing here refuses its input.


_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_STOPS = {"max_output_tokens": "max_tokens", "content_filter": "refusal"}


def must_buffer(event: dict[str, Any]) -> bool:
    return event.get("type") in _ENDINGS or text_at(event.get("item"), "type").endswith("_call")


def join_stream(events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
    last = next((event for event in reversed(events) if event.get("type") in _ENDINGS), None)
    response = as_object(last and last.get("response"))
    return response | {"output": response.get("output") or items}, last is not None


def read_answer(body: dict[str, Any]) -> ModelResponse:
    output, usage = objects_in(body.get("output")), as_object(body.get("usage"))
    said = [message for message in read_messages(output) if message.role == "assistant"]
    calls = tuple(call for message in said for call in message.calls)
    stop = text_at(body.get("incomplete_details"), "reason") or text_at(body, "status") or "completed"
    if any(part.get("type") == "refusal" for item in output for part in objects_in(item.get("content"))):
        stop = "refusal"
    elif stop == "completed":
        stop = "tool_use" if calls else "end_turn"
    counts = Usage(
        count_at(usage, "input_tokens"),
        count_at(usage, "output_tokens"),
        count_at(usage.get("input_tokens_details"), "cached_tokens"),
    )
    return ModelResponse(
        "\n".join(each.text for each in said if each.text), calls, _STOPS.get(stop, stop), counts
    )


# A whole response as the events of its stream.


_Event = tuple[str, dict[str, Any]]
_EMPTY: dict[str, Item] = {"message": {"content": []}, "function_call": {"arguments": ""}}
_BEGUN = {"status": "in_progress", "error": None, "incomplete_details": None}


def response_events(response: dict[str, Any]) -> list[dict[str, Any]]:
    """Any whole response, a real one too, as the events of its stream."""
    return _numbered(list(_events(response)))


def whole_frames(response: dict[str, Any]) -> list[bytes]:
    return _frames(list(_events(response)))


def opening_frames(response: dict[str, Any]) -> list[bytes]:
    """Up to the first piece of content."""
    events = []
    for kind, fields in _events(response):
        if kind.endswith(".done"):
            break
        events.append((kind, fields))
        if kind.endswith(".delta"):
            break
    return _frames(events)


def _numbered(events: list[_Event]) -> list[dict[str, Any]]:
    return [
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(events)
    ]


def _frames(events: list[_Event]) -> list[bytes]:
    return [frame(event, event["type"]) for event in _numbered(events)]


def _events(response: dict[str, Any]) -> Iterator[_Event]:
    blank: dict[str, Any] = response | _BEGUN | {"output": [], "usage": None}
    yield "created", {"response": blank}
    yield "in_progress", {"response": blank}
    for index, item in enumerate(objects_in(response.get("output"))):
        place = {"item_id": item.get("id"), "output_index": index}
        empty = _EMPTY.get(text_at(item, "type"), {})
        opened = item | {"status": "in_progress"} | empty
        yield "output_item.added", {"output_index": index, "item": opened}
        for number, part in enumerate(objects_in(item.get("content")) if "content" in empty else ()):
            yield from _part_events(place | {"content_index": number}, part)
        if "arguments" in empty:
            yield from _call_events(place, item)
        yield "output_item.done", {"output_index": index, "item": item}
    status = response.get("status", "completed")
    yield status if status in ("completed", "failed") else "incomplete", {"response": response}


def _part_events(place: dict[str, Any], part: dict[str, Any]) -> Iterator[_Event]:
    kind = text_at(part, "type")
    key = "refusal" if kind == "refusal" else "text"
    about = place if kind == "refusal" else place | {"logprobs": []}
    yield "content_part.added", place | {"part": part | {key: ""}}
    for piece in pieces(text_at(part, key)):
        yield f"{kind}.delta", about | {"delta": piece}
    yield f"{kind}.done", about | {key: text_at(part, key)}
    yield "content_part.done", place | {"part": part}


def _call_events(place: dict[str, Any], call: Item) -> Iterator[_Event]:
    for piece in pieces(text_at(call, "arguments")):
        yield "function_call_arguments.delta", place | {"delta": piece}
    yield "function_call_arguments.done", place | {key: text_at(call, key) for key in ("name", "arguments")}


# OpenAI's Responses API.


_STATUSES = ("completed", "incomplete", "failed", "cancelled", "queued", "in_progress")
# The request's settings that a response repeats, with their defaults.
_SETTINGS: dict[str, Any] = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "store": True,
    "temperature": 1.0,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "top_p": 1.0,
}


class OpenAIResponses(WireProtocol):
    name = "openai-responses"

    def __init__(self) -> None:
        self.store = Store()
        self._call_numbers = count(1)

    @classmethod
    def serves(cls, path: str) -> bool:
        return path in ("/responses", "/v1/responses")

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        fields = as_object(body)
        request = ParsedRequest(
            model=text_at(fields, "model"),
            messages=(),
            tools=read_tools(fields.get("tools")),
            stream=fields.get("stream") is True,
            body=fields,
        )
        try:
            history = self.store.history(fields)
        except InvalidRequest as error:
            sent = read_messages(fields.get("input"), fields.get("instructions"))
            error.request = replace(request, messages=sent)
            raise
        request = replace(request, messages=read_messages(history, fields.get("instructions")))
        return validated(validated(request, validate_request(body)), validate_pairing(history))

    def new_call_id(self) -> str:
        # The letter keeps these apart from Chat Completions' ids, for an agent that uses both.
        return f"call_r{next(self._call_numbers):023d}"

    def answer_body(self, request: ParsedRequest, answer: ModelResponse) -> dict[str, Any]:
        ending = _ending(answer.stop)
        conversation = conversation_of(request.body)
        response = {
            "id": self.store.new_id("resp"),
            "object": "response",
            "created_at": CREATED,
            "model": request.model,
            **_SETTINGS,
            **{key: request.body[key] for key in _SETTINGS if request.body.get(key) is not None},
            **({"conversation": {"id": conversation}} if conversation else {}),
            **ending,
            "output": self._output(request, answer, ending["status"]),
            "usage": _usage(answer.usage),
        }
        if not answer.lost:
            self.store.keep(request.body, response)
        return response

    def answer_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        return whole_frames(self.answer_body(request, answer))

    def cut_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        return opening_frames(self.answer_body(request, replace(answer, lost=True)))

    def hear(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        if not lost:
            output = [item | {"id": text_at(item, "id")} for item in objects_in(body.get("output"))]
            with suppress(InvalidRequest):  # It follows a response from before the case.
                self.store.keep(request.body, body | {"id": text_at(body, "id"), "output": output})
        return read_answer(body)

    def join_stream(self, events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
        return join_stream(events)

    def must_buffer(self, event: dict[str, Any]) -> bool:
        return must_buffer(event)

    def error_frame(self) -> bytes:
        error = {"code": "server_error", "message": status_message(500), "param": None}
        # It follows cut_frames, which has five events at most.
        return frame({"type": "error", "sequence_number": 5, **error}, "error")

    def error_body(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        return openai_error(status, message, code)

    def _output(self, request: ParsedRequest, answer: ModelResponse, status: str) -> list[Item]:
        output: list[Item] = []
        if answer.text or answer.stop == "refusal" or not answer.calls:
            message = {"type": "message", "role": "assistant", "content": [_part(answer)]}
            output.append({"id": self.store.new_id("msg"), **message})
        namespaces = {
            text_at(tool, "name"): {"namespace": group.get("name")}
            for group in objects_in(request.body.get("tools"))
            for tool in objects_in(group.get("tools"))
        }
        for call in answer.calls:
            item = {"id": self.store.new_id("fc"), "type": "function_call", "call_id": call.id}
            output.append(
                item | {"name": call.name, "arguments": call.arguments} | namespaces.get(call.name, {})
            )
        for each in output:
            each["status"] = "incomplete" if each is output[-1] and status != "completed" else "completed"
        return output


def _part(answer: ModelResponse) -> dict[str, Any]:
    if answer.stop == "refusal":
        return {"type": "refusal", "refusal": answer.text or DEFAULT_REFUSAL}
    return {"type": "output_text", "text": answer.text, "annotations": [], "logprobs": []}


def _ending(stop: str) -> dict[str, Any]:
    """A word of the script's own is the status if it is one, or else the reason for being incomplete."""
    if stop == "pause_turn":
        raise UnsupportedResponse(
            "OpenAI Responses has no pause_turn. "
            "Use another stop, or run this case with an agent on Anthropic Messages or Gemini."
        )
    if stop in ("end_turn", "tool_use", "refusal"):
        stop = "completed"
    if stop in _STATUSES:
        error = {"code": "server_error", "message": status_message(500)} if stop == "failed" else None
        return {"status": stop, "error": error, "incomplete_details": None}
    reason = "max_output_tokens" if stop == "max_tokens" else stop
    return {"status": "incomplete", "error": None, "incomplete_details": {"reason": reason}}


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.input + usage.output,
    }
