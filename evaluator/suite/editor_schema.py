"""Builds the JSON Schema that lets an editor complete and check suite and case files."""

from typing import Any

from pydantic.json_schema import models_json_schema

from evaluator.suite.config.agent import AgentConfig, Service, StreamConfig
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
from evaluator.suite.config.network import Network
from evaluator.suite.config.suite import (
    FixedResponse,
    Gate,
    HostUpstream,
    Live,
    Price,
    ProviderConfig,
    SuiteConfig,
    Upstreams,
)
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
    FixedResponse: "FixedAnswer",
    Gate: "Gate",
    HostUpstream: "HostUpstream",
    Leaks: "Leaks",
    Live: "Live",
    Network: "Network",
    Price: "Price",
    ProviderConfig: "Provider",
    Rule: "Rule",
    ScriptedCall: "ScriptedCall",
    Service: "Service",
    ScriptStep: "Step",
    StreamConfig: "Stream",
    SuiteConfig: "SuiteKeys",
    Tokens: "Tokens",
    Tool: "Tool",
    Turn: "Turn",
    Upstreams: "Upstreams",
}
# Users commit the schema, so its keys keep their order: "description" is last, except in these.
_DESCRIPTION_FIRST = (CallPattern, Expected, Fault)


def editor_schema() -> dict[str, Any]:
    """Return one schema for every file: a case, a list of cases or a suite."""
    refs, generated = models_json_schema([(model, "validation") for model in _DEFINITION_NAMES])
    models_by_ref: dict[str, type[ConfigModel]] = {
        refs[model, "validation"]["$ref"]: model for model in _DEFINITION_NAMES
    }
    definitions = {}
    for ref, model in models_by_ref.items():
        schema = _adapt(generated["$defs"][ref.removeprefix("#/$defs/")], models_by_ref)
        definitions[_DEFINITION_NAMES[model]] = _definition(model, schema)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An agent-eval suite or case file",
        "anyOf": [_ref(CaseConfig), {"type": "array", "items": _ref(CaseConfig)}, _ref(SuiteConfig)],
        "$defs": definitions,
    }


def _definition(model: type[ConfigModel], schema: dict[str, Any]) -> dict[str, Any]:
    """Finish a model's schema: its description, and its shorthand or its empty form."""
    if model not in _DESCRIPTION_FIRST:
        schema.pop("description", None)
    schema["description"] = f"The keys of {model.label}."  # In place of the class's docstring.
    if model is SuiteConfig:
        schema["properties"]["defaults"] = _ref(CaseConfig)
    if model.shorthand:
        bare_value = {**schema["properties"][model.shorthand], "not": {"type": ["object", "array"]}}
        return {"anyOf": [schema, bare_value]}
    if "required" not in schema:
        schema["type"] = ["object", "null"]
    return schema


def _adapt(schema: Any, models_by_ref: dict[str, type[ConfigModel]]) -> Any:
    """Adapt pydantic's schema, at every depth, to what users write.

    Titles and defaults go, references get their stable names, and a list of one may be written as its item.
    """
    if not isinstance(schema, dict):
        return schema
    schema = {key: value for key, value in schema.items() if key not in ("title", "default")}
    if "$ref" in schema:
        schema |= _ref(models_by_ref[schema["$ref"]])
    for key in ("items", "additionalProperties"):
        if key in schema:
            schema[key] = _adapt(schema[key], models_by_ref)
    if "anyOf" in schema:
        schema["anyOf"] = [_adapt(option, models_by_ref) for option in schema["anyOf"]]
    if "properties" in schema:
        properties = schema["properties"]
        schema["properties"] = {key: _adapt(value, models_by_ref) for key, value in properties.items()}
    if schema.get("type") == "array":
        items = schema.pop("items", {})
        del schema["type"]
        schema["anyOf"] = [{"type": "array", "items": items}, items]
    return schema


def _ref(model: type[ConfigModel]) -> dict[str, str]:
    return {"$ref": f"#/$defs/{_DEFINITION_NAMES[model]}"}
