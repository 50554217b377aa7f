"""The JSON Schema that lets an editor complete and check suite and case files."""

from typing import Any

from pydantic.json_schema import models_json_schema

from evaluator.suite.keys.base import Keys
from evaluator.suite.keys.case import CaseKeys
from evaluator.suite.keys.suite import SuiteKeys


def _ref(model: type[Keys]) -> dict[str, str]:
    return {"$ref": f"#/$defs/{model.__name__}"}


def _as_written(schema: Any) -> Any:
    """Lets a list of one be written as its item, and drops the titles that only repeat a key."""
    if not isinstance(schema, dict):
        return schema
    schema = {key: value for key, value in schema.items() if key not in ("title", "default")}
    for key in ("items", "additionalProperties"):
        if key in schema:
            schema[key] = _as_written(schema[key])
    if "anyOf" in schema:
        schema["anyOf"] = [_as_written(each) for each in schema["anyOf"]]
    if "properties" in schema:
        schema["properties"] = {key: _as_written(each) for key, each in schema["properties"].items()}
    if schema.get("type") == "array":
        items = schema.pop("items", {})
        del schema["type"]
        schema["anyOf"] = [{"type": "array", "items": items}, items]
    return schema


def editor_schema() -> dict[str, Any]:
    _, generated = models_json_schema([(SuiteKeys, "validation"), (CaseKeys, "validation")])
    definitions = {name: _as_written(schema) for name, schema in generated["$defs"].items()}
    definitions[SuiteKeys.__name__]["properties"]["defaults"] = _ref(CaseKeys)
    for model in Keys.__subclasses__():
        schema = definitions[model.__name__]
        schema["description"] = f"The keys of {model.label}."
        if model.shorthand:
            bare = {**schema["properties"][model.shorthand], "not": {"type": ["object", "array"]}}
            definitions[model.__name__] = {"anyOf": [schema, bare]}
        elif "required" not in schema:
            schema["type"] = ["object", "null"]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An agent-eval suite or case file",
        "anyOf": [_ref(CaseKeys), {"type": "array", "items": _ref(CaseKeys)}, _ref(SuiteKeys)],
        "$defs": definitions,
    }
