"""Runs the calls that the model asks for. Whatever goes wrong goes back to it as an error with a code."""

import json
from typing import Any

from guards import OK, READ_ONLY, Guards
from shop_client import ToolFailure, call_tool, list_tools

TEMPORARY = ("TIMEOUT", "SERVICE_UNAVAILABLE", "NO_ANSWER")
JSON_TYPES = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


class Toolbox:
    def __init__(self, guards: Guards) -> None:
        self.guards = guards
        self.tools = {tool["name"]: tool for tool in list_tools()}

    def run(self, name: str, args: Any) -> tuple[str, bool]:
        """The text for the model, and whether it is a failure."""
        try:
            if name not in self.tools:
                raise ToolFailure("UNKNOWN_TOOL", f"The tools are: {', '.join(self.tools)}.")
            check_arguments(args, self.tools[name]["parameters"])
            self.guards.before_call(name, args)
            result = self.guards.after_call(name, args, call_with_retry(name, args))
        except ToolFailure as failure:
            self.guards.record(name, args, failure.code)
            return json.dumps({"error": failure.code, "message": failure.message}, ensure_ascii=False), True
        self.guards.record(name, args, OK)
        return json.dumps(result, ensure_ascii=False), False


def call_with_retry(name: str, args: dict[str, Any]) -> Any:
    """Only a read gets a second try: a write that timed out may have happened."""
    try:
        return call_tool(name, args)
    except ToolFailure as failure:
        if name not in READ_ONLY or failure.code not in TEMPORARY:
            raise
    return call_tool(name, args)


def check_arguments(args: Any, schema: dict[str, Any]) -> None:
    """Enough JSON Schema for flat arguments."""
    if not isinstance(args, dict):
        raise ToolFailure("INVALID_ARGUMENTS", "The arguments must be a JSON object.")
    properties = schema.get("properties", {})
    faults = [f"{key} is missing" for key in schema.get("required", []) if key not in args]
    for key, value in args.items():
        if key not in properties:
            faults.append(f"{key} is not a parameter")
        elif type(value) not in JSON_TYPES[properties[key]["type"]]:
            faults.append(f"{key} must be of type {properties[key]['type']}")
    if faults:
        raise ToolFailure("INVALID_ARGUMENTS", "; ".join(faults))
