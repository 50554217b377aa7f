"""OpenAI's Responses API."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from evaluator.conversation import Usage
from evaluator.protocols.base import (
    InvalidRequest,
    ModelResponse,
    ParsedRequest,
    UnsupportedResponse,
    WireProtocol,
)
from evaluator.protocols.openai_common import CREATED, DEFAULT_REFUSAL, openai_error
from evaluator.protocols.openai_responses import answers
from evaluator.protocols.openai_responses.requests import read_messages, read_tools
from evaluator.protocols.openai_responses.rules import validate_pairing, validate_request
from evaluator.protocols.openai_responses.store import Item, Store, conversation_of
from evaluator.protocols.openai_responses.streams import opening_frames, whole_frames
from evaluator.protocols.rules import validated
from evaluator.protocols.shapes import as_object, objects_in, text_at
from evaluator.protocols.sse import frame
from evaluator.protocols.statuses import status_message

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
        return answers.read_answer(body)

    def join_stream(self, events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
        return answers.join_stream(events)

    def must_buffer(self, event: dict[str, Any]) -> bool:
        return answers.must_buffer(event)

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
