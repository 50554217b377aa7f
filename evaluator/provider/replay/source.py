"""Answers that come from the case's recording."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from starlette.responses import Response

from evaluator._util.json import as_text, dump_json, utf8
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator.errors import display_path
from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.openai_responses import OpenAIResponses, response_events
from evaluator.protocols.sse import frame, pieces
from evaluator.provider.exchange import RETRY_AT_ONCE, Exchange, RawResponse, for_agent, record_response
from evaluator.provider.modes import recording_path
from evaluator.provider.replay.placeholders import Placeholders
from evaluator.provider.replay.request_key import Entries, Matcher, difference, distance, request_key
from evaluator.provider.replay.storage import read_recording
from evaluator.suite.model import Case
from evaluator.trace import Problem, Recorder

# A recorded answer in the form that the agent now asks for, streamed or whole.


Json = dict[str, Any]


def relayed_as_asked(exchange: Exchange, status: int, body: Any, stream: list[Json] | None) -> RawResponse:
    protocol, request = exchange.protocol, exchange.request
    if status != 200 or not request.stream:
        whole = protocol.join_stream(stream)[0] if stream else body
        media_type = "text/plain" if isinstance(whole, str) else "application/json"
        return RawResponse(status=status, media_type=media_type, body=utf8(as_text(whole)))
    named = isinstance(protocol, (Anthropic, OpenAIResponses))
    frames = [
        frame(each, text_at(each, "type") if named else "") for each in stream or _split(exchange, body)
    ]
    if isinstance(protocol, OpenAIChat):
        frames.append(b"data: [DONE]\n\n")
    data, media_type = protocol.stream_body(request, frames, cut=False)
    return RawResponse(status=status, media_type=media_type, body=data)


def _split(exchange: Exchange, body: Json) -> list[Json]:
    if isinstance(exchange.protocol, Anthropic):
        return list(_anthropic_events(body))
    if isinstance(exchange.protocol, OpenAIResponses):
        return response_events(body)
    if isinstance(exchange.protocol, OpenAIChat):
        return _chat_chunks(body)
    return [body]


def _anthropic_events(message: Json) -> Iterator[Json]:
    stop = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details") if key in message}
    yield {"type": "message_start", "message": message | dict.fromkeys(stop) | {"content": []}}
    for index, block in enumerate(objects_in(message.get("content"))):
        opened, deltas = dict(block), []
        for key in ("text", "thinking", "signature"):
            if text := text_at(block, key):
                opened[key] = ""
                parts = [text] if key == "signature" else pieces(text)
                deltas += [{"type": f"{key}_delta", key: part} for part in parts]
        if isinstance(block.get("input"), dict):
            opened["input"] = {}
            deltas += [
                {"type": "input_json_delta", "partial_json": p} for p in pieces(dump_json(block["input"]))
            ]
        yield {"type": "content_block_start", "index": index, "content_block": opened}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": stop, "usage": as_object(message.get("usage"))}
    yield {"type": "message_stop"}


def _chat_chunks(body: Json) -> list[Json]:
    heading: Json = body | {"object": "chat.completion.chunk", "choices": [], "usage": None}
    chunks = []
    for choice in objects_in(body.get("choices")):
        message = dict(as_object(choice.get("message")))
        texts = pieces(text_at(message, "content"))
        calls = objects_in(message.pop("tool_calls", None))
        deltas = [
            message | ({"content": ""} if texts else {}),
            *({"content": text} for text in texts),
            *({"tool_calls": [call | {"index": index}]} for index, call in enumerate(calls)),
            {},
        ]
        for delta in deltas:
            reason = None if delta is not deltas[-1] else choice.get("finish_reason") or "stop"
            part = {"index": choice.get("index", 0), "delta": delta, "finish_reason": reason}
            chunks.append(heading | {"choices": [part]})
    return [*chunks, heading | {"usage": body["usage"]}] if body.get("usage") else chunks


# Answers that come from the case's recording.


class ReplaySource:
    """`own` holds this run's values by name, and `command` records the case again. Raises InvalidInput."""

    checks_requests = False

    def __init__(
        self, case: Case, recorder: Recorder, own: Mapping[str, str], command: str, deadline: float
    ) -> None:
        self._case = case
        self._recorder = recorder
        self._own = own
        self._deadline = deadline
        self._cure = f"If the change is intended, record again: {command}"
        self._file = display_path(recording_path(case))
        self._exchanges = read_recording(recording_path(case), command).exchanges
        self._matcher = Matcher(case.suite.config.live.ignore)
        self._recorded: list[Entries] = []
        self._unused = list(range(len(self._exchanges)))
        self._requests = 0

    async def answer(self, exchange: Exchange) -> Response:
        self._requests += 1
        placeholders = Placeholders(self._own)
        question = request_key(exchange, placeholders.hide_in_request)
        try:
            with time_limit(self._deadline - time.monotonic()):
                self._recorded = self._recorded or [
                    self._matcher.entries(e.question) for e in self._exchanges
                ]
                asked = self._matcher.entries(question)
        except TimeLimitExceeded:
            message = 'the case ran out of time while "live.ignore" was applied. Simplify its patterns'
            return exchange.give_up("evaluation_error", message, self._case.suite.config.live.at("ignore"))
        same = [index for index in self._unused if self._recorded[index] == asked]
        if not same:
            return exchange.give_up("recording_mismatch", self._why_unmatched(asked), self._case.source)
        # Parallel requests may differ only in what is ignored, and each should still get its own answer.
        index = next((each for each in same if self._exchanges[each].question == question), same[0])
        self._unused.remove(index)
        found = self._exchanges[index]
        relayed = relayed_as_asked(exchange, found.status, *placeholders.restore([found.body, found.stream]))
        record_response(exchange, relayed)
        return Response(for_agent(exchange, relayed.body), relayed.status, RETRY_AT_ONCE, relayed.media_type)

    def finish(self) -> None:
        counted = {turn for turn, expected in self._case.expectations if expected.has("model_calls")}
        if None not in counted and any(self._exchanges[index].turn not in counted for index in self._unused):
            message = (
                f"the agent made only {self._requests} of the {len(self._exchanges)} model requests in "
                f'{self._file}. If it may stop early, expect "model_calls". {self._cure}'
            )
            file, line = self._case.source
            self._recorder.add(Problem(check="recording_mismatch", message=message, file=file, line=line))

    def _why_unmatched(self, asked: Entries) -> str:
        request = f"model request {self._requests}"
        if asked in self._recorded:
            return f"{request} repeats an earlier one more often than in {self._file}. {self._cure}"
        if not self._unused:
            return f"{request} goes beyond the {len(self._exchanges)} in {self._file}. {self._cure}"
        nearest = min((self._recorded[index] for index in self._unused), key=lambda e: distance(e, asked))
        return (
            f"{request} differs from {self._file} (- recorded, + now):\n{difference(nearest, asked)}\n"
            f'Text that changes between runs belongs in "live.ignore". {self._cure}'
        )
