"""OpenAI's Chat Completions API."""

import re
from dataclasses import replace
from itertools import chain, count
from typing import Any

from evaluator.protocols.base import (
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
    first_choice,
    objects_in,
    read_output_tokens,
    text_at,
)
from evaluator.protocols.openai_chat_requests import (
    read_messages,
    read_model,
    read_tools,
    turns_thinking_on,
    validate_request,
)
from evaluator.protocols.stream_codecs import Event, ServerSentEvents, interleave, split_text
from evaluator.trace.messages import RequestedCall, Usage

_CODEC = ServerSentEvents(terminator=b"data: [DONE]\n\n")
_FINISH_REASONS = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "stop"}
_STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
_REASONING_KEYS = ("reasoning_content", "reasoning")
_ANSWER_KEYS = ("content", "refusal", "tool_calls")
_MAX_CHOICES = 128


class OpenAIChat(WireProtocol):
    """The Chat Completions API. Of a real response, only the first choice is read."""

    name = "openai-chat"
    path_pattern = re.compile("(?:/v1)?/chat/completions")
    call_id_format = "call_{:024d}"

    def __init__(self) -> None:
        super().__init__()
        self._response_numbers = count(1)
        self._sent_empty_response = False
        self._reasoned_calls: set[str] = set()

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        fields = as_object(body)
        request = ParsedRequest(
            model=read_model(fields),
            messages=read_messages(fields.get("messages")),
            tools=read_tools(fields.get("tools")),
            stream=fields.get("stream") is True,
            body=fields,
            codec=_CODEC,
            thinks=turns_thinking_on(fields),
        )
        errors = validate_request(body, self._sent_empty_response, self._reasoned_calls)
        raise_first_error(request, errors, self.relaxed)
        return request

    def build_body(self, request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
        finish_reason = _finish_reason(response)
        message = _build_message(request, response)
        if message["content"] == "":
            self._sent_empty_response = True
        if response.reasoning:
            self._reasoned_calls.update(call.id for call in response.calls)
        choice = {"message": message, "logprobs": None, "finish_reason": finish_reason}
        choice_count = min(count_at(request.body, "n") or 1, _MAX_CHOICES)
        return {
            "id": f"chatcmpl-{next(self._response_numbers):024d}",
            "object": "chat.completion",
            "created": CREATED_AT,
            "model": request.model,
            "choices": [{"index": index, **choice} for index in range(choice_count)],
            "usage": _build_usage(response.usage),
        }

    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        body = self.build_body(request, response)
        if not _asks_for_usage(request):
            del body["usage"]
        return _stream_events(body, scripted=True, interleaved=response.interleave)

    def build_cut_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        if response.stop == "pause_turn":  # The stream never reaches the stop that it can't express.
            response = replace(response, stop="end_turn")
        events = []
        for event in self.build_stream(request, response):
            (choice,) = event["choices"]
            if choice["finish_reason"] is not None:
                break
            events.append(event)
            if any(choice["delta"].get(key) for key in _ANSWER_KEYS):
                break
        return events

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        return build_openai_error(status, message, code)

    def parse_response(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        choice = first_choice(body.get("choices"))
        fields = as_object(choice.get("message"))
        (message,) = read_messages([fields | {"role": "assistant"}])
        finish_reason = text_at(choice, "finish_reason") or "stop"
        stop = _STOPS.get(finish_reason, finish_reason)
        if fields.get("refusal"):
            stop = "refusal"
        elif message.calls and stop == "end_turn":
            stop = "tool_use"
        reasoning = text_at(fields, "reasoning_content") or text_at(fields, "reasoning")
        usage = _read_usage(as_object(body.get("usage")))
        return ModelResponse(message.text, message.calls, stop, usage, reasoning=reasoning)

    @staticmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        choices = [first_choice(event.get("choices")) for event in events]
        message = _join_message([as_object(choice.get("delta")) for choice in choices])
        finish_reasons = (text_at(choice, "finish_reason") for choice in choices)
        finish_reason = next(filter(None, finish_reasons), None)
        envelope = events[0] if events else {}
        body = envelope | {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": next((event["usage"] for event in reversed(events) if event.get("usage")), None),
        }
        return JoinedStream(body, is_complete=finish_reason is not None)

    @staticmethod
    def split_body(body: dict[str, Any]) -> list[Event]:
        return _stream_events(body, scripted=False)

    @staticmethod
    def must_buffer(event: Event) -> bool:
        choice = first_choice(event.get("choices"))
        return bool(choice.get("finish_reason") or as_object(choice.get("delta")).get("tool_calls"))

    def upstream_body(self, request: ParsedRequest) -> dict[str, Any]:
        if not _needs_usage_added(request):
            return request.body
        options = as_object(request.body.get("stream_options"))
        return request.body | {"stream_options": options | {"include_usage": True}}

    def strip_added_usage(self, request: ParsedRequest, frames: bytes) -> bytes:
        if not _needs_usage_added(request):
            return frames
        return b"".join(frame for frame in _CODEC.split_frames(frames) if not _holds_only_usage(frame))


def _asks_for_usage(request: ParsedRequest) -> bool:
    return bool(as_object(request.body.get("stream_options")).get("include_usage"))


def _needs_usage_added(request: ParsedRequest) -> bool:
    """Whether a real provider would count no tokens for the request as it stands."""
    return request.stream and not _asks_for_usage(request)


def _holds_only_usage(frame: bytes) -> bool:
    if not frame.lstrip().startswith(b"data:") or b'"usage"' not in frame:
        return False
    event = as_object(_CODEC.decode_frames(frame)[0])
    return bool(event.get("usage")) and not (event.get("choices") or event.get("error"))


def _finish_reason(response: ModelResponse) -> str:
    if response.stop == "pause_turn":
        raise UnsupportedResponse(
            "OpenAI Chat Completions has no pause_turn. "
            "Use another stop, or run this case with an agent on Anthropic Messages or Gemini."
        )
    return _FINISH_REASONS.get(response.stop, response.stop)


def _build_message(request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
    """Build the assistant's message. Its content is null in a refusal, and beside bare tool calls."""
    message: dict[str, Any] = {"role": "assistant", "content": None, "refusal": None}
    if response.stop == "refusal":
        message["refusal"] = response.text or DEFAULT_REFUSAL
    elif response.text or not response.calls:
        message["content"] = response.text
    if response.reasoning:
        # A request in OpenRouter's form gets the key that OpenRouter uses.
        key = "reasoning" if as_object(request.body.get("reasoning")) else "reasoning_content"
        message[key] = response.reasoning
    if response.calls:
        message["tool_calls"] = [_build_offered_call(request, call) for call in response.calls]
    return message


def _build_offered_call(request: ParsedRequest, call: RequestedCall) -> dict[str, Any]:
    """Build a call of the type that its tool was offered with."""
    custom_names = [text_at(tool.get("custom"), "name") for tool in objects_in(request.body.get("tools"))]
    if call.name in custom_names:
        return _build_custom_call(call.id, call.name, call.arguments)
    return _build_call(call.id, call.name, call.arguments)


def _build_call(call_id: str, name: str, arguments: str) -> dict[str, Any]:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _build_custom_call(call_id: str, name: str, arguments: str) -> dict[str, Any]:
    return {"id": call_id, "type": "custom", "custom": {"name": name, "input": arguments}}


def _build_usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached},
        "completion_tokens_details": {"reasoning_tokens": 0},
    }


def _read_usage(usage: dict[str, Any]) -> Usage:
    return Usage(
        count_at(usage, "prompt_tokens"),
        read_output_tokens(usage, "prompt_tokens", "completion_tokens"),
        count_at(usage.get("prompt_tokens_details"), "cached_tokens"),
    )


def _stream_events(body: dict[str, Any], *, scripted: bool, interleaved: bool = False) -> list[Event]:
    """Build the stream of a scripted or a recorded response.

    A scripted one also splits its refusal and its calls' arguments into deltas. A recorded one
    keeps them in one piece, since a compatible server may have given them any shape.
    """
    envelope: Event = body | {"object": "chat.completion.chunk", "choices": [], "usage": None}
    choice_defaults: dict[str, Any] = {"finish_reason": None}
    if scripted:
        del envelope["usage"]
        choice_defaults = {"logprobs": None, "finish_reason": None}
    events = []
    for choice in objects_in(body.get("choices")):
        deltas = _message_deltas(as_object(choice.get("message")), scripted=scripted, interleaved=interleaved)
        index = choice.get("index", 0)
        chunks = [{"index": index, "delta": delta, **choice_defaults} for delta in [*deltas, {}]]
        chunks[-1]["finish_reason"] = choice.get("finish_reason") or "stop"
        events += [envelope | {"choices": [chunk]} for chunk in chunks]
    if body.get("usage"):
        events.append(envelope | {"usage": body["usage"]})
    return events


def _message_deltas(message: dict[str, Any], *, scripted: bool, interleaved: bool) -> list[dict[str, Any]]:
    opening = {key: value for key, value in message.items() if key != "tool_calls"}
    deltas = [opening]
    split_keys = (*_REASONING_KEYS, "content", "refusal") if scripted else ("content",)
    for key in split_keys:
        if text := text_at(message, key):
            opening[key] = ""
            deltas += [{key: piece} for piece in split_text(text)]
    calls = [
        _split_call(index, call) if scripted and "function" in call else [call | {"index": index}]
        for index, call in enumerate(objects_in(message.get("tool_calls")))
    ]
    parts = interleave(calls) if interleaved else chain.from_iterable(calls)
    return deltas + [{"tool_calls": [part]} for part in parts]


def _split_call(index: int, call: dict[str, Any]) -> list[dict[str, Any]]:
    function = call["function"]
    return [
        {"index": index, **_build_call(call["id"], function["name"], "")},
        *({"index": index, "function": {"arguments": piece}} for piece in split_text(function["arguments"])),
    ]


def _join_message(deltas: list[dict[str, Any]]) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": None, "refusal": None}
    for key in ("content", "refusal", "reasoning", "reasoning_content"):
        if text := "".join(text_at(delta, key) for delta in deltas):
            message[key] = text
    if details := [detail for delta in deltas for detail in objects_in(delta.get("reasoning_details"))]:
        message["reasoning_details"] = details
    if calls := _join_calls(deltas):
        message["tool_calls"] = calls
    return message


def _join_calls(deltas: list[dict[str, Any]]) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = []
    open_calls: dict[int, dict[str, Any]] = {}
    for delta in deltas:
        for part in objects_in(delta.get("tool_calls")):
            index = count_at(part, "index")
            call_id = text_at(part, "id")
            # Some compatible servers give every call the index 0, or none.
            if index not in open_calls or call_id not in ("", open_calls[index]["id"]):
                build = _build_custom_call if part.get("type") == "custom" else _build_call
                open_calls[index] = build(call_id, "", "")
                calls.append(open_calls[index])
            _extend_call(open_calls[index], part)
    return calls


def _extend_call(call: dict[str, Any], part: dict[str, Any]) -> None:
    kind = call["type"]
    key = "input" if kind == "custom" else "arguments"
    call[kind]["name"] = call[kind]["name"] or text_at(part.get(kind), "name")
    call[kind][key] += text_at(part.get(kind), key)
    if part.get("extra_content"):  # Gemini's thought signature.
        call["extra_content"] = part["extra_content"]
