"""The bodies in which a service may take a message: the usual ones, and those that it describes itself."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic.alias_generators import to_snake

from evaluator._util.json import json_or_text
from evaluator.agents.http.formats import create_chat
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.provider.schema_filler import UnfillableSchema, fill

INPUT = "{{ input }}"
SESSION = "{{ session }}"
_CONVERSATION_ID = re.compile(r"(thread|session|conversation|conversacion|sesion|chat|conv)(_?(id|key))?")
_MESSAGES = "{{ history + [{'role': 'user', 'content': input}] }}"
_USUAL_KEYS = ("message", "input", "prompt", "query", "question", "text", "content", "user_input")
_MESSAGE_KEYS = (*_USUAL_KEYS, "user_message", "msg", "q", "task", "mensaje", "pregunta", "consulta", "texto")
_HISTORY_KEYS = ("history", "chat_history", "conversation_history", "historial")
_PROTOCOLS = ("openai", "vercel-ui", "ag-ui")
_MAX_DEPTH = 4
_NAMED_AS_MISSING = re.compile(
    r"\b(\w+)\W{0,4}(?:field |parameter )?(?:is |es )?(?:required|missing|obligatorio|requerido|不能为空)"
    r"|(?:missing|falta|缺少)(?: required| el)?(?: field| key| parameter| campo|字段|参数)?\W{0,4}(\w+)",
    re.IGNORECASE,
)
# The type of a field, by what pydantic calls its error.
_TYPES_BY_ERROR = {"list": "array", "dict": "object", "model": "object", "int": "integer", "bool": "boolean"}
_CHATKIT_INPUT = {
    "content": [{"type": "input_text", "text": INPUT}],
    "attachments": [],
    "inference_options": {},
}


@dataclass(frozen=True)
class Shape:
    """A request's body, as a template.

    `protocol` names the one that sends such a body. `id_key` is an optional key for the conversation's id,
    which the body leaves out. `conversation` holds the keys of `http` for a body that only starts one.
    """

    body: Any
    protocol: str | None = None
    id_key: str | None = None
    conversation: dict[str, Any] | None = None


_CHATKIT = Shape(
    {"type": "threads.create", "params": {"input": _CHATKIT_INPUT}},
    conversation={
        "body": {
            "type": "{{ 'threads.add_user_message' if captured.thread else 'threads.create' }}",
            "params": {"thread_id": "{{ captured.thread }}", "input": _CHATKIT_INPUT},
        },
        "capture": {"thread": "thread.id"},
    },
)


def usual_shapes(path: str) -> list[Shape]:
    """Return the usual bodies, first any that the URL's path suggests."""
    plain = [Shape({key: INPUT}) for key in _USUAL_KEYS]
    openai, vercel, ag_ui = (protocol_shape(protocol, path) for protocol in _PROTOCOLS)
    if path.rstrip("/").endswith(("/completions", "/responses")):
        return [openai, *plain]
    if "chatkit" in path:
        return [_CHATKIT, openai, vercel, ag_ui, *plain]
    return [plain[0], openai, vercel, ag_ui, *plain[1:], _CHATKIT]


def protocol_shape(protocol: str, path: str) -> Shape:
    """Return the body of a protocol's first turn."""
    body = create_chat(protocol).request({"input": INPUT, "session": SESSION}, path)
    if protocol == "openai":
        body = {key: _MESSAGES if isinstance(value, list) else value for key, value in body.items()}
    return Shape(body, protocol)


def adk_shape(app: str) -> Shape:
    """Return the body that ADK's own server takes for one of its apps."""
    message = {"role": "user", "parts": [{"text": INPUT}]}
    return Shape({"appName": app, "userId": "user", "sessionId": SESSION, "newMessage": message})


def post_routes(document: Any) -> dict[str, dict[str, Any]]:
    """Return the POST operations of an OpenAPI document, by their paths."""
    paths = as_object(as_object(document).get("paths"))
    return {path: as_object(item["post"]) for path, item in paths.items() if "post" in as_object(item)}


def body_schema(document: Any, path: str) -> dict[str, Any] | None:
    """Return the schema of a route's JSON body in an OpenAPI document, with all that it may refer to."""
    for route, operation in post_routes(document).items():
        pattern = "[^/]+".join(map(re.escape, re.split(r"\{[^{}]*\}", route.rstrip("/"))))
        content = as_object(as_object(operation.get("requestBody")).get("content"))
        schema = as_object(as_object(content.get("application/json")).get("schema"))
        if schema and re.fullmatch(pattern, path.rstrip("/")):
            return {**schema, "components": document.get("components", {})}
    return None


def field_names(schema: dict[str, Any]) -> set[str]:
    """Return the names of a body's fields, in snake case."""
    return set(map(to_snake, as_object(_resolve(schema, schema).get("properties"))))


