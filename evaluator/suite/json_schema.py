"""Validates a tool's JSON Schema, and a call's arguments against it.

jsonschema is slow to import, so a fast path accepts the simple schemas that most tools have, and the
arguments that clearly fit them. Any doubt goes to jsonschema.
"""

from collections.abc import Iterator
from typing import Any

from evaluator._util.json import brief, shorten
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, suggest
from evaluator.suite.source import find_source

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
_TYPE_NAMES = tuple(_PYTHON_TYPES)
# Keywords for which jsonschema has no validator of their own.
_PASSIVE_KEYWORDS = (
    "title",
    "description",
    "definitions",
    "default",
    "examples",
    "then",
    "else",
    "deprecated",
)

# By the id of each schema. Holding the schema too keeps its id from being reused.
_validators: dict[int, tuple[Any, Any]] = {}


def validate_arguments(schema: dict[str, Any] | None, args: Any) -> str | None:
    """Return why the arguments break the schema, or None. Raises LookupError for a broken `$ref`."""
    if not isinstance(args, dict):
        return f"the arguments must be a JSON object, but are {brief(args, 80)}"
    if not schema or (is_simple(schema) and clearly_fits(schema, args)):
        return None
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    validator = _cached_validator(schema)
    try:
        error = best_match(validator.iter_errors(args))
    except (Unresolvable, RecursionError) as broken:
        raise LookupError(f"a $ref in the parameters leads nowhere ({shorten(str(broken), 80)})") from None
    if error is None:
        return None
    path = ".".join(map(str, error.absolute_path))
    return shorten(f"{path}: {error.message}" if path else error.message, 300)


def schema_errors(schema: dict[str, Any]) -> Iterator[Diagnostic]:
    """Yield each way in which a tool's `parameters` are not JSON Schema."""
    if is_simple(schema):
        return
    draft = _validator_class(schema)
    for key, value in schema.items():
        if _is_misspelt_keyword(key, value, draft):
            hint = suggest(key, ["type", "properties", "required", "additionalProperties"])
            message = f'"{key}" is not a JSON Schema keyword. {hint} Arguments go under "properties".'
            yield Diagnostic(find_source(schema, key), message)
            break
    for error in draft(draft.META_SCHEMA, format_checker=draft.FORMAT_CHECKER).iter_errors(schema):
        yield _explain_schema_error(error, schema)


def _explain_schema_error(error: Any, schema: dict[str, Any]) -> Diagnostic:
    source = UNKNOWN_SOURCE
    value: Any = schema
    for step in error.absolute_path:
        source = find_source(value, step, source)
        value = value[step]
    if error.absolute_path and error.absolute_path[-1] == "type":
        hint = suggest(value, _TYPE_NAMES) if isinstance(value, str) else 'Write "null" in quotes.'
    elif error.validator_value == "array":
        hint = "JSON Schema wants a list here, also for one item."
    else:
        hint = "Fix the schema."
    return Diagnostic(source, f"the parameters are not valid JSON Schema at {brief(value, 60)}. {hint}")


def _is_misspelt_keyword(key: str, value: Any, draft: Any) -> bool:
    """Return whether an unknown key at the top of a schema looks like a keyword or an argument.

    JSON Schema ignores what it doesn't know, so such a mistake would switch the checking off.
    """
    if key in draft.VALIDATORS or key in _PASSIVE_KEYWORDS or key.startswith(("$", "x-")):
        return False
    return isinstance(value, (dict, list)) or key.lower().startswith("additional") or value in _TYPE_NAMES


def _cached_validator(schema: dict[str, Any]) -> Any:
    from referencing import Registry

    if id(schema) not in _validators:
        # An empty registry keeps a remote $ref from being fetched.
        _validators[id(schema)] = (schema, _validator_class(schema)(schema, registry=Registry()))
    _, validator = _validators[id(schema)]
    return validator


def _validator_class(schema: dict[str, Any]) -> Any:
    """Return jsonschema's class for the draft that the schema names, or else for draft 2020-12."""
    from jsonschema import Draft202012Validator, validators

    if not isinstance(schema.get("$schema", ""), str):
        return Draft202012Validator
    try:
        return validators.validator_for(schema, default=Draft202012Validator)
    except ValueError:  # Not even a URL.
        return Draft202012Validator


# The fast path.


def is_simple(schema: Any) -> bool:
    """Return whether a schema is valid and has only the keywords that `clearly_fits` knows."""
    return isinstance(schema, dict) and all(_is_simple_keyword(key, value) for key, value in schema.items())


def _is_simple_keyword(key: str, value: Any) -> bool:
    match key:
        case "type":
            return isinstance(value, str) and value in _PYTHON_TYPES
        case "title" | "description":
            return isinstance(value, str)
        case "properties":
            return isinstance(value, dict) and all(map(is_simple, value.values()))
        case "items":
            return is_simple(value)
        case "additionalProperties":
            return isinstance(value, bool)
        case "required" | "enum":
            is_list_of_text = isinstance(value, list) and all(isinstance(item, str) for item in value)
            return is_list_of_text and len(set(value)) == len(value)
    return key == "default"


def clearly_fits(schema: dict[str, Any], value: Any) -> bool:
    """Check a value quickly against a simple schema. False means "ask jsonschema"."""
    if "type" in schema and type(value) not in _PYTHON_TYPES[schema["type"]]:
        return False
    if "enum" in schema and value not in schema["enum"]:
        return False
    if isinstance(value, list) and "items" in schema:
        return all(clearly_fits(schema["items"], item) for item in value)
    if isinstance(value, dict):
        return _object_clearly_fits(schema, value)
    return True


def _object_clearly_fits(schema: dict[str, Any], value: dict[str, Any]) -> bool:
    properties = schema.get("properties", {})
    for key, item in value.items():
        if key in properties:
            if not clearly_fits(properties[key], item):
                return False
        elif not schema.get("additionalProperties", True):
            return False
    return all(key in value for key in schema.get("required", ()))
