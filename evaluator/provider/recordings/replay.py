"""Answers that come from the case's recording."""

import time
from collections.abc import Mapping

from starlette.responses import Response

from evaluator.provider.exchange import RETRY_AT_ONCE, Exchange
from evaluator.provider.modes import recording_path
from evaluator.provider.recordings.matching import Entries, Matcher, difference, distance
from evaluator.provider.recordings.placeholders import Placeholders
from evaluator.provider.recordings.questions import request_key
from evaluator.provider.recordings.storage import read_recording
from evaluator.provider.recordings.streams import relayed_as_asked
from evaluator.provider.relayed import for_agent, record_response
from evaluator.suite.model import Case
from evaluator.suite.source import display_path
from evaluator.time_limit import TimeLimitExceeded, time_limit
from evaluator.trace import Problem, Recorder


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
        self._cure = f"If the change is meant, record again: {command}"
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
            f'Text that changes by itself belongs in "live.ignore". {self._cure}'
        )
