"""The configuration in suite.yaml."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from evaluator._util.json import brief
from evaluator.errors import Diagnostic
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.case import Leaks
from evaluator.suite.config.fields import (
    Flag,
    Many,
    Mapping,
    Name,
    Regex,
    Status,
    bad_value,
    decimal_number,
    one_of,
    parse_name,
    parsed_by,
    raise_errors,
)
from evaluator.suite.config.network import TOOLS, Network
from evaluator.suite.config.tool import RouteText, Tool, parse_route, route_clashes
from evaluator.suite.source import find_source

SUITE_VERSION = 1
# The rules of the mock servers that some real ones lack. Each but the last is a `RuleError`'s name.
RELAXABLE_RULES = (
    "empty_content",
    "part_type",
    "reasoning",
    "split_results",
    "system_message",
    "tool_choice",
    "tool_name",
    "tool_schema",
    "tool_type",
    "mcp_unknown_tool",
)
_VARIABLE = re.compile("[A-Za-z_][A-Za-z0-9_]*")


def _parse_version(value: Any) -> int:
    if value not in (SUITE_VERSION, str(SUITE_VERSION)) or value is True:
        is_newer = type(value) is int and value > SUITE_VERSION
        hint = "Upgrade agent-eval." if is_newer else "Write that."
        raise ValueError(f"is {brief(value, 60)}, and this release reads version {SUITE_VERSION}. {hint}")
    return SUITE_VERSION


def _parse_state(value: Any) -> Any:
    if not isinstance(value, (dict, str)):
        raise bad_value("a mapping, or the path of a JSON or YAML file", value)
    return value


def _parse_key_variable(value: Any) -> str:
    name = parse_name(value)
    if not _VARIABLE.fullmatch(name):  # The value isn't quoted, since it may be the key itself.
        raise ValueError("must be the name of the variable that holds the key, such as VENDOR_API_KEY.")
    return name


def _parse_base_url(value: Any) -> str:
    url = parse_name(value)
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", url):
        raise ValueError('must be a base URL such as "http://localhost:11434/v1", with no password or query.')
    return url.rstrip("/")


def _reject_empty_match(pattern: str) -> str:
    if re.search(pattern, ""):
        raise ValueError(
            f"is {brief(pattern, 60)}, which matches the empty text and may hide any change. "
            "Name the text that changes, such as 'Today is \\S+'."
        )
    return pattern


BaseUrl = Annotated[str, parsed_by(_parse_base_url, str)]


class Gate(ConfigModel):
    """What a run needs in order to pass."""

    label = "gate"

    min_pass_rate: Annotated[float, decimal_number(1)] = Field(
        1.0, description="Of the core cases, from 0 to 1."
    )
    strict: Flag = Field(False, description="Fail on a warning too.")

    def is_strict(self, option: bool | None) -> bool:
        """Say whether warnings fail. The command line's `option` wins, if it was given."""
        return self.strict if option is None else option


class ProviderConfig(ConfigModel):
    """How the agent's real provider differs from the owner of its protocol."""

    label = "provider"

    relax: Many[Annotated[str, one_of(*RELAXABLE_RULES)]] = Field(
        (), description="Rules that your server doesn't have. A refusal names its rule."
    )


class Price(ConfigModel):
    """What one model's tokens cost."""

    label = "a price"

    input: Annotated[float, decimal_number()] = Field(description="Per million tokens.")
    output: Annotated[float, decimal_number()] = Field(description="Per million tokens.")
    cached: Annotated[float, decimal_number()] | None = Field(
        None, description="For cached input; else as input."
    )


class HostUpstream(ConfigModel):
    """The real provider behind a served host."""

    label = "a host's upstream"

    url: BaseUrl = Field(description="The base URL, as the provider's SDK takes it.")
    key_env: Annotated[str, parsed_by(_parse_key_variable, str)] = Field(
        description="The variable that holds its key."
    )


