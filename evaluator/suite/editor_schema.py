"""The JSON Schema that lets an editor complete and check suite and case files."""

from typing import Any

from pydantic.json_schema import models_json_schema

from evaluator.suite.config.agent import AgentConfig, Service
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.case import (
    CaseConfig,
    Confirmation,
    Fault,
    Leaks,
    ScriptedCall,
    ScriptStep,
    Tokens,
    Turn,
)
from evaluator.suite.config.expected import CallPattern, Expected
from evaluator.suite.config.suite import FixedAnswer, Gate, Live, Network, Price, SuiteConfig, Upstreams
from evaluator.suite.config.tool import Rule, RuleError, Tool

# Users' editor settings may point at these names in "$defs", so they stay when a class is renamed.
_DEFINITION_NAMES: dict[type[ConfigModel], str] = {
    AgentConfig: "AgentKeys",
    CallPattern: "CallPattern",
    CaseConfig: "CaseKeys",
    Confirmation: "Confirmation",
    Expected: "Expected",
    RuleError: "Failure",
    Fault: "Fault",
    FixedAnswer: "FixedAnswer",
    Gate: "Gate",
    Leaks: "Leaks",
    Live: "Live",
    Network: "Network",
    Price: "Price",
    Rule: "Rule",
    ScriptedCall: "ScriptedCall",
    Service: "Service",
    ScriptStep: "Step",
    SuiteConfig: "SuiteKeys",
    Tokens: "Tokens",
    Tool: "Tool",
    Turn: "Turn",
    Upstreams: "Upstreams",
}


def _ref(model: type[ConfigModel]) -> dict[str, str]:
    return {"$ref": f"#/$defs/{_DEFINITION_NAMES[model]}"}


def _as_written(schema: Any, models: dict[str, type[ConfigModel]]) -> Any:
    """Lets a list of one be written as its item, and drops the titles that only repeat a key.

    `models` has the model behind each reference that pydantic made.
    """
    if not isinstance(schema, dict):
        return schema
    schema = {key: value for key, value in schema.items() if key not in ("title", "default")}
    if "$ref" in schema:
        schema |= _ref(models[schema["$ref"]])
    for key in ("items", "additionalProperties"):
        if key in schema:
            schema[key] = _as_written(schema[key], models)
    if "anyOf" in schema:
        schema["anyOf"] = [_as_written(each, models) for each in schema["anyOf"]]
    if "properties" in schema:
        schema["properties"] = {key: _as_written(each, models) for key, each in schema["properties"].items()}
    if schema.get("type") == "array":
        items = schema.pop("items", {})
        del schema["type"]
        schema["anyOf"] = [{"type": "array", "items": items}, items]
    return schema


def editor_schema() -> dict[str, Any]:
    refs, generated = models_json_schema([(model, "validation") for model in _DEFINITION_NAMES])
    models: dict[str, type[ConfigModel]] = {
        refs[model, "validation"]["$ref"]: model for model in _DEFINITION_NAMES
    }
    definitions = {}
    for ref, model in models.items():
        schema = _as_written(generated["$defs"][ref.removeprefix("#/$defs/")], models)
        schema["description"] = f"The keys of {model.label}."  # In place of the class's docstring.
        if model is SuiteConfig:
            schema["properties"]["defaults"] = _ref(CaseConfig)
        if model.shorthand:
            bare = {**schema["properties"][model.shorthand], "not": {"type": ["object", "array"]}}
            schema = {"anyOf": [schema, bare]}
        elif "required" not in schema:
            schema["type"] = ["object", "null"]
        definitions[_DEFINITION_NAMES[model]] = schema
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An agent-eval suite or case file",
        "anyOf": [_ref(CaseConfig), {"type": "array", "items": _ref(CaseConfig)}, _ref(SuiteConfig)],
        "$defs": definitions,
    }
