"""Describes a real provider: its address and headers, what its errors mean, and the time spent waiting."""

import ipaddress
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from itertools import chain
from urllib.parse import quote, unquote, urlsplit

from evaluator._util.json import json_or_text
from evaluator.errors import InvalidInput, invalid
from evaluator.protocols.common import as_object, first_choice, text_at
from evaluator.protocols.vendors import VENDORS, ApiKey, Vendor
from evaluator.provider.api_keys import find_key, real_keys
from evaluator.suite.config.network import TOOLS
from evaluator.suite.model import Suite

MAX_WAIT_SECONDS = 300
INVALID_REQUEST_STATUSES = (400, 413, 422)

# Each vendor's headers go to any upstream, since a gateway may serve several vendors.
_FORWARDED_HEADERS = ("accept", "user-agent", *chain(*(vendor.forwarded_headers for vendor in VENDORS)))
# Gemini speaks of quota and billing in a limit by the minute too, so those words prove nothing.
_QUOTA = re.compile(
    r"insufficient_quota|credit balance|billing_error|PerDay|usage limits|Request too large|Arrearage"
)
# Qwen calls its limit by the minute insufficient_quota. Its message or its link tells it from OpenAI's.
_QUOTA_BY_MINUTE = re.compile(r"Allocated quota exceeded|#token-limit")
_BAD_KEY = re.compile("API_KEY_INVALID|API key (?:not valid|expired)|Incorrect API key")
_ANSWER_KEYS = ("choices", "content", "candidates", "output")
_MAX_ERROR_MESSAGE = 400


class UpstreamFailed(Exception):
    """The upstream failed, through no fault of the agent. The message says what to do."""


