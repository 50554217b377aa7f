"""OpenAI's Responses API."""

import re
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
    is_for_openai,
    join_lines,
    make_signature,
    objects_in,
    read_output_tokens,
    status_message,
    text_at,
)
from evaluator.protocols.openai_responses_requests import (
    CALL_ARGUMENT_KEYS,
    read_messages,
    read_tools,
    validate_pairing,
    validate_reasoning,
    validate_request,
)
from evaluator.protocols.openai_responses_store import Item, Store, read_conversation_id
from evaluator.protocols.openai_responses_streams import build_events
from evaluator.protocols.stream_codecs import Event, ServerSentEvents
from evaluator.trace.messages import STOCK_REASONING, RequestedCall, Usage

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
_MODEL_WITHOUT_REASONING = re.compile("gpt-[34]")


class OpenAIResponses(WireProtocol):
    """The Responses API, with its stored responses and conversations."""

    name = "openai-responses"
    path_pattern = re.compile("(?:/v1)?/responses")
    # The letter keeps these apart from Chat Completions' ids, for an agent that uses both.
    call_id_format = "call_r{:023d}"

    def __init__(self) -> None:
        super().__init__()
        self.store = Store()
        # For each stored item, the id of the reasoning item that must come back with it.
        self._reasoning_ids: dict[str, str] = {}

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        fields = as_object(body)
        try:
            history = self.store.history(fields)
        except InvalidRequest as error:
            error.request = _read_request(fields, fields.get("input"))
            raise
        request = _read_request(fields, history)
        raise_first_error(request, validate_request(body), self.relaxed)
        raise_first_error(request, validate_pairing(history))
        if is_for_openai(request.model):
            raise_first_error(request, validate_reasoning(history, self._reasoning_ids), self.relaxed)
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
            "usage": build_usage(response.usage),
        }
        if not response.lost:
            self.store.save(request.body, body)
        return body

    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        body = self.build_body(request, response)
        return build_events(body, interleaved=response.interleave)

    def build_cut_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        events = []
        for event in self.build_stream(request, replace(response, lost=True)):
            is_reasoning = bool(response.reasoning) and event.get("output_index") == 0
            if event["type"] in _ENDING_EVENTS or (event["type"].endswith(".done") and not is_reasoning):
                break
            events.append(event)
            if event["type"].endswith(".delta") and not is_reasoning:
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
            reasoning=join_lines(_read_reasoning(item) for item in output),
        )

    @staticmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
        ending = next((event for event in reversed(events) if event.get("type") in _ENDING_EVENTS), {})
        body = as_object(ending.get("response"))
        return JoinedStream(body | {"output": body.get("output") or items}, is_complete=bool(ending))

    @staticmethod
    def split_body(body: dict[str, Any]) -> list[Event]:
        return build_events(body)

    @staticmethod
    def is_error_event(event: Event) -> bool:
        return WireProtocol.is_error_event(event) or event.get("type") == "response.failed"

    @staticmethod
    def must_buffer(event: Event) -> bool:
        return event.get("type") in _ENDING_EVENTS or text_at(event.get("item"), "type").endswith("_call")

    def _build_output(self, request: ParsedRequest, response: ModelResponse, status: str) -> list[Item]:
        output: list[Item] = []
        if response.text or response.stop == "refusal" or not response.calls:
            message = {"type": "message", "role": "assistant", "content": [_build_part(response)]}
            output.append({"id": self.store.new_id("msg"), **message})
        output += [self._build_call(request, call) for call in response.calls]
        for item in output:
            item["status"] = "completed"
        if status != "completed":
            output[-1]["status"] = "incomplete"
        if response.reasoning:
            reasoning = self._build_reasoning(request, response.reasoning)
            # The provider demands the reasoning back only if it stored it, and the model reasons.
            if request.body.get("store") is not False and not _MODEL_WITHOUT_REASONING.match(request.model):
                self._reasoning_ids |= {item["id"]: reasoning["id"] for item in output}
            output.insert(0, reasoning)
        return output

    def _build_call(self, request: ParsedRequest, call: RequestedCall) -> Item:
        """Build a call of the type that its tool was offered with."""
        tool, namespace = _find_tool(request.body.get("tools"), call.name)
        is_custom = tool.get("type") == "custom"
        kind = "custom_tool_call" if is_custom else "function_call"
        item: Item = {
            "id": self.store.new_id("ctc" if is_custom else "fc"),
            "type": kind,
            "call_id": call.id,
            "name": call.name,
            CALL_ARGUMENT_KEYS[kind]: call.arguments,
        }
        if namespace:
            item["namespace"] = namespace
        return item

    def _build_reasoning(self, request: ParsedRequest, text: str) -> Item:
        """Build a reasoning item. It has a summary if the script wrote one, or the request asks for one."""
        options = as_object(request.body.get("reasoning"))
        is_shown = text != STOCK_REASONING or options.get("summary") or options.get("generate_summary")
        return {
            "id": self.store.new_id("rs"),
            "type": "reasoning",
            "summary": [{"type": "summary_text", "text": text}] if is_shown else [],
            "encrypted_content": make_signature(text),
        }


def _read_request(body: dict[str, Any], history: Any) -> ParsedRequest:
    return ParsedRequest(
        model=text_at(body, "model"),
        messages=read_messages(history, body.get("instructions")),
        tools=read_tools(body.get("tools")),
        stream=body.get("stream") is True,
        body=body,
        codec=_CODEC,
        thinks=_turns_thinking_on(as_object(body.get("reasoning"))),
    )


def _turns_thinking_on(options: dict[str, Any]) -> bool:
    return any(options.values()) and options.get("effort") != "none"


def _read_reasoning(item: Item) -> str:
    if item.get("type") != "reasoning":
        return ""
    parts = objects_in(item.get("summary")) + objects_in(item.get("content"))
    return join_lines(text_at(part, "text") for part in parts)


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
        read_output_tokens(usage, "input_tokens", "output_tokens"),
        count_at(usage.get("input_tokens_details"), "cached_tokens"),
    )


def _echo_settings(request_body: dict[str, Any]) -> dict[str, Any]:
    given = {key: request_body[key] for key in _ECHOED_SETTINGS if request_body.get(key) is not None}
    settings = _ECHOED_SETTINGS | given
    if conversation_id := read_conversation_id(request_body):
        settings["conversation"] = {"id": conversation_id}
    return settings


def _find_tool(tools: Any, name: str) -> tuple[dict[str, Any], str]:
    """Return the offered tool of this name, and the namespace that it is in. Either may be empty."""
    for namespace in reversed(objects_in(tools)):
        for tool in objects_in(namespace.get("tools")):
            if tool.get("name") == name:
                return tool, text_at(namespace, "name")
    return next((tool for tool in objects_in(tools) if tool.get("name") == name), {}), ""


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


def build_usage(usage: Usage) -> dict[str, Any]:
    """Write token counts as the Responses API does."""
    return {
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.input + usage.output,
    }
