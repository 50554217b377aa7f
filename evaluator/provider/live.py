"""Answers that come from a real upstream."""

import httpx
from starlette.responses import Response

from evaluator.provider.exchange import Exchange
from evaluator.provider.relayed import Relayed, take_down
from evaluator.suite.model import Case


class LiveAnswers:
    """`heard` holds each request with what the agent was sent for it, in the order of the answers."""

    checks_requests = False

    def __init__(self, case: Case) -> None:
        self._case = case
        self.heard: list[tuple[Exchange, Relayed]] = []

    async def answer(self, exchange: Exchange) -> Response:
        vendor = exchange.protocol.name.partition("-")[0]
        url = getattr(self._case.suite.keys.live.upstreams, vendor).rstrip("/") + exchange.target
        async with httpx.AsyncClient(timeout=None, verify=url.startswith("https")) as client:
            sent = await client.post(url, json=exchange.request.body)
        media_type = sent.headers.get("content-type", "application/json")
        relayed = Relayed(status=sent.status_code, media_type=media_type, body=sent.content)
        take_down(exchange, relayed)
        self.heard.append((exchange, relayed))
        return Response(relayed.body, relayed.status, media_type=media_type)

    def finish(self) -> None:
        """A real model leaves nothing unused."""
