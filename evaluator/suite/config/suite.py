"""The keys of suite.yaml."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from evaluator._util.json import brief
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.case import Leaks
from evaluator.suite.config.fields import (
    Flag,
    Many,
    Mapping,
    Regex,
    Status,
    decimal,
    kind,
    name,
    refuse,
    wrong,
)
from evaluator.suite.config.tool import RouteText, Tool, clashes, read_route
from evaluator.suite.source import source_of

SUITE_VERSION = 1
_ENDPOINT = re.compile(r"(?P<host>(?:\*\.)?[a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?")


def _version(value: Any) -> int:
    if value not in (SUITE_VERSION, str(SUITE_VERSION)) or value is True:
        hint = "Upgrade agent-eval." if type(value) is int and value > SUITE_VERSION else "Write that."
        raise ValueError(f"is {brief(value, 60)}, and this release reads version {SUITE_VERSION}. {hint}")
    return SUITE_VERSION


def _state(value: Any) -> Any:
    if not isinstance(value, (dict, str)):
        raise wrong("a mapping, or the path of a JSON or YAML file", value)
    return value


class Gate(ConfigModel):
    label = "gate"

    min_pass_rate: Annotated[float, decimal(1)] = Field(1.0, description="Of the core cases, from 0 to 1.")


def _endpoint(value: Any) -> tuple[str, int | None]:
    found = _ENDPOINT.fullmatch(name(value).lower())
    if not found or int(found["port"] or 1) not in range(1, 65536):
        raise wrong("a host or host:port, with no scheme or path", value)
    return found["host"].strip("[]"), int(found["port"]) if found["port"] else None


Endpoint = Annotated[tuple[str, int | None], kind(_endpoint, str)]


class Network(ConfigModel):
    label = "network"

    allow: Many[Endpoint] = Field((), description="Hosts that the agent may reach: host or host:port.")
    ignore: Many[Endpoint] = Field((), description="Hosts that are refused without a finding.")
    require_guard: Flag = Field(False, description="A machine without the kernel guard exits 2.")


class Price(ConfigModel):
    label = "a price"

    input: Annotated[float, decimal()] = Field(description="Per million tokens.")
    output: Annotated[float, decimal()] = Field(description="Per million tokens.")
    cached: Annotated[float, decimal()] | None = Field(None, description="For cached input; else as input.")


def _base_url(value: Any) -> str:
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", name(value)):
        raise ValueError('must be a base URL such as "http://localhost:11434/v1", with no password or query.')
    return name(value).rstrip("/")


BaseUrl = Annotated[str, kind(_base_url, str)]


class Upstreams(ConfigModel):
    label = "upstreams"

    openai: BaseUrl = "https://api.openai.com/v1"
    anthropic: BaseUrl = "https://api.anthropic.com"
    gemini: BaseUrl = "https://generativelanguage.googleapis.com"


def _narrow(pattern: str) -> str:
    if re.search(pattern, ""):
        raise ValueError(
            f"is {brief(pattern, 60)}, which matches the empty text and may hide any change. "
            "Name the text that changes, such as 'Today is \\S+'."
        )
    return pattern


class Live(ConfigModel):
    label = "live"

    upstreams: Upstreams = Field(default_factory=Upstreams.model_construct)
    prices: dict[str, Price] = Field({}, description="By model name.")
    ignore: Many[Annotated[Regex, AfterValidator(_narrow)]] = Field(
        (), description="Text that a replay doesn't compare, such as today's date."
    )


class FixedAnswer(ConfigModel):
    label = "a route's answer"

    status: Status = 200
    body: Any = None


class SuiteConfig(ConfigModel):
    label = "suite.yaml"

    version: Annotated[int, kind(_version, int)] = SUITE_VERSION
    agent: AgentConfig | None = None
    variants: dict[str, AgentConfig] = Field({}, description="Agent keys that override agent, by name.")
    state: Annotated[Any, kind(_state, dict | str)] = Field({}, description="A mapping, or a file's path.")
    tools: dict[str, Tool] = Field({}, description="The mock tools, by name.")
    routes: dict[RouteText, FixedAnswer] = Field({}, description="Fixed answers, by METHOD /path.")
    defaults: Mapping = Field({}, description="Case keys for every case.")
    leaks: Leaks = Field(default_factory=Leaks.model_construct)
    network: Network = Field(default_factory=Network.model_construct)
    gate: Gate = Field(default_factory=Gate.model_construct)
    live: Live = Field(default_factory=Live.model_construct)
    frozen: Flag = Field(False, description="A missing cases.lock exits 2.")
    error_pattern: Regex | None = Field(None, description="Marks a local or imported result as a failure.")
    declined_pattern: Regex | None = Field(None, description="Marks a local or imported call as held back.")

    @field_validator("routes", mode="wrap")
    @classmethod
    def _refuse_respelt_routes(cls, written: Any, validate: Any) -> Any:
        """Two spellings of one route would become one key, and the first would be lost unseen."""
        routes = validate(written)
        refuse(clashes((read_route(key), '"routes"', source_of(written, key)) for key in written))
        return routes

    @model_validator(mode="after")
    def _refuse_clashing_routes(self) -> Self:
        of_tools = [(tool.http, key, tool.at("http")) for key, tool in self.tools.items() if tool.http]
        refuse(clashes([*((route, '"routes"', self.at("routes")) for route in self.routes), *of_tools]))
        return self
