"""Builds the agent's environment: ours without its secrets, and pointed at the evaluator."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from evaluator.protocols.vendors import KEY_VARIABLES, VENDORS

MADE_UP_KEYS = {variable: key for vendor in VENDORS for variable, key in vendor.made_up_keys.items()}
_PYTHON_DEFAULTS = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
_NO_TELEMETRY = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "DO_NOT_TRACK": "1",
    **dict.fromkeys(("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"), "false"),
    "ANTHROPIC_OPEN_TELEMETRY": "false",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "OTEL_SDK_DISABLED": "true",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "ANONYMIZED_TELEMETRY": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
}
# Providers whose credentials are withheld, whether or not we serve them.
_PROVIDERS = (
    "OPENAI|ANTHROPIC|CLAUDE|GEMINI|GOOGLE_(?:GENAI|GENERATIVE_AI|VERTEX|GEMINI)|AZURE_(?:OPENAI|AI)|BEDROCK"
    "|MISTRAL|COHERE|CO|GROQ|DEEPSEEK|OPENROUTER|TOGETHER|FIREWORKS|XAI|PERPLEXITY|CEREBRAS|DASHSCOPE|MOONSHOT"
    "|ZHIPUAI|VOYAGE|REPLICATE|HF|HUGGING_?FACE(?:_?HUB)?|AI_GATEWAY|PYDANTIC_AI_GATEWAY|LANGSMITH|LANGCHAIN"
)
_CREDENTIAL = re.compile(
    rf"(?:\w+_)?(?:{_PROVIDERS})_(?:\w+_)?(?:API)?(?:KEY|TOKEN|SECRET)(?:_FILE|_[0-9]+)?"
    r"|(?:GOOGLE|AZURE)_API_KEY|GOOGLE_APPLICATION_CREDENTIALS"
    r"|AWS_(?:ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)"
    r"|(?:GITHUB|GH)_(?:\w+_)?(?:TOKEN|PAT)|ACTIONS_\w*TOKEN",
    re.IGNORECASE,
)
# Variables that could lead the agent past the mocks, or let it write to the CI job.
_WITHHELD = re.compile(
    r"(?:INPUT|ACTIONS|AGENT_EVAL)_.*|GITHUB_(?:ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)"
    r"|(?:OPENAI|ANTHROPIC)_\w*(?:BASE_URL|CUSTOM_HEADERS|PROXY|PROFILE|CONFIG_DIR)"
    r"|AZURE_OPENAI_(?!\w*(?:DEPLOYMENT|MODEL|VERSION)(?:_NAME|_ID)?$).*"
    r"|GOOGLE_(?:GENAI_USE_\w+|GENAI_API_VERSION|VERTEX_BASE_URL)|AWS_BEDROCK_BASE_URL"
    r"|LANGSMITH_GATEWAY|PYDANTIC_AI_GATEWAY_BASE_URL"
)
# The withheld credentials that get a made-up value. For any other, a made-up value would change how a client
# signs in, or break a download that needs no credential, as with Hugging Face.
_MODEL_KEY = re.compile(
    r"(?!(?:\w+_)?(?:HF|HUGGING|LANGSMITH|LANGCHAIN|AWS)).*(?:KEY|API_TOKEN)(?:_[0-9]+)?", re.I
)
_SHORTEST_SECRET = 16


def inherited_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that an agent may inherit. A credential is withheld under any other name too.

    A provider's key is replaced by a made-up one, since its client won't start without one.
    """
    secrets = [
        value
        for name, value in environment.items()
        if _is_credential(name) and len(value) >= _SHORTEST_SECRET
    ]
    inherited = dict(_PYTHON_DEFAULTS)
    for name, value in environment.items():
        holds_secret = any(secret in value for secret in secrets)
        if _is_credential(name):
            if value and _MODEL_KEY.fullmatch(name):
                inherited[name] = MADE_UP_KEYS["OPENAI_API_KEY"]
        elif not (holds_secret or _WITHHELD.fullmatch(name)):
            inherited[name] = value
    return inherited | _NO_TELEMETRY


def _is_credential(name: str) -> bool:
    return name in KEY_VARIABLES or _CREDENTIAL.fullmatch(name) is not None


@dataclass(frozen=True)
class Addresses:
    """Where one agent finds the evaluator. `proxy` holds the variables that lead it to the guard."""

    base: str
    proxy: Mapping[str, str]
    google_credentials: str = ""
    """The path of a file of made-up credentials. They are no service account's, so it has no private key."""

    @property
    def urls(self) -> dict[str, str]:
        """Each URL by the name that it has in the templates of the `agent` block."""
        urls = {f"{vendor.name}_url": self.base + vendor.base_path for vendor in VENDORS}
        return urls | {"mcp_url": f"{self.base}/mcp", "tools_url": f"{self.base}/backend"}

    @property
    def variables(self) -> dict[str, str]:
        """The environment variables that point an agent at the evaluator, with made-up keys."""
        variables = {**MADE_UP_KEYS, **self.proxy}
        for vendor in VENDORS:
            for name, path in vendor.url_variables.items():
                variables[name] = self.base + vendor.base_path + path
        if self.google_credentials:
            variables["GOOGLE_APPLICATION_CREDENTIALS"] = self.google_credentials
        urls = self.urls
        return variables | {"AGENT_EVAL_MCP_URL": urls["mcp_url"], "AGENT_EVAL_TOOLS_URL": urls["tools_url"]}
