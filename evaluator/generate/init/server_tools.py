"""Writes the tools that an MCP server lists as a suite declares them."""

from collections.abc import Mapping
from typing import Any

from evaluator.generate.yaml_writer import CommentedDict, to_yaml
from evaluator.suite.json_schema import schema_errors
from evaluator.tools.mcp.drift import is_nominal_bound, stated_hints


def server_tools_yaml(server_tools: Mapping[str, dict[str, Any]]) -> str:
    """Return the tools that an MCP server lists as the `tools` section of a suite."""
    return to_yaml({"tools": {name: _server_tool_config(tool) for name, tool in server_tools.items()}})


def _server_tool_config(tool: dict[str, Any]) -> CommentedDict:
    config = CommentedDict(description=tool.get("description", ""))
    if any(schema_errors(tool["inputSchema"])):
        config.note(
            "parameters", "The server's schema is not valid JSON Schema. Write the parameters yourself."
        )
    else:
        config["parameters"] = _without_nominal_bounds(tool["inputSchema"])
    hints = stated_hints(tool)
    if "readOnlyHint" not in hints:
        config.note("claims", 'The server does not say whether this writes. If it does, add "claims".')
    elif not hints["readOnlyHint"]:
        if hints.get("destructiveHint"):
            config["high_risk"] = True
        else:
            config["writes"] = True
        config["claims"] = []
        config.note("claims", 'Fill "claims" with the verbs by which a reply says that this was done.')
    return config


def _without_nominal_bounds(value: Any) -> Any:
    """Remove bounds such as the largest float, which mean "any number" and which a suite can't hold."""
    if isinstance(value, list):
        return [_without_nominal_bounds(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _without_nominal_bounds(item) for key, item in value.items() if not is_nominal_bound(key, item)
    }
