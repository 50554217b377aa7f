"""Fits a probe's advice to an agent whose loop is a framework's, and so not the author's to edit."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evaluator.functions.python import PythonSources
from evaluator.suite.model import Suite

_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")
_CAP_OF_CALLER = (
    "An agent object is run here with its framework's default limits. If your own code runs it with lower "
    "ones, probe that code."
)


@dataclass(frozen=True)
class _Framework:
    """How a framework's import is written, and what to use in it for each topic of the catalogue."""

    name: str
    imported_as: str
    cures: dict[str, str]


_FRAMEWORKS = (
    _Framework(
        "Google ADK",
        r"(?:from|import) google\.adk\b",
        {
            "stop": "read the response's finish_reason in an after_model_callback",
            "cap": "set max_llm_calls in the RunConfig, or count the requests in a before_model_callback",
            "retry": "give the agent Gemini(model=..., retry_options=HttpRetryOptions(attempts=3))",
        },
    ),
    _Framework(
        "Pydantic AI",
        r"(?:from|import) pydantic_ai\b",
        {
            "stop": "read result.response.finish_reason, or that of the last message in an output validator",
            "cap": "run it with UsageLimits(request_limit=...)",
        },
    ),
    _Framework(
        "Strands",
        r"(?:from|import) strands\b",
        {
            "stop": "read the result's stop_reason, or the response's in an AfterModelCallEvent hook",
            "cap": "count the requests in a BeforeModelCallEvent hook",
        },
    ),
    _Framework(
        "LangChain",
        r"(?:from|import) lang(?:chain|graph)",
        {
            "stop": "the stop reason is in the last message's response_metadata",
            "cap": "add ModelCallLimitMiddleware, or run the graph with a lower recursion_limit",
            "retry": "raise the model's max_retries",
        },
    ),
    _Framework(
        "the Vercel AI SDK",
        r"""from ["']ai["']""",
        {
            "stop": "read the result's finishReason",
            "cap": 'set stopWhen. A run that it stops has the finishReason "tool-calls", and often no text',
            "retry": "raise maxRetries",
        },
    ),
    _Framework(
        "OpenAI Agents",
        r"""from agents import|from ["']@openai/agents""",
        {"stop": "check the final output, and the status of the run's last message, before you reply"},
    ),
)


def framework_advice(suite: Suite) -> dict[str, list[str]]:
    """Return the sentences to add to the advice of each topic. The agent's first file names its framework."""
    source = _entry_source(suite)
    framework = next((each for each in _FRAMEWORKS if re.search(each.imported_as, source)), None)
    if framework is None:
        return {}
    advice = {topic: [f"In {framework.name}, {cure}."] for topic, cure in framework.cures.items()}
    if suite.agent and suite.agent.is_function:
        advice.setdefault("cap", []).append(_CAP_OF_CALLER)
    return advice


def _entry_source(suite: Suite) -> str:
    """Return the text of the files and modules that the agent's command names."""
    agent = suite.agent
    if agent is None:
        return ""
    sources = PythonSources(suite.folder / agent.cwd)
    words = agent.command or agent.python or (agent.http and agent.http.start) or ()
    texts = []
    for word in words:
        with suppress(OSError, ValueError):
            if file := _locate(word, sources):
                texts.append(file.read_text(encoding="utf-8"))
    return "\n".join(texts)


def _locate(word: str, sources: PythonSources) -> Path | None:
    if word.endswith(_SCRIPT_SUFFIXES):
        return sources.cwd / word
    return sources.locate(word.partition(":")[0])
