"""Handles the model requests that an agent makes beside its reply, such as one for a conversation's title."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

from starlette.responses import Response

from evaluator._util.http import json_response
from evaluator.protocols import ModelResponse
from evaluator.provider.exchange import Exchange
from evaluator.provider.structured import UnfitAnswer, structured_response
from evaluator.suite.config.case import ScriptStep
from evaluator.suite.expressions import evaluate, expression_time_limit
from evaluator.suite.model import Case

_STAND_IN_TEXT = "OK"
_SECONDS_TO_REPLY = 1.0


class ReplyWatch:
    """Tracks whether the current turn has its reply.

    `excusing` keeps a block's time from counting against the agent.
    """

    def __init__(self, excusing: Callable[[], AbstractContextManager[None]]) -> None:
        self._excusing = excusing
        self._replied = asyncio.Event()
        self._may_overtake = False

    def begin_turn(self, *, may_overtake: bool) -> None:
        """Start a turn.

        With `may_overtake`, the agent keeps running after its reply, so a later request may arrive first.
        """
        self._replied.clear()
        self._may_overtake = may_overtake

    def note_reply(self) -> None:
        """Record that the turn's reply has come."""
        self._replied.set()

    @property
    def has_reply(self) -> bool:
        """Whether the turn's reply has come."""
        return self._replied.is_set()

    async def wait_for_reply(self) -> bool:
        """Wait a moment for the turn's reply, and say whether it has come.

        A request that is sent with the reply may arrive just before or just after it. Both count as late.
        """
        if self._may_overtake and not self.has_reply:
            with self._excusing(), suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_REPLY):
                    await self._replied.wait()
                    return True
        return self.has_reply


class BackgroundSteps:
    """Matches requests to a case's `background` steps. A step's `times` counts anew in each turn."""

    def __init__(self, case: Case) -> None:
        self._steps = case.config.background
        self._uses: Counter[tuple[int, int]] = Counter()

    def match(self, exchange: Exchange, variables: dict[str, Any], seconds: float) -> ScriptStep | None:
        """Use the first step that applies, and mark the request. Raises EvaluationError."""
        for index, step in enumerate(self._steps):
            place = (exchange.recorder.turn, index)
            if step.has("times") and self._uses[place] == step.times:
                continue
            with expression_time_limit(seconds):
                applies = step.when and evaluate(step.when, variables, step.at("when"))
            if applies:
                self._uses[place] += 1
                exchange.mark_background()
                return step
        return None


def answer_in_background(exchange: Exchange) -> Response:
    """Mark a request as a background one, and answer it with a stand-in."""
    exchange.mark_background()
    response = ModelResponse(_STAND_IN_TEXT)
    with suppress(UnfitAnswer):
        response = structured_response(exchange, {}, _STAND_IN_TEXT)
    exchange.record_answer(response)
    if exchange.request.stream:
        codec = exchange.request.codec
        stream = codec.encode(exchange.protocol.build_stream(exchange.request, response))
        return Response(stream, media_type=codec.media_type)
    return json_response(exchange.protocol.build_body(exchange.request, response))
