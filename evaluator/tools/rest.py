"""Reads a request to a business API as a route and its arguments."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote_to_bytes

from starlette.requests import Request

from evaluator._util.json import json_or_text, shorten
from evaluator.suite.config.suite import FixedResponse, SuiteConfig
from evaluator.suite.config.tool import Route

MAX_TEXT_ARGUMENTS = 2000
"""How many characters a trace keeps of a body that isn't JSON."""
_MAX_SCHEMA_DEPTH = 8

_Schemas = Sequence[dict[str, Any]]


@dataclass(frozen=True)
class RouteMatch:
    """What a request is for, a tool's name or a fixed response, and the arguments in its path."""

    target: str | FixedResponse
    path_args: dict[str, str]


def path_parts(request: Request) -> list[str]:
    """Split the path below the backend's URL. It is decoded afterwards, so that %2F stays in its value."""
    raw_parts: list[bytes] = request.scope["raw_path"].split(b"/")
    parts = [unquote_to_bytes(part).decode(errors="replace") for part in raw_parts if part]
    if "backend" in parts:
        return parts[parts.index("backend") + 1 :]
    return parts


def find_route(suite: SuiteConfig, method: str, parts: Sequence[str]) -> RouteMatch | None:
    """Find the most specific route that matches a request."""
    for route, target in sorted(_routes(suite), key=lambda entry: entry[0].match_order):
        path_args = route.match(method, parts)
        if path_args is not None:
            return RouteMatch(target, path_args)
    return None


def _routes(suite: SuiteConfig) -> list[tuple[Route, str | FixedResponse]]:
    tool_routes = [(tool.http, name) for name, tool in suite.tools.items() if tool.http]
    return [*tool_routes, *suite.routes.items()]


def route_hint(suite: SuiteConfig, request_line: str) -> str:
    """Suggest a route for a request, `METHOD /path`, that matched none."""
    method, _, path = request_line[:300].partition(" ")
    parts = [part for part in path.split("/") if part]
    routes = [route for route, _ in _routes(suite)]
    if not routes:
        return 'A tool is called with POST /tools/NAME, or at the route in its "http".'
    if longer := [route for route in routes if _ends_with(route, parts)]:
        nearest = min(
            longer, key=lambda route: (route.method != method, len(route.segments), route.match_order)
        )
        prefix = "/".join(nearest.path.strip("/").split("/")[: -len(parts)])
        return f'The nearest route is "{nearest}". Check the agent\'s base URL: it may lack /{prefix}.'
    nearest = max(routes, key=lambda route: (_similarity(route, parts), route.method == method))
    return f'The nearest route is "{nearest}".'


def _ends_with(route: Route, parts: Sequence[str]) -> bool:
    """Whether the path is the end of a longer route. An end of arguments alone would fit any path."""
    if not 0 < len(parts) < len(route.segments):
        return False
    end = route.segments[-len(parts) :]
    if all(segment.argument for segment in end):
        return False
    return all(segment.fits(part) for segment, part in zip(end, parts, strict=True))


def _similarity(route: Route, parts: Sequence[str]) -> float:
    # A value says nothing about which route was meant, so the route borrows the request's.
    filled = [
        parts[index] if segment.argument and index < len(parts) else segment.before
        for index, segment in enumerate(route.segments)
    ]
    return difflib.SequenceMatcher(None, "/".join(parts), "/".join(filled)).ratio()


def parse_body(body: str) -> Any:
    """Return a body as JSON, or else as text. One with no arguments is `{}`, which PHP writes as `[]`."""
    value = json_or_text(body) if body.strip() else {}
    return {} if value == [] else value


