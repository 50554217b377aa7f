"""OpenAI's Chat Completions API."""

from itertools import count
from typing import Any

from evaluator.protocols.base import ModelResponse, ParsedRequest, UnsupportedResponse, WireProtocol
from evaluator.protocols.common import (
    CREATED,
    DEFAULT_REFUSAL,
    as_object,
    count_at,
    objects_in,
    openai_error,
    text_at,
    validated,
)
from evaluator.protocols.openai_chat_requests import read_messages, read_tools, validate_request
from evaluator.protocols.sse import frame, pieces
from evaluator.trace.messages import RequestedCall, Usage

# A real Chat Completions answer in neutral form. Only the first choice is read, and nothing is refused.


_STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    return next((each for each in objects_in(body.get("choices")) if not each.get("index")), {})


def must_buffer(event: dict[str, Any]) -> bool:
    choice = _first_choice(event)
    return bool(choice.get("finish_reason") or as_object(choice.get("delta")).get("tool_calls"))


def join_stream(events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    choices = [_first_choice(event) for event in events]
    deltas = [as_object(choice.get("delta")) for choice in choices]
    message: dict[str, Any] = {"role": "assistant"}
    for key in ("content", "refusal"):
        message[key] = "".join(text_at(delta, key) for delta in deltas) or None
    for key in ("reasoning", "reasoning_content"):
        if thought := "".join(text_at(delta, key) for delta in deltas):
            message[key] = thought
    calls: list[dict[str, Any]] = []
    open_calls: dict[int, dict[str, Any]] = {}
    for part in (part for delta in deltas for part in objects_in(delta.get("tool_calls"))):
        index, call_id = count_at(part, "index"), text_at(part, "id")
        # Some compatible servers give every call the index 0, or none.
        if index not in open_calls or call_id not in ("", open_calls[index]["id"]):
            open_calls[index] = {"id": call_id, "type": "function", "function": {"name": "", "arguments": ""}}
            calls.append(open_calls[index])
        function = open_calls[index]["function"]
        function["name"] = function["name"] or text_at(part.get("function"), "name")
        function["arguments"] += text_at(part.get("function"), "arguments")
    reason = next((text for choice in choices if (text := text_at(choice, "finish_reason"))), None)
    usage = next((event["usage"] for event in reversed(events) if event.get("usage")), None)
    choice = {
        "index": 0,
        "message": message | ({"tool_calls": calls} if calls else {}),
        "finish_reason": reason,
    }
    heading = events[0] if events else {}
    return heading | {"object": "chat.completion", "choices": [choice], "usage": usage}, reason is not None


def read_answer(body: dict[str, Any]) -> ModelResponse:
    choice, usage = _first_choice(body), as_object(body.get("usage"))
    message = as_object(choice.get("message"))
    (said,) = read_messages([message | {"role": "assistant"}])
    reason = text_at(choice, "finish_reason") or "stop"
    stop = "refusal" if message.get("refusal") else _STOPS.get(reason, reason)
    counts = Usage(
        count_at(usage, "prompt_tokens"),
        count_at(usage, "completion_tokens"),
        count_at(usage.get("prompt_tokens_details"), "cached_tokens"),
    )
    return ModelResponse(
        said.text, said.calls, "tool_use" if said.calls and stop == "end_turn" else stop, counts
    )


# OpenAI's Chat Completions API.


_FINISH_REASONS = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "stop"}
# The role and the first delta.
_DELTAS_BEFORE_CUT = 2


