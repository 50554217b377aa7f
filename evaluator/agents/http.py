"""An agent that is an HTTP service: one that we start and keep, or one that is already running."""

import asyncio
import re
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import httpx

from evaluator._util.json import as_text, brief, dump_json, json_or_text, utf8
from evaluator.agents.base import OUTPUT_EXCEEDED, Agent, AgentContext, AgentError, describe_exit
from evaluator.agents.process import MAX_OUTPUT_BYTES
from evaluator.suite.expressions import render
from evaluator.suite.matchers import MISSING, at_path
from evaluator.trace import Reply

# Tells a service's real answer from the result of a mistake in `url` or `reply`.


WHOLE_BODY = "."
_MADE_UP_PATH = "/agent-eval-no-such-path"
_SECONDS_TO_PROBE = 5
_BYTES_COMPARED = 64 * 1024
_PATHS_SUGGESTED = 5


def _texts(body: Any) -> Iterator[tuple[str, str]]:
    """Each text that isn't blank inside an object or list, after its dotted path, shallowest first."""
    queue = [("", body)]
    for path, value in queue:
        if isinstance(value, (dict, list)):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            queue.extend((f"{path}.{key}", item) for key, item in items)
        elif path and isinstance(value, str) and value.strip():
            yield path[1:], value.strip()


def echo_path(body: Any, said: Any) -> str | None:
    """Where the body repeats the turn's input."""
    if not isinstance(said, str):
        return None
    return next((path for path, text in _texts(body) if text == said.strip()), None)


def where_text_is(body: Any, said: Any) -> str:
    """A sentence to append, or nothing."""
    echo = said.strip() if isinstance(said, str) else None
    paths = islice((brief(path) for path, text in _texts(body) if text != echo), _PATHS_SUGGESTED)
    return f". There is text at {listed}" if (listed := ", ".join(paths)) else ""


def client_for(url: httpx.URL) -> httpx.AsyncClient:
    # Certificates take 20 ms to load, and plain HTTP needs none.
    return httpx.AsyncClient(timeout=None, trust_env=False, verify=url.scheme == "https")


async def is_no_route(url: httpx.URL, headers: dict[str, str], answer: httpx.Response, body: str) -> bool:
    """Whether a 404 or 405 came from the service's router, and not from the agent."""
    if answer.status_code == 405 and "allow" in answer.headers:
        return not _allows_post(answer)
    elsewhere = url.copy_with(path=_MADE_UP_PATH)
    # Not the turn's body: a service that ignores the path would act on it twice.
    other, text = await _probe("POST", elsewhere, headers, b"{}")
    if other is None or other.status_code != answer.status_code:
        return False
    if _gist(text.replace(_MADE_UP_PATH, url.path)) != _gist(body):
        return False
    # An agent may raise its framework's stock 404, but then the router knows the path.
    here, _ = await _probe("OPTIONS", url, headers)
    return not _allows_post(here) or _allows_post((await _probe("OPTIONS", elsewhere, headers))[0])


def _allows_post(answer: httpx.Response | None) -> bool:
    return answer is not None and "POST" in answer.headers.get("allow", "").upper()