def rest_arguments(request: Request, body: str, path_args: dict[str, str], schema: Any) -> Any:
    """Join a request's arguments: the path wins over the body, and that over the query.

    A body that is no object comes back alone.
    """
    body_args = parse_body(body)
    is_form = "x-www-form-urlencoded" in request.headers.get("content-type", "").lower()
    # Some clients label whatever they send as a form, broken JSON included.
    if isinstance(body_args, str) and is_form and body.lstrip()[0] not in '{["':
        body_args = _parse_form(body, schema)
    if isinstance(body_args, str):
        return shorten(body_args, MAX_TEXT_ARGUMENTS)
    if not isinstance(body_args, dict):
        return body_args
    query_args = _parse_form(request.scope["query_string"].decode(errors="replace"), schema)
    typed_path_args = {name: _parse_argument(name, [text], schema) for name, text in path_args.items()}
    return {**query_args, **body_args, **typed_path_args}


def _parse_form(encoded: str, schema: Any) -> dict[str, Any]:
    """Parse a query string or a form, with the types that the schema gives its fields."""
    fields: dict[str, list[str]] = {}
    lists: set[str] = set()
    for key, text in parse_qsl(encoded, keep_blank_values=True):
        name = key.removesuffix("[]")
        fields.setdefault(name, []).append(text)
        if name != key:
            lists.add(name)
    return {
        name: _parse_argument(name, texts, schema, is_list=name in lists) for name, texts in fields.items()
    }


def _parse_argument(name: str, texts: list[str], root: Any, *, is_list: bool = False) -> Any:
    """Convert the texts that were sent for one argument. `is_list`: the request marks each as a list item."""
    schemas = _child_schemas([schema.get("properties", {}) for schema in _subschemas(root, root)], name, root)
    item_schemas = _child_schemas(schemas, "items", root)
    types = _types(schemas)
    if is_list or ("array" in types and len(texts) > 1):
        return [_parse_value(text, item_schemas) for text in texts]
    if "array" in types and "string" not in types:
        return _parse_list(texts[0], item_schemas)
    values = [_parse_value(text, schemas) for text in texts]
    return values[0] if len(values) == 1 else values


def _parse_list(text: str, item_schemas: _Schemas) -> list[Any]:
    """Read a list that was sent as one text: as JSON, or with commas."""
    value = json_or_text(text)
    if isinstance(value, list):
        return value
    if not text:
        return []
    return [_parse_value(item, item_schemas) for item in text.split(",")]


def _parse_value(text: str, schemas: _Schemas) -> Any:
    """Convert a text to its stated type. If it isn't of that type it stays text, which the schema refuses."""
    types = _types(schemas)
    if "string" in types:
        return text
    if "boolean" in types and text.lower() in ("true", "false", "1", "0"):
        return text.lower() in ("true", "1")
    value = json_or_text(text)
    if types & {"integer", "number"} and text.isascii() and text.isdigit():
        value = json_or_text(text.lstrip("0") or "0")
    if isinstance(value, str):
        return text
    choices = _choices(schemas)
    if types or (value in choices and text not in choices):
        return value
    return text


def _child_schemas(parents: _Schemas, key: str, root: Any) -> list[dict[str, Any]]:
    """Collect the schemas under this key of each parent, with their subschemas."""
    schemas: list[dict[str, Any]] = []
    for parent in parents:
        schemas += _subschemas(parent.get(key), root)
    return schemas


def _subschemas(schema: Any, root: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """Yield the schema, and those that it refers to or is made of."""
    if not isinstance(schema, dict) or depth > _MAX_SCHEMA_DEPTH:
        return
    yield schema
    parts = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    if str(schema.get("$ref")).startswith("#/"):
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        parts.append(target)
    for part in parts:
        yield from _subschemas(part, root, depth + 1)


def _types(schemas: _Schemas) -> set[str]:
    types: set[str] = set()
    for schema in schemas:
        stated = schema.get("type", [])
        types.update(stated if isinstance(stated, list) else [stated])
    return types


def _choices(schemas: _Schemas) -> list[Any]:
    choices: list[Any] = []
    for schema in schemas:
        if "enum" in schema:
            choices += schema["enum"]
        elif "const" in schema:
            choices.append(schema["const"])
    return choices
