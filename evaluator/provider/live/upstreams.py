"""A real provider: its address and headers, what its errors mean, and the time spent waiting for it."""

import ipaddress
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

from evaluator._util.json import json_or_text
from evaluator.errors import InvalidInput, invalid
from evaluator.protocols.common import as_object, text_at
from evaluator.provider.api_keys import VARIABLES, real_keys, variable_for
from evaluator.suite.config.suite import Upstreams
from evaluator.suite.model import Suite

# Where a live request goes, and with which headers.


_PASSED_ON = (
    *("accept", "user-agent", "x-goog-api-client"),
    *("anthropic-version", "anthropic-beta", "openai-beta", "openai-organization", "openai-project"),
)


class UpstreamFailed(Exception):
    """Its text blames the upstream, and says what to do."""


@dataclass(frozen=True, slots=True)
class Upstream:
    vendor: str
    base: str

    def __str__(self) -> str:
        return f"the upstream {self.base}"

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.base).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def key_variable(self) -> str | None:
        """The variable whose key it is sent. A key never crosses a network in the clear."""
        return variable_for(self.vendor) if self.base.startswith("https:") or self.is_loopback else None

    @property
    def lacks_key(self) -> bool:
        return self.base == Upstreams.model_fields[self.vendor].default and not self.key_variable

    def url(self, target: str) -> str:
        """Clients differ on whether the version is part of the base URL."""
        path, _, query = target.partition("?")
        if self.vendor != "gemini":
            versioned = self.vendor == "openai" or self.base.endswith("/v1")
            path = ("" if versioned else "/v1") + path.removeprefix("/v1")
        elif not path.startswith("/v1"):
            path = f"/v1beta{path}"
        query = "&".join(each for each in query.split("&") if unquote(each.partition("=")[0]) != "key")
        # A model's name is part of Gemini's path, and must not lead to another route.
        path = quote(path, safe="/:@", errors="replace").replace("/..", "%2F..")
        return f"{self.base}{path}?{query}".removesuffix("?")

    def headers(self, agents: Mapping[str, str]) -> dict[str, bytes]:
        headers = {name: agents[name] for name in _PASSED_ON if name in agents}
        headers["content-type"] = "application/json"
        if variable := self.key_variable:
            key = real_keys()[variable]
            if self.vendor == "gemini":
                headers["x-goog-api-key"] = key
            elif variable == "ANTHROPIC_API_KEY" and ("x-api-key" in agents or "authorization" not in agents):
                headers["x-api-key"] = key  # Which header is right goes with the client's API version.
            else:
                headers["authorization"] = f"Bearer {key}"
        return {name: value.encode("latin-1") for name, value in headers.items()}


def upstream_of(suite: Suite, vendor: str) -> Upstream:
    return Upstream(vendor, getattr(suite.config.live.upstreams, vendor))


def missing_key(*vendors: str) -> InvalidInput:
    names = " or ".join(VARIABLES[vendor][0] for vendor in vendors)
    return invalid(
        f'a live run needs a key. Set {names}, or name a server that needs none in "live.upstreams".'
    )


def require_some_upstream(suite: Suite) -> None:
    """Which provider an agent uses shows only when it asks, so one that can be reached is enough."""
    for variable, key in real_keys().items():
        if not re.fullmatch("[ -~]+", key):
            raise invalid(f"{variable} holds a line break or a character that no key has. Set it again.")
    if all(upstream_of(suite, vendor).lacks_key for vendor in VARIABLES):
        raise missing_key(*VARIABLES)


# What an upstream means by an error: wait, try again, give up, or the request is at fault.


Meaning = Literal["limited", "down", "quota", "key", "redirect", "request"]
INVALID = (400, 413, 422)
# Gemini speaks of quota and billing in a limit by the minute too, so those words prove nothing.
_QUOTA = re.compile(r"insufficient_quota|credit balance|billing_error|PerDay|usage limits|Request too large")
_BAD_KEY = re.compile("API_KEY_INVALID|API key (?:not valid|expired)")
_LONGEST_QUOTE = 400


def meaning_of(status: int, headers: Mapping[str, str], body: bytes) -> Meaning:
    text = body.decode("utf-8", "replace")
    if status == 402 or (status in (400, 429) and _QUOTA.search(text)):
        return "quota"
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
        return "key"
    if status in (429, 529) or (status == 503 and "retry-after" in headers):
        return "limited"
    if status == 408 or status >= 500:
        return "down"
    return "redirect" if status < 400 else "request"


def wait_asked(headers: Mapping[str, str], body: bytes) -> float:
    """In seconds, or zero."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    found = re.search(rb'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return float(found[1]) if found else 0


def words_of(body: bytes) -> str:
    """An error's message, on one line."""
    text = body.decode("utf-8", "replace")
    value = json_or_text(text)
    sent = as_object(value[0] if isinstance(value, list) and value else value)
    said = text_at(sent.get("error"), "message") or text_at(sent, "error") or text_at(sent, "message") or text
    return " ".join(said.split())[:_LONGEST_QUOTE].rstrip(".") or "no message"


# The time that a case spends waiting for an upstream to take a request, which isn't the agent's.


MAX_WAIT_SECONDS = 300


class BackoffClock:
    """Waits that overlap count once."""

    def __init__(self) -> None:
        self._total = 0.0
        self._waiters = 0
        self._counted_until = 0.0

    @property
    def seconds(self) -> float:
        return self._total + (time.monotonic() - self._counted_until if self._waiters else 0)

    @contextmanager
    def since(self, started: float) -> Iterator[None]:
        """Counts from `started`, when the try that failed was made, to the end of the block."""
        if not self._waiters:
            self._counted_until = max(started, self._counted_until)
        self._waiters += 1
        try:
            yield
        finally:
            self._total, self._counted_until = self.seconds, time.monotonic()
            self._waiters -= 1
