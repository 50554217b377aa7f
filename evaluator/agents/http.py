"""An agent that is an HTTP service: one that we start and keep, or one that is already running."""

import asyncio
import re
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import httpx

from evaluator._util.json import as_text, brief, dump_json, json_or_text, utf8
from evaluator.agents.background import Background, is_computing
from evaluator.agents.base import OUTPUT_EXCEEDED, Agent, AgentContext, AgentError, describe_exit
from evaluator.agents.error_bodies import holds_only_error
from evaluator.agents.process import MAX_OUTPUT_BYTES, ChildProcess
from evaluator.suite.expressions import render
from evaluator.suite.matchers import MISSING, value_at_path
from evaluator.trace import Reply
from evaluator.trace.crashes import PHP_FATAL_ERROR

# The value of `reply` that takes the complete body as the reply.
_WHOLE_BODY = "."
_POLL_SECONDS = 0.02
_SECONDS_TO_DIE = 0.3
_STDOUT_KEPT = 4096
_MADE_UP_PATH = "/agent-eval-no-such-path"
_SECONDS_TO_PROBE = 5
_BYTES_COMPARED = 64 * 1024
_PATHS_SUGGESTED = 5


@dataclass(frozen=True)
class _FailedStart:
    """A service that didn't listen within `seconds`. Later cases fail at once instead of waiting again."""

    seconds: float
    message: str
    logs: str


@dataclass(frozen=True)
class _Response:
    """A service's response. It is `truncated` if its body passed the limit that it was read with."""

    status: int
    headers: httpx.Headers
    body: str
    truncated: bool

    @property
    def allows_post(self) -> bool:
        return "POST" in self.headers.get("allow", "").upper()


