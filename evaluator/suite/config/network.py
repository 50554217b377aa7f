"""The suite's `network` key: the hosts that are allowed, ignored, or answered from the mocks."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from evaluator.errors import Diagnostic
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.fields import Flag, Many, bad_value, one_of, parse_name, parsed_by, raise_errors
from evaluator.suite.source import find_source

TOOLS = "tools"
SERVICES = (TOOLS, "openai", "anthropic", "gemini", "azure", "bedrock", "vertex")
"""What a served host can be: the suite's REST routes, or a vendor's API."""

_ENDPOINT = re.compile(r"(?P<host>(?:\*\.)?[a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?")
_LOOPBACK = re.compile(r"localhost|127(?:\.[0-9]+){3}|::1")
# What the names of models' hosts hold, by the protocol that they speak. The first that fits counts.
_MODEL_HOSTS = {
    "azure": r"\.(?:openai|cognitiveservices|services\.ai)\.azure\.",
    "bedrock": r"bedrock-runtime",
    "vertex": r"aiplatform",
    "anthropic": r"anthropic",
    "gemini": r"generativelanguage|gemini",
    "openai": r"openai|deepseek|openrouter|dashscope|groq|mistral|moonshot|together|fireworks|\bllm\b|\.ai$",
}


def parse_endpoint(value: Any) -> tuple[str, int | None]:
    """Return the host, and the port if there is one."""
    match = _ENDPOINT.fullmatch(parse_name(value).lower())
    if not match or (match["port"] and not 1 <= int(match["port"]) <= 65535):
        raise bad_value("a host or host:port, with no scheme or path", value)
    port = int(match["port"]) if match["port"] else None
    return match["host"].strip("[]"), port


def _parse_served_host(value: Any) -> str:
    host, port = parse_endpoint(value)
    if port is None and _LOOPBACK.fullmatch(host):
        raise ValueError("is this machine, where the mocks are too. Add the port to serve.")
    return parse_name(value).lower()


Endpoint = Annotated[tuple[str, int | None], parsed_by(parse_endpoint, str)]
ServedHost = Annotated[str, parsed_by(_parse_served_host, str)]
Service = Annotated[str, one_of(*SERVICES)]


class Network(ConfigModel):
    """Which hosts the agent may reach."""

    label = "network"

    allow: Many[Endpoint] = Field((), description="Hosts that the agent may reach: host or host:port.")
    ignore: Many[Endpoint] = Field((), description="Hosts that are refused without a finding.")
    require_guard: Flag = Field(False, description="A machine without the kernel guard exits 2.")
    serve: dict[ServedHost, Service] = Field(
        {}, description="Hosts that the mocks answer: tools, or a model's protocol, by host or host:port."
    )

    @field_validator("serve", mode="wrap")
    @classmethod
    def _check_served_hosts(cls, written: Any, validate: Any, info: ValidationInfo) -> Any:
        served = validate(written)
        raise_errors(_served_host_errors(written, info.data.get("allow", ())))
        return served

    def serves(self, host: str, port: int | None) -> bool:
        """Say whether an entry of `serve` covers a host and port. A look-up has no port."""
        return any(_overlap(parse_endpoint(entry), (host, port)) for entry in self.serve)


def _served_host_errors(
    written: dict[str, Any], allow: tuple[tuple[str, int | None], ...]
) -> Iterator[Diagnostic]:
    seen = set()
    for entry in written:
        endpoint = parse_endpoint(entry)
        if any(_overlap(endpoint, allowed) for allowed in allow):
            message = f'"{entry}" is served, and "allow" lets the agent reach the real one. Keep one of them.'
            yield Diagnostic(find_source(written, entry), message)
        if endpoint in seen:
            yield Diagnostic(find_source(written, entry), f'"{entry}" is served twice. Remove one.')
        seen.add(endpoint)


def _overlap(first: tuple[str, int | None], second: tuple[str, int | None]) -> bool:
    """Say whether some host and port is covered by both entries."""
    ports = {port for _, port in (first, second) if port is not None}
    one, other = (
        "localhost" if _LOOPBACK.fullmatch(host) else host.rstrip(".") for host, _ in (first, second)
    )
    return len(ports) < 2 and (fnmatchcase(one, other) or fnmatchcase(other, one))


def serve_entry(host: str, port: int | None) -> str | None:
    """Return the key of `serve` that covers a refused request, or None if no key could."""
    entry = f"[{host}]" if ":" in host else host
    if port is not None and (port not in (80, 443) or _LOOPBACK.fullmatch(host)):
        entry += f":{port}"
    try:
        return _parse_served_host(entry)
    except ValueError:
        return None


def guess_service(host: str) -> str:
    """Guess from its name what a host should be served as."""
    return next((name for name, pattern in _MODEL_HOSTS.items() if re.search(pattern, host)), TOOLS)