def shape_from_schema(schema: dict[str, Any], path: str) -> Shape | None:
    """Build the body that a schema describes, or return None if it has no place for a message."""
    names = field_names(schema)
    if {"thread_id", "run_id", "messages"} <= names:
        return protocol_shape("ag-ui", path)
    if {"trigger", "messages"} <= names:
        return protocol_shape("vercel-ui", path)
    body = _message_fields(schema, schema, 0)
    if body is None:
        return None
    with suppress(UnfillableSchema):
        body = fill(schema, body, "test")
    optional = [key for key in _resolve(schema, schema)["properties"] if key not in body]
    id_key = next(filter(is_conversation_id, optional), None)
    return Shape(body, "openai" if body.get("messages") == _MESSAGES else None, id_key)


def is_conversation_id(key: str) -> bool:
    return _CONVERSATION_ID.fullmatch(to_snake(key)) is not None


def learn_from_refusal(schema: dict[str, Any], answer: str) -> bool:
    """Add to a schema the fields that a refusal asks for, and return whether it had anything new."""
    before = repr(schema)
    for place, kind in _refused_fields(answer):
        _require_field(schema, place, kind)
    return repr(schema) != before


def _require_field(schema: dict[str, Any], place: list[str], kind: str | None = None) -> None:
    """Add to a schema a required field at this place, with its type if that is known."""
    field = schema
    for key in place:
        field["type"] = "object"
        if key not in field.setdefault("required", []):
            field["required"].append(key)
        field = field.setdefault("properties", {}).setdefault(key, {})
    if kind:
        field["type"] = kind


def _refused_fields(answer: str) -> Iterator[tuple[list[str], str | None]]:
    """Yield the place of each field that an error names, with its type if that is given."""
    data = json_or_text(answer)
    holders = (data, as_object(data).get("error"))
    lists = [as_object(holder).get(key) for holder in holders for key in ("detail", "issues", "errors")]
    errors = [error for each in (data, *lists) for error in objects_in(each)]
    for error in errors:
        place = error.get("loc") or error.get("path")  # As pydantic and Zod write it.
        if isinstance(place, list) and place and all(isinstance(key, str) for key in place):
            kind = text_at(error, "expected") or _TYPES_BY_ERROR.get(text_at(error, "type").partition("_")[0])
            if place[0] not in ("query", "header") or "path" in error:
                yield place[1:] if place[0] == "body" else place, kind
    if not errors and (named := _NAMED_AS_MISSING.search(answer[:1000])):
        yield [named[1] or named[2]], None


def _message_fields(schema: Any, root: dict[str, Any], depth: int) -> dict[str, Any] | None:
    """Return the fields of an object that carry the message and the conversation, or None if none does."""
    flat = _resolve(schema, root)
    fields = {key: _resolve(field, root) for key, field in as_object(flat.get("properties")).items()}
    required = [key for key in fields if key in (flat.get("required") or ())]
    carrier = _message_carrier(fields, required, root, depth)
    if carrier is None:
        return None
    for key, field in fields.items():
        if to_snake(key) in _HISTORY_KEYS and _takes_messages(field, root):
            carrier.setdefault(key, "{{ history }}")
        elif key in required and is_conversation_id(key) and field.get("type", "string") == "string":
            carrier[key] = SESSION
        elif key == "role" and key in required:
            carrier[key] = "user"
    return carrier


def _message_carrier(
    fields: dict[str, dict[str, Any]], required: list[str], root: dict[str, Any], depth: int
) -> dict[str, Any] | None:
    """Find the field for the message: by its name, or else as the first required text that is no id."""
    usual = [key for name in (*_MESSAGE_KEYS, "messages") for key in fields if to_snake(key) == name]
    usual.sort(key=lambda key: key not in required)
    others = [key for key in required if not (is_conversation_id(key) or to_snake(key).endswith("id"))]
    for key in (*usual, *others):
        field = fields[key]
        if key == "messages" and _takes_messages(field, root):
            return {key: _MESSAGES}
        if field.get("type", "string") == "string" and not field.keys() & {"enum", "const", "properties"}:
            return {key: INPUT}
        is_list = field.get("type") == "array"
        inner = field.get("items") if is_list else field
        if depth < _MAX_DEPTH and (carrier := _message_fields(inner, root, depth + 1)):
            return {key: [carrier] if is_list else carrier}
    return None


def _takes_messages(field: dict[str, Any], root: dict[str, Any]) -> bool:
    """Tell whether a field may be a list of messages, each with a role and a content."""
    item = _resolve(field.get("items"), root)
    keys = as_object(item.get("properties")).keys()
    is_list_of_objects = field.get("type", "array") == "array" and item.get("type", "object") == "object"
    return is_list_of_objects and (not keys or {"role", "content"} <= keys)


def _resolve(schema: Any, root: dict[str, Any]) -> dict[str, Any]:
    """Follow a schema's references, and take the first of its alternatives that isn't null."""
    flat = as_object(schema)
    for _ in range(_MAX_DEPTH * 2):
        options = objects_in(flat.get("anyOf") or flat.get("oneOf") or flat.get("allOf"))
        if reference := text_at(flat, "$ref"):
            flat = root
            for key in reference.split("/")[1:]:
                flat = as_object(flat.get(key))
        elif options:
            flat = next((option for option in options if option.get("type") != "null"), {})
    return flat