class HttpAgent(Agent):
    """Posts each turn to a service. A service that we start is kept from case to case."""

    def __init__(self, context: AgentContext) -> None:
        super().__init__(context)
        assert context.config.http
        self._config = context.config.http
        # The body of a complete response from which the suite's `url` or `reply` gave no reply.
        self._unusable_body: str | None = None

    async def prepare(self, message: dict[str, Any], seconds: float) -> None:
        """Start the service, unless it is running, and wait until it listens."""
        persistent = self.context.persistent
        self.child = persistent.get("process")
        if not self._config.start or (self.child and self.child.usable):
            return
        self.child = None
        failed = persistent.get("failed start", _FailedStart(0.0, "", ""))
        if seconds <= failed.seconds + 1:
            raise AgentError(failed.message, failed.logs)
        persistent["port"] = _free_port()
        self.child = persistent["process"] = await self.start(message)
        await self._wait_until_listening(self.child, self._url(message), seconds)

    async def start(self, message: dict[str, Any]) -> ChildProcess:
        env = {"PORT": str(self.context.persistent["port"]), **self.context.environment(message)}
        command = [as_text(word) for word in self._render("start", message)]
        return self.context.launcher.start(command, self.context.cwd(message), env, persistent=True)

    async def turn(self, message: dict[str, Any]) -> Reply:
        url = self._url(message)
        headers = {"content-type": "application/json"}
        for name, value in self._render("headers", message).items():
            headers[name.lower()] = as_text(value)
        request_body = self._render("body", message) if self._config.has("body") else message
        response = await self._post(url, headers, request_body)
        if await _is_missing_route(url, headers, response):
            self._unusable_body = ""
            raise AgentError(
                f"the agent failed to start: the service takes no POST at {_display_url(url)} "
                f'(HTTP {response.status}). Fix "url" in http'
            )
        self._unusable_body = response.body
        is_error = response.status >= 400 or self._hides_error(response)
        text = self._reply_text(response, message["input"], is_error)
        self._unusable_body = None
        if is_error:
            logs = f"{self._take_logs()}\nThe service answered HTTP {response.status}."
            return Reply(text=text, error=True, stderr=logs)
        return Reply(text=text, stderr=self._take_logs())

    async def background(self) -> Background:
        if self.child is None:
            return Background(may_act=True)
        if self.child.exit_code:
            raise AgentError(f"the service {describe_exit(self.child.exit_code)} after its reply")
        return Background(may_act=True, is_computing=is_computing(self.child.pid))

    def stop(self) -> Reply:
        if self.child:
            self.child.kill()
        if self._unusable_body is not None:
            # It answered in full and the mistake is in the suite, so its log explains nothing.
            return Reply(text=self._unusable_body)
        return Reply(text="", partial=True, stderr=self._take_logs())

    def _render(self, key: str, message: dict[str, Any]) -> Any:
        """Return a key of the `http` block with its templates filled in."""
        names = {**self.context.addresses.urls, **message, "port": self.context.persistent.get("port")}
        return render(getattr(self._config, key), names, self._config.at(key))

    def _url(self, message: dict[str, Any]) -> httpx.URL:
        url = as_text(self._render("url", message))
        try:
            if url[0] == "/":
                return httpx.URL(f"http://127.0.0.1:{self.context.persistent['port']}{url}")
            return httpx.URL(url)
        except httpx.InvalidURL as error:
            raise AgentError(f"the agent's url {brief(url)} is not a valid URL: {error}") from None

    async def _wait_until_listening(self, child: ChildProcess, url: httpx.URL, seconds: float) -> None:
        deadline = time.monotonic() + seconds * 0.95
        while not await _accepts_connections(url):
            if child.exit_code is not None:
                raise AgentError(f"the service {describe_exit(child.exit_code)} before it was ready")
            if time.monotonic() > deadline:
                message = f"the service never listened at {_display_url(url)} in time. Does it use the port?"
                failed = _FailedStart(seconds, message, self._take_logs())
                self.context.persistent["failed start"] = failed
                raise AgentError(failed.message, failed.logs)
            await asyncio.sleep(_POLL_SECONDS)

    async def _post(self, url: httpx.URL, headers: dict[str, str], body: Any) -> _Response:
        try:
            response = await _request("POST", url, headers, utf8(dump_json(body)), MAX_OUTPUT_BYTES)
        except httpx.HTTPError as error:
            raise AgentError(await self._explain_no_response(url, error)) from None
        if response.truncated:
            raise AgentError("the service answered with over 10 MB, which is the limit")
        if self.child and self.child.output_exceeded:
            raise AgentError(OUTPUT_EXCEEDED)
        return response

    async def _explain_no_response(self, url: httpx.URL, error: Exception) -> str:
        if self.child and self.child.output_exceeded:
            return OUTPUT_EXCEEDED
        if self.child:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_DIE):
                    await self.child.wait_for_exit()
            if self.child.exit_code is not None:
                return f"the service {describe_exit(self.child.exit_code)} before it answered the turn"
        return f"the service at {_display_url(url)} gave no answer ({error or type(error).__name__})"

    def _hides_error(self, response: _Response) -> bool:
        """Whether a body is only an error, whatever its status. One that the case spells out is a reply."""
        data = json_or_text(response.body)
        if isinstance(data, str):
            return PHP_FATAL_ERROR.search(data) is not None
        path = self._config.reply or "reply"
        if path != _WHOLE_BODY and value_at_path(data, path) not in (MISSING, None, ""):
            return False
        return holds_only_error(data) and not self.context.expects_output

    def _reply_text(self, response: _Response, user_input: Any, is_error: bool) -> str:
        """Return the value at the `reply` path, or else the complete body. Raises AgentError."""
        if 300 <= response.status < 400:
            raise AgentError(
                f"the service answered {response.status}, a redirect. Give the final address as its url"
            )
        data = json_or_text(response.body)
        path = self._config.reply
        if path != _WHOLE_BODY:
            reply = value_at_path(data, path or "reply")
            if reply is None:
                return ""
            if reply is not MISSING:
                return as_text(reply)
            if not is_error:
                _refuse_body_as_reply(data, path, user_input)
        return data if isinstance(data, str) else response.body

    def _take_logs(self) -> str:
        if self.child is None:
            return ""
        self.child.drain()
        return self.child.take_stdout()[-_STDOUT_KEPT:] + self.child.take_stderr()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _display_url(url: httpx.URL) -> httpx.URL:
    """Return the URL without the parts that may hold a secret."""
    return url.copy_with(userinfo=b"", query=None)


