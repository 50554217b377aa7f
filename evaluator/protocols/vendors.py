"""The table of model vendors: what differs by provider rather than by wire format."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from evaluator.protocols import bedrock_protocols
from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.auxiliary import ANTHROPIC_ROUTES, GEMINI_ROUTES, OPENAI_ROUTES, Routes
from evaluator.protocols.azure import AzureChat, AzureDeploymentChat, AzureResponses
from evaluator.protocols.base import WireProtocol
from evaluator.protocols.cloud_routes import AZURE_ROUTES, AZURE_TOKEN_PATH, BEDROCK_ROUTES, VERTEX_ROUTES
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.protocols.storage_routes import GEMINI_STORAGE_ROUTES, OPENAI_STORAGE_ROUTES
from evaluator.protocols.vertex import VertexAnthropic, VertexGemini

# Azure and AWS get this key too. Theirs have no known shape, so showing one would not be found as a leak.
MADE_UP_KEY = "sk-agent-eval-made-up-key-0000000000000000"
_GOOGLE_KEY = "AIzaAgentEvalMadeUpKey00000000000000000"
# On Vertex, google-genai leaves the project and the model out of its path unless the base URL ends like this.
_GOOGLE_URL_SUFFIX = "/api.googleapis.com"
_STORED_BY_OPENAI = re.compile("(/v1)?/(conversations|moderations|responses/(?!input_tokens))")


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
    load_protocols: Callable[[], tuple[type[WireProtocol], ...]]
    guest_protocols: tuple[type[WireProtocol], ...] = ()
    """A cloud's protocols whose clients read this vendor's base URL. Their requests count as the cloud's."""
    auxiliary_routes: Routes

    base_path_suffix: str = ""
    """What its clients expect at the end of a base URL."""
    url_variables: Mapping[str, str]
    """The agent's variables that get the base URL, each with a path to add. The official SDK's is first."""
    made_up_keys: Mapping[str, str]
    """The agent's key variables. The values look like keys, since some clients check the shape."""

    default_upstream: str | None = None
    """A cloud has none, since its address depends on the user's resource or region."""
    key_variables: tuple[str, ...]
    """Where a live run looks for the real key, in order."""
    auth_headers: Callable[[ApiKey, Mapping[str, str]], dict[str, str]]
    """Returns the headers that carry the real key, given the headers that the agent sent."""
    forwarded_headers: tuple[str, ...]
    """The agent's headers that a live run passes on."""
    upstream_path: Callable[[str, str], str]
    """Returns the path to add to an upstream's base URL, given that URL and the agent's path, escaped.

    Clients differ on whether the API version is part of the base URL.
    """
    stateful_paths: re.Pattern[str] | None = None
    """Auxiliary calls that a live run passes on: only the upstream knows what it stores, or would flag."""

    @cached_property
    def protocols(self) -> tuple[type[WireProtocol], ...]:
        """Its protocols. The first also writes the errors of auxiliary calls, and holds their state."""
        return self.load_protocols()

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
    if key.variable != "ANTHROPIC_AUTH_TOKEN" and not agent_uses_bearer:
        return {"x-api-key": key.value}
    return _bearer_auth(key, agent_headers)


def _gemini_auth(key: ApiKey, agent_headers: Mapping[str, str]) -> dict[str, str]:
    return {"x-goog-api-key": key.value}


def _azure_auth(key: ApiKey, agent_headers: Mapping[str, str]) -> dict[str, str]:
    if key.variable.endswith("TOKEN"):
        return _bearer_auth(key, agent_headers)
    return {"api-key": key.value}


def _vertex_auth(key: ApiKey, agent_headers: Mapping[str, str]) -> dict[str, str]:
    if key.variable.endswith("TOKEN"):
        return _bearer_auth(key, agent_headers)
    return _gemini_auth(key, agent_headers)


def _openai_path(base_url: str, path: str) -> str:
    return path.removeprefix("/v1")


def _anthropic_path(base_url: str, path: str) -> str:
    unversioned = path.removeprefix("/v1")
    return unversioned if base_url.endswith("/v1") else f"/v1{unversioned}"


def _gemini_path(base_url: str, path: str) -> str:
    return path if path.startswith("/v1") else f"/v1beta{path}"


def _azure_path(base_url: str, path: str) -> str:
    if base_url.endswith("/openai/v1"):
        return path.removeprefix("/v1")
    return path if base_url.endswith("/openai") else f"/openai{path}"


def _bedrock_path(base_url: str, path: str) -> str:
    """Escape the slashes in a model's ARN again."""
    model, _, action = path.removeprefix("/model/").rpartition("/")
    return f"/model/{model.replace('/', '%2F')}/{action}"


def _vertex_path(base_url: str, path: str) -> str:
    """Let a version, or a project and a location, in the base URL replace the agent's."""
    if "/projects/" in base_url:
        return re.sub("^(/v1(beta1)?)?(/projects/[^/]+/locations/[^/]+)?", "", path)
    if base_url.endswith(("/v1", "/v1beta1")):
        return re.sub("^/v1(beta1)?", "", path)
    return path if path.startswith("/v1") else f"/v1{path}"


