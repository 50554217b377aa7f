"""Serves model responses from the case's recording."""

from collections.abc import Callable, Mapping
from typing import Any

from starlette.responses import Response

from evaluator._util.json import as_text, utf8
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator.errors import display_path
from evaluator.protocols.stream_codecs import Event
from evaluator.provider.background import ReplyWatch, answer_in_background
from evaluator.provider.exchange import RETRY_AT_ONCE, Exchange, RawResponse
from evaluator.provider.modes import recording_path
from evaluator.provider.replay.placeholders import Placeholders
from evaluator.provider.replay.request_key import (
    Entries,
    Matcher,
    adapt_to_recording,
    build_request_key,
    count_differences,
    format_diff,
)
from evaluator.provider.replay.storage import RecordedExchange, read_recording
from evaluator.suite.model import Case
from evaluator.trace import Problem, Recorder


class ReplaySource:
    """Responds to each model request with the recorded response to a matching one.

    `volatile_values` holds this run's own values by name, and `command` records the case again.
    Raises InvalidInput if the recording is damaged.
    """

    validates_requests = False

    def __init__(
        self,
        case: Case,
        recorder: Recorder,
        volatile_values: Mapping[str, str],
        command: str,
        seconds_left: Callable[[], float],
        watch: ReplyWatch,
    ) -> None:
        self._case = case
        self._recorder = recorder
        self._volatile_values = volatile_values
        self._seconds_left = seconds_left
        self._watch = watch
        self._hint = f"If the change is intended, record again: {command}"
        self._file = display_path(recording_path(case))
        self._exchanges = read_recording(recording_path(case), command).exchanges
        self._matcher = Matcher(case.suite.config.live.ignore)
        self._recorded_entries: list[Entries] = []
        self._unused = list(range(len(self._exchanges)))
        self._request_count = 0

    async def respond(self, exchange: Exchange) -> Response:
        """Return the recorded response, or fail the case if no unused request matches."""
        self._request_count += 1
        placeholders = Placeholders(self._volatile_values)
        key = build_request_key(exchange, placeholders.hide_in_request)
        key = adapt_to_recording(key, [item.key for item in self._exchanges])
        try:
            with time_limit(self._seconds_left()):
                if not self._recorded_entries:
                    self._recorded_entries = [self._matcher.entries(item.key) for item in self._exchanges]
                entries = self._matcher.entries(key)
        except TimeLimitExceeded:
            message = 'the case ran out of time while "live.ignore" was applied. Simplify its patterns'
            return exchange.fail_case("evaluation_error", message, self._case.suite.config.live.at("ignore"))
        matches = [index for index in self._unused if self._recorded_entries[index] == entries]
        if not matches:
            message = self._mismatch_message(entries)
            if await self._watch.wait_for_reply():
                return answer_in_background(exchange)
            return exchange.fail_case("recording_mismatch", message, self._case.source)
        # Parallel requests may differ only in what is ignored, and each should still get its own response.
        best = next((index for index in matches if self._exchanges[index].key == key), matches[0])
        self._unused.remove(best)
        raw = replay_response(exchange, self._exchanges[best], placeholders)
        exchange.record_response(raw)
        return Response(exchange.for_agent(raw.body), raw.status, RETRY_AT_ONCE, raw.media_type)

    def finish(self) -> None:
        """Record a mismatch if recorded requests were never made, unless the case expects a count."""
        counted_turns = {turn for turn, expected in self._case.expectations if expected.has("model_calls")}
        if None in counted_turns:
            return
        if any(self._exchanges[index].turn not in counted_turns for index in self._unused):
            message = (
                f"the agent made only {self._request_count} of the {len(self._exchanges)} model requests in "
                f'{self._file}. If it may stop early, expect "model_calls". {self._hint}'
            )
            file, line = self._case.source
            self._recorder.add(Problem(check="recording_mismatch", message=message, file=file, line=line))

    def _mismatch_message(self, entries: Entries) -> str:
        request = f"model request {self._request_count}"
        if entries in self._recorded_entries:
            return f"{request} repeats an earlier one more often than in {self._file}. {self._hint}"
        if not self._unused:
            return f"{request} goes beyond the {len(self._exchanges)} in {self._file}. {self._hint}"
        candidates = [self._recorded_entries[index] for index in self._unused]
        nearest = min(candidates, key=lambda recorded: count_differences(recorded, entries))
        return (
            f"{request} differs from {self._file} (- recorded, + now):\n{format_diff(nearest, entries)}\n"
            f'Text that changes between runs belongs in "live.ignore". {self._hint}'
        )


def replay_response(
    exchange: Exchange, recorded: RecordedExchange, placeholders: Placeholders
) -> RawResponse:
    """Write a recorded response in the form that the agent now asks for, streamed or not."""
    body: Any = placeholders.restore(recorded.body)
    events: list[Event] | None = placeholders.restore(recorded.stream)
    if recorded.status == 200 and exchange.request.stream:
        codec = exchange.request.codec
        stream = codec.encode(events or exchange.protocol.split_body(body))
        return RawResponse(status=200, media_type=codec.media_type, body=stream)
    if events:
        body = exchange.protocol.join_stream(events).body
    media_type = "text/plain" if isinstance(body, str) else "application/json"
    return RawResponse(status=recorded.status, media_type=media_type, body=utf8(as_text(body)))