async def _accepts_connections(url: httpx.URL) -> bool:
    default_port = 443 if url.scheme == "https" else 80
    try:
        _, writer = await asyncio.open_connection(url.host, url.port or default_port)
    except OSError:
        return False
    writer.close()
    return True


async def _request(
    method: str, url: httpx.URL, headers: dict[str, str], content: bytes, max_bytes: int
) -> _Response:
    """Send a request, and stop reading its response once it passes `max_bytes`."""
    received = bytearray()
    async with (
        # Certificates take 20 ms to load, and plain HTTP needs none.
        httpx.AsyncClient(timeout=None, trust_env=False, verify=url.scheme == "https") as client,
        client.stream(method, url, content=content, headers=headers) as response,
    ):
        async for chunk in response.aiter_bytes():
            received += chunk
            if len(received) > max_bytes:
                break
        body = received.decode(response.encoding or "utf-8", "replace")
        return _Response(response.status_code, response.headers, body, len(received) > max_bytes)


def _refuse_body_as_reply(data: Any, path: str | None, user_input: Any) -> None:
    """Raise AgentError unless the complete body may stand in for a reply that wasn't found in it."""
    echo = user_input.strip() if isinstance(user_input, str) else None
    other_paths = (brief(place) for place, text in _texts_by_path(data) if text != echo)
    suggested = ", ".join(islice(other_paths, _PATHS_SUGGESTED))
    hint = f". There is text at {suggested}" if suggested else ""
    if path:
        raise AgentError(f'the service\'s answer has nothing at "{path}". Fix "reply" in http{hint}')
    for place, text in _texts_by_path(data):
        if text == echo:
            raise AgentError(
                f"the service's answer repeats the input at {brief(place)}, which would count as the "
                f'agent\'s words. Set "reply" in http to the reply\'s path, or to "{_WHOLE_BODY}" for the '
                f"whole body{hint}"
            )


def _texts_by_path(data: Any) -> Iterator[tuple[str, str]]:
    """Yield (dotted path, text) for each text inside an object or list, shallowest first. Skips blanks."""
    queue = [("", data)]
    for path, value in queue:
        if isinstance(value, (dict, list)):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            queue.extend((f"{path}.{key}", item) for key, item in items)
        elif path and isinstance(value, str) and value.strip():
            yield path[1:], value.strip()


async def _is_missing_route(url: httpx.URL, headers: dict[str, str], response: _Response) -> bool:
    """Whether the response is a 404 or 405 from the service's router, and not from the agent."""
    if response.status not in (404, 405):
        return False
    if response.status == 405 and "allow" in response.headers:
        return not response.allows_post
    made_up_url = url.copy_with(path=_MADE_UP_PATH)
    # Not the turn's body: a service that ignores the path would act on it twice.
    other = await _probe("POST", made_up_url, headers, b"{}")
    if other is None or other.status != response.status:
        return False
    if _without_ids(other.body.replace(_MADE_UP_PATH, url.path)) != _without_ids(response.body):
        return False
    # An agent may raise its framework's stock 404, but then the router knows the path.
    return not await _offers_post(url, headers) or await _offers_post(made_up_url, headers)


async def _offers_post(url: httpx.URL, headers: dict[str, str]) -> bool:
    response = await _probe("OPTIONS", url, headers)
    return response is not None and response.allows_post


async def _probe(
    method: str, url: httpx.URL, headers: dict[str, str], content: bytes = b""
) -> _Response | None:
    """Send a short request. Returns None if no response came."""
    try:
        async with asyncio.timeout(_SECONDS_TO_PROBE):
            return await _request(method, url, headers, content, _BYTES_COMPARED)
    except (httpx.HTTPError, TimeoutError):
        return None


def _without_ids(page: str) -> str:
    """Return the start of an error page without times and request ids, which differ between copies."""
    return re.sub(r"[0-9a-f-]{8,}|\d+", "", page[: _BYTES_COMPARED // 8])[: _BYTES_COMPARED // 16]
