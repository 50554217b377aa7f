"""A quick yes for the plain schemas that most tools have. Any doubt goes to jsonschema, a slow import."""

from typing import Any

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def is_plain(schema: Any) -> bool:
    """If so, it is valid JSON Schema too."""
    return isinstance(schema, dict) and all(_is_plain_keyword(key, value) for key, value in schema.items())


def _is_plain_keyword(key: str, value: Any) -> bool:
    match key:
        case "type":
            return isinstance(value, str) and value in _PYTHON_TYPES
        case "title" | "description":
            return isinstance(value, str)
        case "properties":
            return isinstance(value, dict) and all(map(is_plain, value.values()))
        case "items":
            return is_plain(value)
        case "additionalProperties":
            return isinstance(value, bool)
        case "required" | "enum":
            texts = isinstance(value, list) and all(isinstance(each, str) for each in value)
            return texts and len(set(value)) == len(value)
    return key == "default"


def plainly_fits(schema: dict[str, Any], value: Any) -> bool:
    """Of a plain schema. False proves nothing."""
    if "type" in schema and type(value) not in _PYTHON_TYPES[schema["type"]]:
        return False
    if "enum" in schema and value not in schema["enum"]:
        return False
    if isinstance(value, list):
        return "items" not in schema or all(plainly_fits(schema["items"], item) for item in value)
    if not isinstance(value, dict):
        return True
    properties, is_open = schema.get("properties", {}), schema.get("additionalProperties", True)
    return all(key in value for key in schema.get("required", ())) and all(
        plainly_fits(properties[key], item) if key in properties else is_open for key, item in value.items()
    )
