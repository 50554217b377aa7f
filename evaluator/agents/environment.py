"""The agent's environment: ours without its secrets, and pointed at the evaluator."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

# They look like keys, since some clients check the shape, and they open nothing.
MADE_UP_KEYS = {
    "OPENAI_API_KEY": "sk-agent-eval-made-up-key-0000000000000000",
    "ANTHROPIC_API_KEY": "sk-ant-agent-eval-made-up-key-000000000000",
    **dict.fromkeys(
        ("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"),
        "AIzaAgentEvalMadeUpKey00000000000000000",
    ),
}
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
_WITHHELD = re.compile(
    r"(?:INPUT|ACTIONS|AZURE_OPENAI|AGENT_EVAL)_.*|GITHUB_(?:ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)"
    r"|(?:OPENAI|ANTHROPIC)_\w*(?:BASE_URL|CUSTOM_HEADERS|PROXY|PROFILE|CONFIG_DIR)"
    r"|GOOGLE_(?:GENAI_USE_\w+|GENAI_API_VERSION|VERTEX_BASE_URL)|AWS_BEDROCK_BASE_URL"
    r"|LANGSMITH_GATEWAY|PYDANTIC_AI_GATEWAY_BASE_URL"
)
_SHORTEST_SECRET = 16


def inherited_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """A credential is withheld under any other name too."""
    secrets = [
        v for name, v in environment.items() if _CREDENTIAL.fullmatch(name) and len(v) >= _SHORTEST_SECRET
    ]
    kept = {
        name: value
        for name, value in environment.items()
        if not (_CREDENTIAL.fullmatch(name) or _WITHHELD.fullmatch(name) or any(s in value for s in secrets))
    }
    defaults = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    return {**defaults, **kept, **_NO_TELEMETRY}


@dataclass(frozen=True)
class Addresses:
    """Where one agent finds the evaluator. `proxy` holds the variables that lead it to the guard."""

    base: str
    proxy: Mapping[str, str]

    @property
    def names(self) -> dict[str, str]:
        """As the `agent` block's templates know them."""
        return {
            "openai_url": f"{self.base}/openai/v1",
            "anthropic_url": f"{self.base}/anthropic",
            "gemini_url": f"{self.base}/gemini",
            "mcp_url": f"{self.base}/mcp",
            "tools_url": f"{self.base}/backend",
        }

    @property
    def variables(self) -> dict[str, str]:
        urls = self.names
        return {
            **MADE_UP_KEYS,
            **self.proxy,
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), urls["openai_url"]),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"), urls["anthropic_url"]),
            **dict.fromkeys(("GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"), urls["gemini_url"]),
            "AGENT_EVAL_MCP_URL": urls["mcp_url"],
            "AGENT_EVAL_TOOLS_URL": urls["tools_url"],
        }
