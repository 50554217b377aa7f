"""Unpacks the model's arguments, and packs the answer, for a function that is handed the whole tool call."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any


def strands_call(function: dict[str, Any], values: list[Any]) -> dict[str, Any] | None:
    """Return the `ToolUse` that Strands gives to the function of a module with a `TOOL_SPEC`."""
    if not function["keywords"]:  # Strands always passes some, so this is a function beneath the tool.
        return None
    for value in values:
        if isinstance(value, dict) and "toolUseId" in value and isinstance(value.get("input"), dict):
            return value
    return None


def packed_arguments(function: dict[str, Any], values: list[Any]) -> dict[str, Any] | None:
    """Return the model's arguments, if they came in a `ToolUse`, or as the text for an `on_invoke_tool`."""
    if call := strands_call(function, values):
        return dict(call["input"])
    if len(values) >= 2 and type(values[-2]).__name__ == "ToolContext":
        context, text = values[-2:]
        if isinstance(text, str) and text == getattr(context, "tool_arguments", None):
            with suppress(TypeError, ValueError):
                return dict(json.loads(text or "{}"))
    return None


def strands_result(call: dict[str, Any], value: Any, failed: bool) -> dict[str, Any]:
    """Return a mock's answer as the `ToolResult` of this call. It may be one already, but for the id."""
    if isinstance(value, dict) and "status" in value and isinstance(value.get("content"), list):
        return {**value, "toolUseId": call["toolUseId"]}
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    status = "error" if failed else "success"
    return {"toolUseId": call["toolUseId"], "status": status, "content": [{"text": text}]}