VENDORS = (
    Vendor(
        name="openai",
        load_protocols=lambda: (OpenAIResponses, OpenAIChat),
        guest_protocols=(AzureDeploymentChat,),
        auxiliary_routes={**OPENAI_ROUTES, **OPENAI_STORAGE_ROUTES},
        base_path_suffix="/v1",
        url_variables={"OPENAI_BASE_URL": "", "OPENAI_API_BASE": "", "OPENAI_URL": ""},
        made_up_keys={"OPENAI_API_KEY": MADE_UP_KEY},
        default_upstream="https://api.openai.com/v1",
        key_variables=("OPENAI_API_KEY",),
        auth_headers=_bearer_auth,
        forwarded_headers=("openai-beta", "openai-organization", "openai-project"),
        upstream_path=_openai_path,
        stateful_paths=_STORED_BY_OPENAI,
    ),
    Vendor(
        name="anthropic",
        load_protocols=lambda: (Anthropic,),
        auxiliary_routes=ANTHROPIC_ROUTES,
        url_variables={"ANTHROPIC_BASE_URL": "", "ANTHROPIC_API_URL": "", "ANTHROPIC_URL": "/v1"},
        made_up_keys={"ANTHROPIC_API_KEY": "sk-ant-agent-eval-made-up-key-000000000000"},
        default_upstream="https://api.anthropic.com",
        key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        auth_headers=_anthropic_auth,
        forwarded_headers=(
            "anthropic-version",
            "anthropic-beta",
            "anthropic-workspace-id",
            "anthropic-user-profile-id",
        ),
        upstream_path=_anthropic_path,
    ),
    Vendor(
        name="gemini",
        load_protocols=lambda: (Gemini,),
        guest_protocols=(VertexGemini,),
        auxiliary_routes={**GEMINI_ROUTES, **GEMINI_STORAGE_ROUTES, **VERTEX_ROUTES},
        url_variables={"GOOGLE_GEMINI_BASE_URL": _GOOGLE_URL_SUFFIX, "GEMINI_BASE_URL": ""},
        made_up_keys=dict.fromkeys(
            ("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"), _GOOGLE_KEY
        ),
        default_upstream="https://generativelanguage.googleapis.com",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
        auth_headers=_gemini_auth,
        forwarded_headers=("x-goog-api-client",),
        upstream_path=_gemini_path,
        stateful_paths=re.compile("(/v1(beta|alpha)?)?/cachedContents"),
    ),
    Vendor(
        name="azure",
        load_protocols=lambda: (AzureResponses, AzureDeploymentChat, AzureChat),
        auxiliary_routes=AZURE_ROUTES,
        url_variables={
            "AZURE_OPENAI_ENDPOINT": "",
            "AZURE_API_BASE": "",
            "IDENTITY_ENDPOINT": AZURE_TOKEN_PATH,
        },
        made_up_keys=dict.fromkeys(("AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "IDENTITY_HEADER"), MADE_UP_KEY),
        key_variables=("AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        auth_headers=_azure_auth,
        forwarded_headers=(),
        upstream_path=_azure_path,
        stateful_paths=_STORED_BY_OPENAI,
    ),
    Vendor(
        name="bedrock",
        load_protocols=bedrock_protocols,
        auxiliary_routes=BEDROCK_ROUTES,
        url_variables={"AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "", "ANTHROPIC_BEDROCK_BASE_URL": ""},
        # No bearer token: boto3 refuses to send one over http.
        made_up_keys={
            "AWS_ACCESS_KEY_ID": "AKIAAGENTEVALMADEUP0",
            "AWS_SECRET_ACCESS_KEY": MADE_UP_KEY,
        },
        key_variables=("AWS_BEARER_TOKEN_BEDROCK",),
        auth_headers=_bearer_auth,
        forwarded_headers=(
            "x-amzn-bedrock-accept",
            "x-amzn-bedrock-guardrailidentifier",
            "x-amzn-bedrock-guardrailversion",
            "x-amzn-bedrock-trace",
        ),
        upstream_path=_bedrock_path,
    ),
    Vendor(
        name="vertex",
        load_protocols=lambda: (VertexGemini, VertexAnthropic),
        auxiliary_routes=VERTEX_ROUTES,
        url_variables={"GOOGLE_VERTEX_BASE_URL": _GOOGLE_URL_SUFFIX, "ANTHROPIC_VERTEX_BASE_URL": "/v1"},
        made_up_keys={"GOOGLE_VERTEX_API_KEY": _GOOGLE_KEY},
        key_variables=("GOOGLE_VERTEX_ACCESS_TOKEN", "GOOGLE_VERTEX_API_KEY", "GOOGLE_API_KEY"),
        auth_headers=_vertex_auth,
        forwarded_headers=("x-goog-user-project",),
        upstream_path=_vertex_path,
    ),
)
"""Every vendor. Each also needs a field in `Upstreams`, in `suite/config/suite.py`."""

KEY_VARIABLES = tuple(dict.fromkeys(variable for vendor in VENDORS for variable in vendor.key_variables))


def find_vendor(name: str) -> Vendor | None:
    """Return the vendor with this name, if there is one."""
    return next((vendor for vendor in VENDORS if vendor.name == name), None)


def choose_vendor(protocol: type[WireProtocol], addressed: Vendor | None = None) -> Vendor:
    """Return the vendor for a model request: the one it was sent to, or else the first with its protocol."""
    if addressed and protocol in addressed.protocols:
        return addressed
    return next(vendor for vendor in VENDORS if protocol in vendor.protocols)
