"""Adds to a suite what the probes need of it: mocks for the agent's functions, and its hand-offs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, InvalidInput
from evaluator.functions.targets import find_targets
from evaluator.generate.detect import ANSWER, AgentProfile, FoundTool, Step
from evaluator.generate.from_trace import escape_templates
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.tool import Tool
from evaluator.suite.matchers import as_list
from evaluator.suite.model import Suite

LOCAL = {"local": True}
# Text, since a loop may hand a function's result to the model as it is.
_ANY_RESULT = "example"


def with_tools(suite: Suite, configs: dict[str, Any]) -> Suite:
    """Return the suite with these tools declared too."""
    if not configs:
        return suite
    tools = suite.tools | {name: _read_tool(config) for name, config in configs.items()}
    document = {**suite.document, "tools": suite.document.get("tools", {}) | configs}
    return replace(suite, config=suite.config.model_copy(update={"tools": tools}), document=document)


def with_steering_tools(suite: Suite, profile: AgentProfile, route: Iterable[Step] = ()) -> Suite:
    """Declare the tools by which the model passes a router, takes this route and gives its answer."""
    names = _called_names([*profile.background, *route, profile.answer(ANSWER)])
    return with_tools(suite, {name: LOCAL for name in names if name not in suite.tools})


def with_swapped_functions(suite: Suite, tools: Iterable[FoundTool]) -> Suite:
    """Mock each of the tools that the suite doesn't declare, and whose function can be swapped."""
    configs = {
        tool.name: _function_config(tool)
        for tool in tools
        if tool.kind == "tool" and tool.function and tool.name not in suite.tools
    }
    if _can_swap(swapped := with_tools(suite, configs)):
        return swapped
    for name, config in configs.items():
        if _can_swap(swapped := with_tools(suite, {name: config})):
            suite = swapped
    return suite


def mock_config(schema: Any, answer: Any) -> dict[str, Any]:
    """Return the declaration of a mock that always gives this answer."""
    config = {"rules": [{"returns": escape_templates(answer)}]}
    with_schema = {**config, "parameters": schema}
    if schema and _read_tool(with_schema):  # An agent may offer a schema that a suite refuses.
        return with_schema
    return config


def _function_config(tool: FoundTool) -> dict[str, Any]:
    config: dict[str, Any] = {"function": tool.function}
    if tool.on_error:
        config["on_error"] = tool.on_error
    return config | mock_config(tool.offer.parameters, _ANY_RESULT if tool.sample is None else tool.sample)


def _can_swap(suite: Suite) -> bool:
    try:
        find_targets(suite)
    except InvalidInput:
        return False
    return True


def _called_names(steps: Iterable[Step]) -> Iterator[str]:
    for step in steps:
        for call in as_list(step.get("call", [])):
            yield call["name"] if isinstance(call, dict) else call


def _read_tool(config: dict[str, Any]) -> Tool | None:
    return read_config(Tool, config, UNKNOWN_SOURCE, ValidationContext())
