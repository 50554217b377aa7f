"""What a live run heard, as the exchanges of a recording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evaluator.jsontext import json_or_text
from evaluator.protocols.sse import events_in
from evaluator.provider.exchange import Exchange
from evaluator.provider.recordings.placeholders import Placeholders
from evaluator.provider.recordings.questions import request_key
from evaluator.provider.recordings.storage import Recorded
from evaluator.provider.relayed import RawResponse
from evaluator.trace import ModelAnswer, ModelRequest, Trace


@dataclass(frozen=True)
class LiveCapture:
    """One live run of a case. `own` holds the values that were this run's alone, by name."""

    heard: Sequence[tuple[Exchange, RawResponse]]
    own: Mapping[str, str]

    def is_whole(self, trace: Trace) -> bool:
        answered = {exchange.number for exchange, relayed in self.heard if not relayed.cut}
        return not any(answer.fault for answer in trace.of(ModelAnswer)) and all(
            request.n in answered for request in trace.of(ModelRequest) if not request.rejected
        )

    def exchanges(self) -> tuple[Recorded, ...]:
        """In the order of the requests. Raises SecretInAnswer."""
        return tuple(self._recorded(*each) for each in sorted(self.heard, key=lambda each: each[0].number))

    def _recorded(self, exchange: Exchange, relayed: RawResponse) -> Recorded:
        placeholders = Placeholders(self.own)
        question = request_key(exchange, placeholders.hide_in_request)
        turn = exchange.recorder.events[exchange.number - 1].turn
        text = relayed.body.decode("utf-8-sig", "replace")
        value = json_or_text(text)
        if relayed.status != 200 or isinstance(value, dict):
            body = placeholders.hide_in_answer(value if isinstance(value, (dict, list)) else text)
            return Recorded(turn=turn, question=question, status=relayed.status, body=body)
        events = [e for e in (value if isinstance(value, list) else events_in(text)) if isinstance(e, dict)]
        return Recorded(turn=turn, question=question, stream=placeholders.hide_in_stream(events))
