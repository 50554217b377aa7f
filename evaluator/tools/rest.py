"""A request to a business API, read as a route and its arguments."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl, unquote_to_bytes

from starlette.requests import Request

from evaluator._util.json import json_or_text, shorten
from evaluator.suite.config.suite import FixedAnswer, SuiteConfig
from evaluator.suite.config.tool import Route

_MOST_REFERENCES = 8


def path_parts(request: Request) -> list[str]:
    """The path under the backend's address, split before it is decoded, so that %2F stays in its value."""
    raw: list[bytes] = request.scope["raw_path"].split(b"/")
    parts = [unquote_to_bytes(part).decode(errors="replace") for part in raw if part]
    return parts[parts.index("backend") + 1 :] if "backend" in parts else parts


def _routes(suite: SuiteConfig) -> list[tuple[Route, str | FixedAnswer]]:
    return [*((tool.http, name) for name, tool in suite.tools.items() if tool.http), *suite.routes.items()]


def find_route(
    suite: SuiteConfig, method: str, parts: Sequence[str]
) -> tuple[str | FixedAnswer, dict[str, str]] | None:
    """A tool's name or a fixed answer, and the arguments in the path."""
    for route, target in sorted(_routes(suite), key=lambda entry: entry[0].vagueness):
        if (args := route.match(method, parts)) is not None:
            return target, args
    return None


def _ends_with(route: Route, parts: Sequence[str]) -> bool:
    """An end made of arguments alone would fit any path, so it doesn't count."""
    end = route.segments[-len(parts) :]
    return (
        0 < len(parts) < len(route.segments)
        and not all(each.argument for each in end)
        and all(each.fits(part) for each, part in zip(end, parts, strict=True))
    )


def route_advice(suite: SuiteConfig, asked: str) -> str:
    """What to tell an agent whose request, `METHOD /path`, matched nothing."""
    method, _, path = asked[:300].partition(" ")
    parts = [part for part in path.split("/") if part]

    def likeness(route: Route) -> tuple[float, bool]:
        # A value says nothing about which route was meant, so each route borrows the request's.
        filled = [
            parts[at] if each.argument and at < len(parts) else each.before
            for at, each in enumerate(route.segments)
        ]
        return difflib.SequenceMatcher(
            None, "/".join(parts), "/".join(filled)
        ).ratio(), route.method == method

    routes = [route for route, _ in _routes(suite)]
    if not routes:
        return 'A tool is called with POST /tools/NAME, or at the route in its "http".'
    longer = [route for route in routes if _ends_with(route, parts)]
    if longer:
        route = min(longer, key=lambda each: (each.method != method, len(each.segments), each.vagueness))
        start = "/".join(route.path.strip("/").split("/")[: -len(parts)])
        return f'The nearest route is "{route}". Check the agent\'s base URL: it may lack /{start}.'
    return f'The nearest route is "{max(routes, key=likeness)}".'


def rest_arguments(request: Request, body: str, in_path: dict[str, str], schema: Any) -> Any:
    """The path wins over the body, and that over the query. A body that is no object comes back alone."""
    sent = json_or_text(body) if body.strip() else {}
    is_form = "x-www-form-urlencoded" in request.headers.get("content-type", "").lower()
    # Some clients label whatever they send as a form, broken JSON included.
    if isinstance(sent, str) and is_form and body.lstrip()[0] not in '{["':
        sent = _fields(body, schema)
    if not isinstance(sent, dict):
        return shorten(sent, 2000) if isinstance(sent, str) else sent
    query = _fields(request.scope["query_string"].decode(errors="replace"), schema)
    return {**query, **sent, **{key: _argument(key, [text], schema) for key, text in in_path.items()}}


def _fields(encoded: str, schema: Any) -> dict[str, Any]:
    fields: dict[str, list[str]] = {}
    listed: set[str] = set()
    for written, text in parse_qsl(encoded, keep_blank_values=True):
        key = written.removesuffix("[]")
        fields.setdefault(key, []).append(text)
        if key != written:
            listed.add(key)
    return {key: _argument(key, texts, schema, one_each=key in listed) for key, texts in fields.items()}


def _forms(schema: Any, root: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """The schema, and those that it refers to or is made of."""
    if not isinstance(schema, dict) or depth > _MOST_REFERENCES:
        return
    yield schema
    inner = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
    if str(schema.get("$ref")).startswith("#/"):
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        inner.append(target)
    for each in inner:
        yield from _forms(each, root, depth + 1)


def _types(forms: Sequence[dict[str, Any]]) -> set[str]:
    stated = (form.get("type", []) for form in forms)
    return {each for kinds in stated for each in (kinds if isinstance(kinds, list) else [kinds])}


def _argument(key: str, texts: list[str], root: Any, *, one_each: bool = False) -> Any:
    """`one_each`: the request itself says that this is a list, and that each text is one item."""
    described = (form.get("properties", {}).get(key) for form in _forms(root, root))
    forms = [form for each in described for form in _forms(each, root)]
    types = _types(forms)
    items = [item for form in forms for item in _forms(form.get("items"), root)]
    if one_each or ("array" in types and len(texts) > 1):
        return [_typed(text, items) for text in texts]
    if "array" in types and "string" not in types:
        if isinstance(whole := json_or_text(texts[0]), list):
            return whole
        return [_typed(text, items) for text in texts[0].split(",")] if texts[0] else []
    values = [_typed(text, forms) for text in texts]
    return values[0] if len(values) == 1 else values


def _typed(text: str, forms: Sequence[dict[str, Any]]) -> Any:
    """Text that isn't of the stated type stays text, which the schema then refuses."""
    types = _types(forms)
    if "string" in types:
        return text
    if "boolean" in types and text.lower() in ("true", "false", "1", "0"):
        return text.lower() in ("true", "1")
    value = json_or_text(text)
    if types & {"integer", "number"} and text.isascii() and text.isdigit():
        value = json_or_text(text.lstrip("0") or "0")
    choices = [
        each for form in forms for each in form.get("enum", [form["const"]] if "const" in form else ())
    ]
    wanted = bool(types) or (value in choices and text not in choices)
    return value if wanted and not isinstance(value, str) else text
