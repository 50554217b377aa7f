"""Where a live request goes, and with which headers."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from evaluator.provider.real_keys import VARIABLES, real_keys, variable_for
from evaluator.suite.keys.suite import Upstreams
from evaluator.suite.model import Suite
from evaluator.suite.source import InvalidInput, invalid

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
