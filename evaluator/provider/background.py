"""Model requests that an agent makes beside its reply, such as one for a conversation's title."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from starlette.responses import Response

from evaluator._util.http import json_response
from evaluator.protocols import ModelResponse
from evaluator.provider.exchange import Exchange
from evaluator.provider.structured import UnfitAnswer, structured_response

_STAND_IN_TEXT = "OK"
_SECONDS_TO_REPLY = 1.0


class ReplyWatch:
    """Knows whether the current turn has its reply.

    `excusing` keeps a block's time from counting against the agent.
    """

    def __init__(self, excusing: Callable[[], AbstractContextManager[None]]) -> None:
        self._excusing = excusing
        self._replied = asyncio.Event()
        self._may_overtake = False

    def begin_turn(self, *, may_overtake: bool) -> None:
        """Start a turn. `may_overtake`: the agent lives on, so a late request can arrive before its reply."""
        self._replied.clear()
        self._may_overtake = may_overtake

    def note_reply(self) -> None:
        """Record that the turn's reply has come."""
        self._replied.set()

    @property
    def has_reply(self) -> bool:
        """Whether the turn's reply has come."""
        return self._replied.is_set()

    async def replies_unanswered(self) -> bool:
        """Hold a request for a moment, and say whether the agent replied without its answer.

        A request that is sent along with the reply may arrive on either side of it. This treats both alike.
        """
        if self._may_overtake and not self.has_reply:
            with self._excusing(), suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_REPLY):
                    await self._replied.wait()
                    return True
        return self.has_reply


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