class Upstreams(ConfigModel):
    """The base URL of each real provider, and the upstreams of served hosts."""

    label = "upstreams"
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, HostUpstream]

    openai: BaseUrl = "https://api.openai.com/v1"
    anthropic: BaseUrl = "https://api.anthropic.com"
    gemini: BaseUrl = "https://generativelanguage.googleapis.com"
    azure: BaseUrl | None = Field(None, description="Such as https://NAME.openai.azure.com.")
    bedrock: BaseUrl | None = Field(None, description="Such as https://bedrock-runtime.REGION.amazonaws.com.")
    vertex: BaseUrl | None = Field(None, description="Such as https://aiplatform.googleapis.com.")

    @classmethod
    def takes_extra(cls, key: str, value: Any) -> bool:
        return "." in key or ":" in key or isinstance(value, dict)

    @property
    def hosts(self) -> dict[str, HostUpstream]:
        """The upstreams of served hosts, by their entries in `network.serve`."""
        return {host.lower(): upstream for host, upstream in self.__pydantic_extra__.items()}


class Live(ConfigModel):
    """The settings for runs against a real model, and for their replay."""

    label = "live"

    upstreams: Upstreams = Field(default_factory=Upstreams.model_construct)
    prices: dict[str, Price] = Field({}, description="By model name.")
    ignore: Many[Annotated[Regex, AfterValidator(_reject_empty_match)]] = Field(
        (), description="Text that a replay doesn't compare, such as today's date."
    )


class FixedResponse(ConfigModel):
    """The response of a REST route that is not a tool."""

    label = "a route's answer"

    status: Status = 200
    body: Any = None


class SuiteConfig(ConfigModel):
    """The keys of suite.yaml."""

    label = "suite.yaml"

    version: Annotated[int, parsed_by(_parse_version, int)] = SUITE_VERSION
    agent: AgentConfig | None = None
    variants: dict[str, AgentConfig] = Field({}, description="Agent keys that override agent, by name.")
    state: Annotated[Any, parsed_by(_parse_state, dict | str)] = Field(
        {}, description="A mapping, or a file's path."
    )
    tools: dict[str, Tool] = Field({}, description="The mock tools, by name.")
    routes: dict[RouteText, FixedResponse] = Field({}, description="Fixed answers, by METHOD /path.")
    defaults: Mapping = Field({}, description="Case keys for every case.")
    leaks: Leaks = Field(default_factory=Leaks.model_construct)
    network: Network = Field(default_factory=Network.model_construct)
    provider: ProviderConfig = Field(default_factory=ProviderConfig.model_construct)
    gate: Gate = Field(default_factory=Gate.model_construct)
    live: Live = Field(default_factory=Live.model_construct)
    frozen: Flag = Field(False, description="A missing cases.lock exits 2.")
    not_claims: Many[Name] = Field((), description="Phrases that never say that something was done.")
    error_pattern: Regex | None = Field(None, description="Marks a local or imported result as a failure.")
    declined_pattern: Regex | None = Field(None, description="Marks a local or imported call as held back.")
    success_pattern: Regex | None = Field(None, description="Marks a local or imported result as a success.")

    @field_validator("routes", mode="wrap")
    @classmethod
    def _check_route_spellings(cls, written: Any, validate: Any) -> Any:
        """Reject two spellings of one route, which would become one key and silently lose the first."""
        routes = validate(written)
        raise_errors(
            route_clashes((parse_route(key), '"routes"', find_source(written, key)) for key in written)
        )
        return routes

    @model_validator(mode="after")
    def _check_host_upstreams(self) -> Self:
        upstreams = self.live.upstreams
        hint = 'Add it under "network.serve" with its protocol, such as openai, or remove it here.'
        raise_errors(
            Diagnostic(upstreams.at(host), f"{brief(host, 80)} is not served as a model's host. {hint}")
            for host in upstreams.model_extra or ()
            if self.network.serve.get(host.lower(), TOOLS) == TOOLS
        )
        return self

    @model_validator(mode="after")
    def _check_route_clashes(self) -> Self:
        fixed = [(route, '"routes"', self.at("routes")) for route in self.routes]
        of_tools = [(tool.http, name, tool.at("http")) for name, tool in self.tools.items() if tool.http]
        raise_errors(route_clashes(fixed + of_tools))
        return self
