"""Between a suite's keys and MCP's hints."""

from typing import Any

from evaluator.suite.keys.tool import Tool


def hints_of(tool: Tool) -> dict[str, bool]:
    return {"readOnlyHint": not tool.is_write, "destructiveHint": tool.high_risk}


def stated_hints(listed: dict[str, Any]) -> dict[str, bool]:
    """What a server says of one of its tools. MCP's defaults only mean that nothing is known."""
    hints = listed.get("annotations") or {}
    if hints.get("readOnlyHint"):
        return {"readOnlyHint": True}
    if hints.get("destructiveHint"):
        return {"readOnlyHint": False, "destructiveHint": True}
    return {name: hints[name] for name in ("readOnlyHint", "destructiveHint") if name in hints}
