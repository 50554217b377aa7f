"""An agent that is an HTTP service: one that we start and keep, or one that is already running."""

import asyncio
import socket
import time
from contextlib import suppress
from typing import Any

import httpx

from evaluator.agents.base import Agent, AgentBroke, Stage, how_it_ended
from evaluator.agents.child import MAX_OUTPUT_BYTES
from evaluator.jsontext import as_text, brief, dump_json, json_or_text, utf8
from evaluator.suite.expressions import render
from evaluator.suite.values import MISSING, at_path
from evaluator.trace import Reply

_POLL_SECONDS = 0.02
_SECONDS_TO_DIE = 0.3


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class ServiceAgent(Agent):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        assert stage.keys.http
        self._keys = stage.keys.http
        self._body = ""

    def _fill(self, key: str, message: dict[str, Any]) -> Any:
        names = {**self.stage.addresses.names, **message, "port": self.stage.lasting.get("port")}
        return render(getattr(self._keys, key), names, self._keys.at(key))

    async def prepare(self, message: dict[str, Any], seconds: float) -> None:
        lasting = self.stage.lasting
        self.child = lasting.get("process")
        if not self._keys.start or (self.child and self.child.usable):
            return
        self.child = None
        waited, why, stderr = lasting.get("never ready", (0.0, "", ""))
        if seconds <= waited + 1:
            raise AgentBroke(why, stderr)  # Every later case would only wait as long again.
        port = lasting["port"] = _free_port()
        env = {"PORT": str(port), **self.stage.environment(message)}
        command = [as_text(word) for word in self._fill("start", message)]
        self.child = lasting["process"] = self.stage.launcher.start(
            command, self.stage.cwd(message), env, lasting=True
        )
        url, deadline = self._url(message), time.monotonic() + seconds * 0.95
        while not await _accepts(url):
            if self.child.exit_code is not None:
                raise AgentBroke(f"the service {how_it_ended(self.child.exit_code)} before it was ready")
            if time.monotonic() > deadline:
                why = f"the service never listened at {self._keys.url} in time. Does it use the port?"
                lasting["never ready"] = (seconds, why, self._logs())
                raise AgentBroke(*lasting["never ready"][1:])
            await asyncio.sleep(_POLL_SECONDS)

    def _url(self, message: dict[str, Any]) -> httpx.URL:
        url = as_text(self._fill("url", message))
        try:
            return httpx.URL(f"http://127.0.0.1:{self.stage.lasting['port']}{url}" if url[0] == "/" else url)
        except httpx.InvalidURL as error:
            raise AgentBroke(f"the agent's url {brief(url)} is not one: {error}") from None

    async def turn(self, message: dict[str, Any]) -> Reply:
        status = await self._post(message)
        value = json_or_text(self._body)
        reply = at_path(value, self._keys.reply or "reply")
        failed = status >= 400
        if 300 <= status < 400:
            raise AgentBroke(f"the service answered {status}, a redirect. Give the final address as its url")
        if reply is MISSING and self._keys.reply and not failed:
            raise AgentBroke(
                f'the service\'s answer has nothing at "{self._keys.reply}". Mend "reply" in http'
            )
        text = self._body if reply is MISSING else "" if reply is None else as_text(reply)
        self._body = ""
        logs = self._logs() + (f"\nThe service answered HTTP {status}." if failed else "")
        return Reply(text=value if isinstance(value, str) else text, error=failed, stderr=logs)

    async def _post(self, message: dict[str, Any]) -> int:
        url = self._url(message)
        body = self._fill("body", message) if self._keys.has("body") else message
        headers = {"content-type": "application/json"}
        headers.update(
            (name.lower(), as_text(value)) for name, value in self._fill("headers", message).items()
        )
        received = bytearray()
        try:
            # Certificates take 20 ms to load, and plain HTTP needs none.
            client = httpx.AsyncClient(timeout=None, trust_env=False, verify=url.scheme == "https")
            async with (
                client,
                client.stream("POST", url, content=utf8(dump_json(body)), headers=headers) as answer,
            ):
                async for chunk in answer.aiter_bytes():
                    received += chunk
                    if len(received) > MAX_OUTPUT_BYTES:
                        raise AgentBroke("the service answered with over 10 MB, which is the limit")
                self._body = received.decode(answer.encoding or "utf-8", "replace")
                return answer.status_code
        except httpx.HTTPError as error:
            raise AgentBroke(await self._why_no_answer(url, error)) from None

    async def _why_no_answer(self, url: httpx.URL, error: Exception) -> str:
        if self.child:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_DIE):
                    await self.child.gone()
            if self.child.exit_code is not None:
                return f"the service {how_it_ended(self.child.exit_code)} before it answered the turn"
        return (
            f"the service at {url.copy_with(userinfo=b'')} gave no answer ({error or type(error).__name__})"
        )

    def _logs(self) -> str:
        if self.child is None:
            return ""
        self.child.drain()
        return self.child.take_stdout()[-4096:] + self.child.take_stderr()

    def stop(self) -> Reply:
        if self.child:
            self.child.kill()
        return Reply(text=self._body, partial=True, stderr=self._logs())


async def _accepts(url: httpx.URL) -> bool:
    try:
        _, writer = await asyncio.open_connection(
            url.host, url.port or (443 if url.scheme == "https" else 80)
        )
    except OSError:
        return False
    writer.close()
    return True
