"""OpenAI's Responses API."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evaluator.protocols.base import (
    InvalidRequest,
    JoinedStream,
    ModelResponse,
    ParsedRequest,
    UnsupportedResponse,
    WireProtocol,
    raise_first_error,
)
from evaluator.protocols.common import (
    CREATED_AT,
    DEFAULT_REFUSAL,
    as_object,
    build_openai_error,
    count_at,
    join_lines,
    objects_in,
    status_message,
    text_at,
)
from evaluator.protocols.openai_responses_requests import (
    read_messages,
    read_tools,
    validate_pairing,
    validate_request,
)
from evaluator.protocols.openai_responses_store import Item, Store, read_conversation_id
from evaluator.protocols.stream_codecs import Event, ServerSentEvents, split_text
from evaluator.trace.messages import Usage

_CODEC = ServerSentEvents(named=True)
_ENDING_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_STOPS = {"max_output_tokens": "max_tokens", "content_filter": "refusal"}
_STATUSES = ("completed", "incomplete", "failed", "cancelled", "queued", "in_progress")
# The request's settings that a response repeats, with their defaults.
_ECHOED_SETTINGS: dict[str, Any] = {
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
_MAX_EVENTS_BEFORE_CUT = 5


class OpenAIResponses(WireProtocol):
    """The Responses API, with its stored responses and conversations."""

    name = "openai-responses"
    path_pattern = re.compile("(?:/v1)?/responses")
    # The letter keeps these apart from Chat Completions' ids, for an agent that uses both.
    call_id_format = "call_r{:023d}"

    def __init__(self) -> None:
        super().__init__()
        self.store = Store()

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        fields = as_object(body)
        try:
            history = self.store.history(fields)
        except InvalidRequest as error:
            error.request = _read_request(fields, fields.get("input"))
            raise
        request = _read_request(fields, history)
        raise_first_error(request, validate_request(body))
        raise_first_error(request, validate_pairing(history))
        return request

    def build_body(self, request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
        ending = _build_ending(response.stop)
        body = {
            "id": self.store.new_id("resp"),
            "object": "response",
            "created_at": CREATED_AT,
            "model": request.model,
            **_echo_settings(request.body),
            **ending,
            "output": self._build_output(request, response, ending["status"]),
            "usage": _build_usage(response.usage),
        }
        if not response.lost:
            self.store.save(request.body, body)
        return body

    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        return self.split_body(self.build_body(request, response))

    def build_cut_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        events = []
        for event in self.build_stream(request, replace(response, lost=True)):
            if event["type"].endswith(".done"):
                break
            events.append(event)
            if event["type"].endswith(".delta"):
                break
        return events

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        return build_openai_error(status, message, code)

    def build_error_event(self) -> Event:
        return {
            "type": "error",
            "sequence_number": _MAX_EVENTS_BEFORE_CUT,
            "code": "server_error",
            "message": status_message(500),
            "param": None,
        }

    def parse_response(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        output = objects_in(body.get("output"))
        if not lost:
            items = [item | {"id": text_at(item, "id")} for item in output]
            with suppress(InvalidRequest):  # It follows a response from before the case.
                self.store.save(request.body, body | {"id": text_at(body, "id"), "output": items})
        messages = [message for message in read_messages(output) if message.role == "assistant"]
        calls = tuple(call for message in messages for call in message.calls)
        return ModelResponse(
            text=join_lines(message.text for message in messages),
            calls=calls,
            stop=_read_stop(body, has_calls=bool(calls)),
            usage=_read_usage(as_object(body.get("usage"))),
        )

    @staticmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
        ending = next((event for event in reversed(events) if event.get("type") in _ENDING_EVENTS), {})
        body = as_object(ending.get("response"))
        return JoinedStream(body | {"output": body.get("output") or items}, is_complete=bool(ending))

    @staticmethod
    def split_body(body: dict[str, Any]) -> list[Event]:
        return [
            {"type": event["type"], "sequence_number": number} | event
            for number, event in enumerate(_stream_events(body))
        ]

    @staticmethod
    def must_buffer(event: Event) -> bool:
        return event.get("type") in _ENDING_EVENTS or text_at(event.get("item"), "type").endswith("_call")

    def _build_output(self, request: ParsedRequest, response: ModelResponse, status: str) -> list[Item]:
        output: list[Item] = []
        if response.text or response.stop == "refusal" or not response.calls:
            message = {"type": "message", "role": "assistant", "content": [_build_part(response)]}
            output.append({"id": self.store.new_id("msg"), **message})
        namespaces = _tool_namespaces(request.body.get("tools"))
        for call in response.calls:
            item: Item = {
                "id": self.store.new_id("fc"),
                "type": "function_call",
                "call_id": call.id,
                "name": call.name,
                "arguments": call.arguments,
            }
            if call.name in namespaces:
                item["namespace"] = namespaces[call.name]
            output.append(item)
        for item in output:
            item["status"] = "completed"
        if status != "completed":
            output[-1]["status"] = "incomplete"
        return output


def _read_request(body: dict[str, Any], history: Any) -> ParsedRequest:
    return ParsedRequest(
        model=text_at(body, "model"),
        messages=read_messages(history, body.get("instructions")),
        tools=read_tools(body.get("tools")),
        stream=body.get("stream") is True,
        body=body,
        codec=_CODEC,
    )


def _read_stop(body: dict[str, Any], *, has_calls: bool) -> str:
    for item in objects_in(body.get("output")):
        if any(part.get("type") == "refusal" for part in objects_in(item.get("content"))):
            return "refusal"
    reason = text_at(body.get("incomplete_details"), "reason") or text_at(body, "status") or "completed"
    if reason == "completed":
        return "tool_use" if has_calls else "end_turn"
    return _STOPS.get(reason, reason)


def _read_usage(usage: dict[str, Any]) -> Usage:
    return Usage(
        count_at(usage, "input_tokens"),
        count_at(usage, "output_tokens"),
        count_at(usage.get("input_tokens_details"), "cached_tokens"),
    )


def _echo_settings(request_body: dict[str, Any]) -> dict[str, Any]:
    given = {key: request_body[key] for key in _ECHOED_SETTINGS if request_body.get(key) is not None}
    settings = _ECHOED_SETTINGS | given
    if conversation_id := read_conversation_id(request_body):
        settings["conversation"] = {"id": conversation_id}
    return settings


def _tool_namespaces(tools: Any) -> dict[str, Any]:
    """Map the name of each tool that is in a namespace to that namespace's name."""
    namespaces = {}
    for namespace in objects_in(tools):
        for tool in objects_in(namespace.get("tools")):
            namespaces[text_at(tool, "name")] = namespace.get("name")
    return namespaces