def _gist(text: str) -> str:
    """Without times and request ids, which differ between two copies of one error page."""
    return re.sub(r"[0-9a-f-]{8,}|\d+", "", text[: _BYTES_COMPARED // 8])[: _BYTES_COMPARED // 16]


async def _probe(
    method: str, url: httpx.URL, headers: dict[str, str], content: bytes = b""
) -> tuple[httpx.Response | None, str]:
    received = bytearray()
    try:
        async with (
            asyncio.timeout(_SECONDS_TO_PROBE),
            client_for(url) as client,
            client.stream(method, url, content=content, headers=headers) as answer,
        ):
            async for chunk in answer.aiter_bytes():
                received += chunk
                if len(received) > _BYTES_COMPARED:
                    break
            return answer, received.decode(answer.encoding or "utf-8", "replace")
    except (httpx.HTTPError, TimeoutError):
        return None, ""


# An agent that is an HTTP service: one that we start and keep, or one that is already running.


_POLL_SECONDS = 0.02
_SECONDS_TO_DIE = 0.3


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class ServiceAgent(Agent):
    def __init__(self, stage: AgentContext) -> None:
        super().__init__(stage)
        assert stage.config.http
        self._keys = stage.config.http
        self._unusable: str | None = None

    def _fill(self, key: str, message: dict[str, Any]) -> Any:
        names = {**self.stage.addresses.names, **message, "port": self.stage.persistent.get("port")}
        return render(getattr(self._keys, key), names, self._keys.at(key))

    async def prepare(self, message: dict[str, Any], seconds: float) -> None:
        persistent = self.stage.persistent
        self.child = persistent.get("process")
        if not self._keys.start or (self.child and self.child.usable):
            return
        self.child = None
        waited, why, stderr = persistent.get("never ready", (0.0, "", ""))
        if seconds <= waited + 1:
            raise AgentError(why, stderr)  # Every later case would only wait as long again.
        port = persistent["port"] = _free_port()
        env = {"PORT": str(port), **self.stage.environment(message)}
        command = [as_text(word) for word in self._fill("start", message)]
        self.child = persistent["process"] = self.stage.launcher.start(
            command, self.stage.cwd(message), env, persistent=True
        )
        url, deadline = self._url(message), time.monotonic() + seconds * 0.95
        while not await _accepts(url):
            if self.child.exit_code is not None:
                raise AgentError(f"the service {describe_exit(self.child.exit_code)} before it was ready")
            if time.monotonic() > deadline:
                why = f"the service never listened at {_shown(url)} in time. Does it use the port?"
                persistent["never ready"] = (seconds, why, self._logs())
                raise AgentError(*persistent["never ready"][1:])
            await asyncio.sleep(_POLL_SECONDS)

    def _url(self, message: dict[str, Any]) -> httpx.URL:
        url = as_text(self._fill("url", message))
        try:
            return httpx.URL(
                f"http://127.0.0.1:{self.stage.persistent['port']}{url}" if url[0] == "/" else url
            )
        except httpx.InvalidURL as error:
            raise AgentError(f"the agent's url {brief(url)} is not a valid URL: {error}") from None

    async def turn(self, message: dict[str, Any]) -> Reply:
        url, headers = self._url(message), {"content-type": "application/json"}
        headers.update(
            (name.lower(), as_text(value)) for name, value in self._fill("headers", message).items()
        )
        sent = self._fill("body", message) if self._keys.has("body") else message
        answer, body = await self._post(url, headers, sent)
        if self.child and self.child.output_exceeded:
            raise AgentError(OUTPUT_EXCEEDED)
        status = answer.status_code
        if status in (404, 405) and await is_no_route(url, headers, answer, body):
            self._unusable = ""
            raise AgentError(
                f"the agent failed to start: the service takes no POST at {_shown(url)} "
                f'(HTTP {status}). Fix "url" in http'
            )
        self._unusable = body
        if 300 <= status < 400:
            raise AgentError(f"the service answered {status}, a redirect. Give the final address as its url")
        failed = status >= 400
        text = self._reply_in(body, message["input"], failed)
        self._unusable = None
        logs = self._logs() + (f"\nThe service answered HTTP {status}." if failed else "")
        return Reply(text=text, error=failed, stderr=logs)

    def _reply_in(self, body: str, said: Any, failed: bool) -> str:
        value, path = json_or_text(body), self._keys.reply
        reply = MISSING if path == WHOLE_BODY else at_path(value, path or "reply")
        if reply is not MISSING:
            return "" if reply is None else as_text(reply)
        if path != WHOLE_BODY and not failed:
            if path:
                raise AgentError(
                    f'the service\'s answer has nothing at "{path}". Fix "reply" in http'
                    + where_text_is(value, said)
                )
            if (echo := echo_path(value, said)) is not None:
                raise AgentError(
                    f"the service's answer repeats the input at {brief(echo)}, which would count as the "
                    f'agent\'s words. Set "reply" in http to the reply\'s path, or to "{WHOLE_BODY}" for the '
                    f"whole body{where_text_is(value, said)}"
                )
        return value if isinstance(value, str) else body

    async def _post(self, url: httpx.URL, headers: dict[str, str], body: Any) -> tuple[httpx.Response, str]:
        received = bytearray()
        try:
            async with (
                client_for(url) as client,
                client.stream("POST", url, content=utf8(dump_json(body)), headers=headers) as answer,
            ):
                async for chunk in answer.aiter_bytes():
                    received += chunk
                    if len(received) > MAX_OUTPUT_BYTES:
                        raise AgentError("the service answered with over 10 MB, which is the limit")
                return answer, received.decode(answer.encoding or "utf-8", "replace")
        except httpx.HTTPError as error:
            raise AgentError(await self._why_no_answer(url, error)) from None

    async def _why_no_answer(self, url: httpx.URL, error: Exception) -> str:
        if self.child and self.child.output_exceeded:
            return OUTPUT_EXCEEDED
        if self.child:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_DIE):
                    await self.child.gone()
            if self.child.exit_code is not None:
                return f"the service {describe_exit(self.child.exit_code)} before it answered the turn"
        return f"the service at {_shown(url)} gave no answer ({error or type(error).__name__})"

    def _logs(self) -> str:
        if self.child is None:
            return ""
        self.child.drain()
        return self.child.take_stdout()[-4096:] + self.child.take_stderr()

    def stop(self) -> Reply:
        if self.child:
            self.child.kill()
        if self._unusable is not None:
            # It answered in full and the mistake is in the suite, so its log explains nothing.
            return Reply(text=self._unusable)
        return Reply(text="", partial=True, stderr=self._logs())


def _shown(url: httpx.URL) -> httpx.URL:
    """Without the parts that may hold a secret."""
    return url.copy_with(userinfo=b"", query=None)


async def _accepts(url: httpx.URL) -> bool:
    try:
        _, writer = await asyncio.open_connection(
            url.host, url.port or (443 if url.scheme == "https" else 80)
        )
    except OSError:
        return False
    writer.close()
    return True