@dataclass(frozen=True, slots=True)
class Upstream:
    """The server to which a live run sends one vendor's requests."""

    vendor: Vendor
    base_url: str

    def __str__(self) -> str:
        return f"the upstream {self.base_url}"

    @property
    def is_loopback(self) -> bool:
        """Whether it runs on this machine."""
        host = urlsplit(self.base_url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def key(self) -> ApiKey | None:
        """The real key that it is sent. A key never crosses a network in the clear."""
        if self.base_url.startswith("https:") or self.is_loopback:
            return find_key(self.vendor)
        return None

    @property
    def lacks_key(self) -> bool:
        """Whether it is the vendor's own server, and we have no key. Another server may need none."""
        return self.base_url == self.vendor.default_upstream and not self.key

    def url(self, target: str) -> str:
        """Return the URL for an agent's path and query, without the made-up key that the query may hold."""
        path, _, query = target.partition("?")
        # A model's name may be part of the path, and must not lead to another route.
        path = quote(path, safe="/:@", errors="replace").replace("/..", "%2F..")
        path = self.vendor.upstream_path(self.base_url, path)
        query = "&".join(pair for pair in query.split("&") if unquote(pair.partition("=")[0]) != "key")
        return f"{self.base_url}{path}?{query}".removesuffix("?")

    def headers(self, agent_headers: Mapping[str, str]) -> list[tuple[bytes, bytes]]:
        """Return the headers to send: a few of the agent's, and the real key."""
        headers = {name: agent_headers[name] for name in _FORWARDED_HEADERS if name in agent_headers}
        headers["content-type"] = "application/json"
        if key := self.key:
            headers |= self.vendor.auth_headers(key, agent_headers)
        return [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]


def get_upstream(suite: Suite, vendor: Vendor, host: str = "") -> Upstream | None:
    """Return the upstream that a suite uses for a vendor, or for the served `host` that the agent asked.

    A cloud has one only if the suite names it.
    """
    if own := suite.config.live.upstreams.hosts.get(host):
        return Upstream(replace(vendor, key_variables=(own.key_env,)), own.url)
    base_url = getattr(suite.config.live.upstreams, vendor.name)
    return Upstream(vendor, base_url) if base_url else None


def missing_upstream_error(vendor: Vendor) -> InvalidInput:
    """Build the error for a live run whose agent asks a cloud that the suite has no address for."""
    return invalid(
        f'the agent asked {vendor.name}, so a live run needs its address. Put that in "live.upstreams.'
        f'{vendor.name}", and set {vendor.key_variables[0]}.'
    )


def missing_key_error(*vendors: Vendor) -> InvalidInput:
    """Build the error for a live run that has a key for none of these vendors."""
    names = " or ".join(vendor.key_variables[0] for vendor in vendors)
    return invalid(
        f'a live run needs a key. Set {names}, or name a cloud or a keyless server in "live.upstreams".'
    )


def require_usable_upstream(suite: Suite) -> None:
    """Raise InvalidInput if a key is malformed, or if no upstream can be used.

    One is enough, since we learn which vendor an agent uses only from its first request.
    """
    for variable, key in real_keys().items():
        if not re.fullmatch("[ -~]+", key):
            raise invalid(f"{variable} holds a line break or a character that no key has. Set it again.")
    _require_host_upstreams(suite)
    has_host = bool(suite.config.live.upstreams.hosts)
    upstreams = [upstream for vendor in VENDORS if (upstream := get_upstream(suite, vendor))]
    if not has_host and all(upstream.lacks_key for upstream in upstreams):
        raise missing_key_error(*(upstream.vendor for upstream in upstreams))


def _require_host_upstreams(suite: Suite) -> None:
    """Raise InvalidInput if a served model host has no key, or its requests would go to another company."""
    network, upstreams = suite.config.network, suite.config.live.upstreams
    for host, service in network.serve.items():
        own = upstreams.hosts.get(host)
        if own and own.key_env not in real_keys():
            # A value that isn't spelt like a variable may be the key itself, so it is not shown.
            variable = own.key_env if own.key_env.isupper() else 'the variable that "key_env" names'
            raise invalid(f"a live run needs the key of {host}. Set {variable}.", own.at("key_env"))
        if own or service == TOOLS or upstreams.has(service):
            continue
        if urlsplit(getattr(upstreams, service) or "").hostname != host:
            entry = f'"{host}": {{url: BASE_URL, key_env: VARIABLE}}'
            message = f'a live run needs the upstream of {host}. Add {entry} under "live.upstreams".'
            raise invalid(message, network.at("serve"))


class ErrorKind(Enum):
    """What an upstream's error response means."""

    RATE_LIMITED = auto()
    DOWN = auto()
    OUT_OF_QUOTA = auto()
    BAD_KEY = auto()
    NOT_OFFERED = auto()
    REDIRECT = auto()
    BAD_REQUEST = auto()


def effective_status(status: int, body: bytes) -> int:
    """Return a response's status. If a 200 holds an error in place of an answer, return that error's."""
    if status != 200 or b'"error"' not in body:
        return status
    fields = as_object(json_or_text(body.decode("utf-8", "replace")))
    error = first_choice(fields.get("choices")).get("error")
    if fields.get("status") == "failed" or not any(fields.get(key) for key in _ANSWER_KEYS):
        error = fields.get("error")
    if not error:
        return status
    code = as_object(error).get("code")
    if code in (401, 402, 403, 429):
        return int(code)
    return 429 if code == "rate_limit_exceeded" else 502


def classify_error(status: int, headers: Mapping[str, str], body: bytes) -> ErrorKind:
    """Decide what a response with a status other than 200 means."""
    text = body.decode("utf-8", "replace")
    if status == 429 and _QUOTA_BY_MINUTE.search(text):
        return ErrorKind.RATE_LIMITED
    if status == 400 and "FAILED_PRECONDITION" in text:
        return ErrorKind.NOT_OFFERED
    if headers.get("x-amzn-errortype", "").startswith("ServiceQuotaExceeded"):
        return ErrorKind.OUT_OF_QUOTA
    if status == 402 or (status in (400, 429) and _QUOTA.search(text)):
        return ErrorKind.OUT_OF_QUOTA
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
        return ErrorKind.BAD_KEY
    if status in (429, 529) or (status == 503 and "retry-after" in headers):
        return ErrorKind.RATE_LIMITED
    if status == 408 or status >= 500:
        return ErrorKind.DOWN
    if status < 400:
        return ErrorKind.REDIRECT
    return ErrorKind.BAD_REQUEST


def read_retry_after(headers: Mapping[str, str], body: bytes) -> float:
    """Return how many seconds an error response asks us to wait, or zero."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    match = re.search(rb'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return float(match[1]) if match else 0


def read_error_message(body: bytes) -> str:
    """Return the message of an error response, shortened to one line."""
    text = body.decode("utf-8", "replace")
    value = json_or_text(text)
    if isinstance(value, list) and value:
        value = value[0]
    error = as_object(value).get("error")
    message = text_at(error, "message") or text_at(value, "error") or text_at(value, "message") or text
    return " ".join(message.split())[:_MAX_ERROR_MESSAGE].rstrip(".") or "no message"


class BackoffClock:
    """Adds up the time that a case waits for an upstream to accept requests, which isn't the agent's.

    Waits that overlap count once.
    """

    def __init__(self) -> None:
        self._total = 0.0
        self._waiters = 0
        self._counted_until = 0.0

    @property
    def seconds(self) -> float:
        """The time so far, including a wait that is still going on."""
        if self._waiters:
            return self._total + (time.monotonic() - self._counted_until)
        return self._total

    @contextmanager
    def count_from(self, started: float) -> Iterator[None]:
        """Count the time from `started`, when the failed attempt was made, to the end of the block."""
        if not self._waiters:
            self._counted_until = max(started, self._counted_until)
        self._waiters += 1
        try:
            yield
        finally:
            self._total = self.seconds
            self._counted_until = time.monotonic()
            self._waiters -= 1