class OpenAIChat(WireProtocol):
    name = "openai-chat"

    def __init__(self) -> None:
        self._call_numbers = count(1)
        self._answer_numbers = count(1)
        self._sent_empty_answer = False

    @classmethod
    def serves(cls, path: str) -> bool:
        return path in ("/chat/completions", "/v1/chat/completions")

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        fields = as_object(body)
        request = ParsedRequest(
            model=text_at(fields, "model"),
            messages=read_messages(fields.get("messages")),
            tools=read_tools(fields.get("tools")),
            stream=fields.get("stream") is True,
            body=fields,
        )
        return validated(request, validate_request(body, self._sent_empty_answer))

    def new_call_id(self) -> str:
        return f"call_{next(self._call_numbers):024d}"

    def answer_body(self, request: ParsedRequest, answer: ModelResponse) -> dict[str, Any]:
        finish_reason = _finish_reason(answer)
        key, text = _spoken(answer)
        message: dict[str, Any] = {"role": "assistant", "content": None, "refusal": None, key: text}
        if answer.calls:
            message["tool_calls"] = [_call(call, call.arguments) for call in answer.calls]
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": finish_reason}
        heading = self._begin_answer(request, answer, "chat.completion")
        return heading | {"choices": [choice], "usage": _usage(answer.usage)}

    def answer_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        finish_reason = _finish_reason(answer)
        heading = self._begin_answer(request, answer, "chat.completion.chunk")
        frames = [_chunk(heading, delta) for delta in _deltas(answer)]
        frames.append(_chunk(heading, {}, finish_reason))
        if as_object(request.body.get("stream_options")).get("include_usage"):
            frames.append(frame(heading | {"choices": [], "usage": _usage(answer.usage)}))
        return [*frames, b"data: [DONE]\n\n"]

    def cut_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        heading = self._begin_answer(request, answer, "chat.completion.chunk")
        return [_chunk(heading, delta) for delta in _deltas(answer)[:_DELTAS_BEFORE_CUT]]

    def hear(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        return read_answer(body)

    def join_stream(self, events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
        return join_stream(events)

    def must_buffer(self, event: dict[str, Any]) -> bool:
        return must_buffer(event)

    def asking_for_usage(self, request: ParsedRequest) -> dict[str, Any]:
        options = as_object(request.body.get("stream_options"))
        if not request.stream or options.get("include_usage"):
            return request.body
        return request.body | {"stream_options": options | {"include_usage": True}}

    def error_frame(self) -> bytes:
        return frame(self.error_body(500))

    def error_body(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        return openai_error(status, message, code)

    def _begin_answer(self, request: ParsedRequest, answer: ModelResponse, kind: str) -> dict[str, Any]:
        self._sent_empty_answer |= _spoken(answer)[1] == ""
        answer_id = f"chatcmpl-{next(self._answer_numbers):024d}"
        return {"id": answer_id, "object": kind, "created": CREATED, "model": request.model}


def _finish_reason(answer: ModelResponse) -> str:
    if answer.stop == "pause_turn":
        raise UnsupportedResponse(
            "OpenAI Chat Completions has no pause_turn. "
            "Use another stop, or run this case with an agent on Anthropic Messages or Gemini."
        )
    return _FINISH_REASONS.get(answer.stop, answer.stop)


def _spoken(answer: ModelResponse) -> tuple[str, str | None]:
    """The field that carries the text, and its value, which is null beside bare calls."""
    if answer.stop == "refusal":
        return "refusal", answer.text or DEFAULT_REFUSAL
    return "content", answer.text or (None if answer.calls else "")


def _call(call: RequestedCall, arguments: str) -> dict[str, Any]:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _deltas(answer: ModelResponse) -> list[dict[str, Any]]:
    key, text = _spoken(answer)
    opening = {"role": "assistant", "content": None, "refusal": None, key: None if text is None else ""}
    deltas: list[dict[str, Any]] = [opening, *({key: piece} for piece in pieces(text or ""))]
    for index, call in enumerate(answer.calls):
        parts = [_call(call, ""), *({"function": {"arguments": piece}} for piece in pieces(call.arguments))]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    return deltas


def _chunk(heading: dict[str, Any], delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
    return frame(heading | {"choices": [choice]})


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached},
        "completion_tokens_details": {"reasoning_tokens": 0},
    }
