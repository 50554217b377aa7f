"""A tool's JSON Schema: whether it is one, and what it says of a call's arguments."""

from collections.abc import Iterator
from typing import Any

from evaluator._util.json import brief, shorten
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, suggest
from evaluator.suite.source import source_of

# A quick yes for the plain schemas that most tools have. Any doubt goes to jsonschema, a slow import.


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


# A tool's JSON Schema: whether it is one, and what it says of a call's arguments.


_TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")


def _validator_class(schema: dict[str, Any]) -> Any:
    from jsonschema import Draft202012Validator, validators

    if not isinstance(schema.get("$schema", ""), str):
        return Draft202012Validator
    try:
        return validators.validator_for(schema, default=Draft202012Validator)
    except ValueError:  # Not even a URL.
        return Draft202012Validator


def schema_errors(schema: dict[str, Any]) -> Iterator[Diagnostic]:
    if is_plain(schema):
        return
    kind = _validator_class(schema)
    if unknown := [key for key in schema if _misspelt(key, schema[key], kind)]:
        advice = suggest(unknown[0], ["type", "properties", "required", "additionalProperties"])
        message = f'"{unknown[0]}" is not a JSON Schema keyword. {advice} Arguments go under "properties".'
        yield Diagnostic(source_of(schema, unknown[0]), message)
    for error in kind(kind.META_SCHEMA, format_checker=kind.FORMAT_CHECKER).iter_errors(schema):
        source, value = UNKNOWN_SOURCE, schema
        for step in error.absolute_path:
            source, value = source_of(value, step, source), value[step]
        hint = "Fix the schema."
        if error.absolute_path and error.absolute_path[-1] == "type":
            hint = suggest(str(value), _TYPES) if isinstance(value, str) else 'Write "null" in quotes.'
        elif error.validator_value == "array":
            hint = "JSON Schema wants a list here, also for one item."
        yield Diagnostic(source, f"the parameters are not valid JSON Schema at {brief(value, 60)}. {hint}")


def _misspelt(key: str, value: Any, kind: Any) -> bool:
    """JSON Schema ignores what it doesn't know, so a slip at the top would switch the checking off."""
    notes = ("title", "description", "definitions", "default", "examples", "then", "else", "deprecated")
    return not (key in kind.VALIDATORS or key in notes or key[:1] == "$" or key.startswith("x-")) and (
        isinstance(value, (dict, list)) or key.lower().startswith("additional") or value in _TYPES
    )


_validators: dict[int, tuple[Any, Any]] = {}


def validate_arguments(schema: dict[str, Any] | None, args: Any) -> str | None:
    """Why the arguments break the schema, if they do. Raises LookupError for a broken `$ref`."""
    if not isinstance(args, dict):
        return f"the arguments must be a JSON object, but are {brief(args, 80)}"
    if not schema or (is_plain(schema) and plainly_fits(schema, args)):
        return None
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if id(schema) not in _validators:
        # An empty registry keeps a remote $ref from being fetched. Holding the schema keeps its id unique.
        _validators[id(schema)] = (schema, _validator_class(schema)(schema, registry=Registry()))
    try:
        error = best_match(_validators[id(schema)][1].iter_errors(args))
    except (Unresolvable, RecursionError) as broken:
        raise LookupError(f"a $ref in the parameters leads nowhere ({shorten(str(broken), 80)})") from None
    if error is None:
        return None
    place = ".".join(map(str, error.absolute_path))
    return shorten(f"{place}: {error.message}" if place else error.message, 300)