def _build_part(response: ModelResponse) -> dict[str, Any]:
    if response.stop == "refusal":
        return {"type": "refusal", "refusal": response.text or DEFAULT_REFUSAL}
    return {"type": "output_text", "text": response.text, "annotations": [], "logprobs": []}


def _build_ending(stop: str) -> dict[str, Any]:
    """Build the fields that say how a response ended.

    Any other stop word is sent as the status if it is one, or else as the reason for being incomplete.
    """
    if stop == "pause_turn":
        raise UnsupportedResponse(
            "OpenAI Responses has no pause_turn. "
            "Use another stop, or run this case with an agent on Anthropic Messages or Gemini."
        )
    ending: dict[str, Any] = {"status": "completed", "error": None, "incomplete_details": None}
    if stop == "failed":
        ending.update(status=stop, error={"code": "server_error", "message": status_message(500)})
    elif stop in _STATUSES:
        ending.update(status=stop)
    elif stop == "max_tokens":
        ending.update(status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    elif stop not in ("end_turn", "tool_use", "refusal"):
        ending.update(status="incomplete", incomplete_details={"reason": stop})
    return ending


def _build_usage(usage: Usage) -> dict[str, Any]:
    return {
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.input + usage.output,
    }


def _event(name: str, **fields: Any) -> Event:
    return {"type": f"response.{name}", **fields}


def _stream_events(body: dict[str, Any]) -> Iterator[Event]:
    """Yield the stream of a scripted or a recorded response, without sequence numbers."""
    unfinished: dict[str, Any] = {"error": None, "incomplete_details": None, "output": [], "usage": None}
    opening = body | {"status": "in_progress"} | unfinished
    yield _event("created", response=opening)
    yield _event("in_progress", response=opening)
    for index, item in enumerate(objects_in(body.get("output"))):
        yield from _item_events(index, item)
    status = body.get("status", "completed")
    if status not in ("completed", "failed"):
        status = "incomplete"
    yield _event(status, response=body)


def _item_events(index: int, item: Item) -> Iterator[Event]:
    position = {"item_id": item.get("id"), "output_index": index}
    opening = item | {"status": "in_progress"}
    content_events: list[Event] = []
    if item.get("type") == "message":
        opening["content"] = []
        for number, part in enumerate(objects_in(item.get("content"))):
            content_events += _part_events(position | {"content_index": number}, part)
    elif item.get("type") == "function_call":
        opening["arguments"] = ""
        content_events += _argument_events(position, item)
    yield _event("output_item.added", output_index=index, item=opening)
    yield from content_events
    yield _event("output_item.done", output_index=index, item=item)


def _part_events(position: dict[str, Any], part: dict[str, Any]) -> Iterator[Event]:
    part_type = text_at(part, "type")
    if part_type == "refusal":
        key = "refusal"
        text_fields = position
    else:
        key = "text"
        text_fields = position | {"logprobs": []}
    text = text_at(part, key)
    yield _event("content_part.added", **position, part=part | {key: ""})
    for piece in split_text(text):
        yield _event(f"{part_type}.delta", **text_fields, delta=piece)
    yield _event(f"{part_type}.done", **text_fields) | {key: text}
    yield _event("content_part.done", **position, part=part)


def _argument_events(position: dict[str, Any], call: Item) -> Iterator[Event]:
    arguments = text_at(call, "arguments")
    for piece in split_text(arguments):
        yield _event("function_call_arguments.delta", **position, delta=piece)
    summary = {"name": text_at(call, "name"), "arguments": arguments}
    yield _event("function_call_arguments.done", **position) | summary
