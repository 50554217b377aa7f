"""The table of model vendors: what differs by provider rather than by wire format."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.auxiliary import ANTHROPIC_ROUTES, GEMINI_ROUTES, OPENAI_ROUTES, Routes
from evaluator.protocols.base import WireProtocol
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.openai_responses import OpenAIResponses


@dataclass(frozen=True, slots=True)
class ApiKey:
    """A real API key, and the environment variable that held it."""

    variable: str
    value: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Vendor:
    """A model provider: how an agent is pointed at our mock of it, and how a live run reaches it."""

    name: str
    """The first segment of its path on our listener, and its key in the suite's `live.upstreams`."""
    protocols: tuple[type[WireProtocol], ...]
    """The first also writes the errors of auxiliary calls, and holds the state that they use."""
    auxiliary_routes: Routes

    base_path_suffix: str = ""
    """What its clients expect at the end of a base URL."""
    url_variables: tuple[str, ...]
    """The agent's variables that get the base URL. The official SDK's comes first."""
    made_up_keys: Mapping[str, str]
    """The agent's key variables. The values look like keys, since some clients check the shape."""

    default_upstream: str
    key_variables: tuple[str, ...]
    """Where a live run looks for the real key, in order."""
    auth_headers: Callable[[ApiKey, Mapping[str, str]], dict[str, str]]
    """Returns the headers that carry the real key, given the headers that the agent sent."""
    forwarded_headers: tuple[str, ...]
    """The agent's headers that a live run passes on."""
    upstream_path: Callable[[str, str], str]
    """Returns the path to add to an upstream's base URL, given that URL and the agent's path.

    Clients differ on whether the API version is part of the base URL.
    """
    stateful_paths: re.Pattern[str] | None = None
    """Auxiliary calls that a live run passes on, since only the upstream knows the ids of what it stores."""

    @property
    def base_path(self) -> str:
        """The path of its base URL, below a case's address on our listener."""
        return f"/{self.name}{self.base_path_suffix}"

    def is_stateful(self, path: str) -> bool:
        """Whether an auxiliary call to this path reads or changes what the vendor stores."""
        return bool(self.stateful_paths and self.stateful_paths.match(path))


def _bearer_auth(key: ApiKey, agent_headers: Mapping[str, str]) -> dict[str, str]:
    return {"authorization": f"Bearer {key.value}"}


def _anthropic_auth(key: ApiKey, agent_headers: Mapping[str, str]) -> dict[str, str]:
    """Use the header that the agent's client used, since the right one depends on its API version."""
    agent_uses_bearer = "authorization" in agent_headers and "x-api-key" not in agent_headers
    if key.variable == "ANTHROPIC_API_KEY" and not agent_uses_bearer:
        return {"x-api-key": key.value}
    return _bearer_auth(key, agent_headers)


def _gemini_auth(key: ApiKey, agent_headers: Mapping[str, str]) -> dict[str, str]:
    return {"x-goog-api-key": key.value}


def _openai_path(base_url: str, path: str) -> str:
    return path.removeprefix("/v1")


def _anthropic_path(base_url: str, path: str) -> str:
    unversioned = path.removeprefix("/v1")
    return unversioned if base_url.endswith("/v1") else f"/v1{unversioned}"


def _gemini_path(base_url: str, path: str) -> str:
    return path if path.startswith("/v1") else f"/v1beta{path}"


VENDORS = (
    Vendor(
        name="openai",
        protocols=(OpenAIResponses, OpenAIChat),
        auxiliary_routes=OPENAI_ROUTES,
        base_path_suffix="/v1",
        url_variables=("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        made_up_keys={"OPENAI_API_KEY": "sk-agent-eval-made-up-key-0000000000000000"},
        default_upstream="https://api.openai.com/v1",
        key_variables=("OPENAI_API_KEY",),
        auth_headers=_bearer_auth,
        forwarded_headers=("openai-beta", "openai-organization", "openai-project"),
        upstream_path=_openai_path,
        stateful_paths=re.compile("(/v1)?/(conversations|responses/(?!input_tokens))"),
    ),
    Vendor(
        name="anthropic",
        protocols=(Anthropic,),
        auxiliary_routes=ANTHROPIC_ROUTES,
        url_variables=("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
        made_up_keys={"ANTHROPIC_API_KEY": "sk-ant-agent-eval-made-up-key-000000000000"},
        default_upstream="https://api.anthropic.com",
        key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        auth_headers=_anthropic_auth,
        forwarded_headers=("anthropic-version", "anthropic-beta"),
        upstream_path=_anthropic_path,
    ),
    Vendor(
        name="gemini",
        protocols=(Gemini,),
        auxiliary_routes=GEMINI_ROUTES,
        url_variables=("GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"),
        made_up_keys=dict.fromkeys(
            ("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"),
            "AIzaAgentEvalMadeUpKey00000000000000000",
        ),
        default_upstream="https://generativelanguage.googleapis.com",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
        auth_headers=_gemini_auth,
        forwarded_headers=("x-goog-api-client",),
        upstream_path=_gemini_path,
    ),
)
"""Every vendor. Each also needs a field in `Upstreams`, in `suite/config/suite.py`."""

KEY_VARIABLES = tuple(variable for vendor in VENDORS for variable in vendor.key_variables)


def find_vendor(name: str) -> Vendor | None:
    """Return the vendor with this name, if there is one."""
    return next((vendor for vendor in VENDORS if vendor.name == name), None)


def choose_vendor(protocol: type[WireProtocol], addressed: Vendor | None = None) -> Vendor:
    """Return the vendor for a model request: the one it was sent to, or else the first with its protocol."""
    if addressed and protocol in addressed.protocols:
        return addressed
    return next(vendor for vendor in VENDORS if protocol in vendor.protocols)
