"""A REST route as it is written, such as `GET /orders/{order_id}`, and the requests that it matches."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import unquote

from evaluator.jsontext import brief
from evaluator.suite.keys.fields import kind, name, refuse_fault
from evaluator.suite.source import Diagnostic, Source

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_SEGMENT = re.compile(r"([^{}]*)(?:\{([\w-]+)\}([^{}]*))?")


@dataclass(frozen=True)
class Segment:
    """What stands between two slashes. With no `argument`, it is all in `before`."""

    before: str
    argument: str = ""
    after: str = ""

    def fits(self, text: str) -> bool:
        if not self.argument:
            return text == self.before
        has_value = len(text) > len(self.before) + len(self.after)
        return has_value and text.startswith(self.before) and text.endswith(self.after)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    segments: tuple[Segment, ...]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: Any) -> Any:
        """Keeps the fields out of the editors' schema, where a route is text."""
        return handler.generate_schema(Any)

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def arguments(self) -> list[str]:
        return [segment.argument for segment in self.segments if segment.argument]

    @property
    def vagueness(self) -> list[tuple[bool, int]]:
        """Of two routes that match, the one that is more literal, from the left, has the lower value."""
        return [(bool(each.argument), -len(each.before + each.after)) for each in self.segments]

    def match(self, method: str, parts: Sequence[str]) -> dict[str, str] | None:
        """The path's arguments. `parts` are already percent-decoded."""
        if method != self.method or len(parts) != len(self.segments):
            return None
        pairs = list(zip(self.segments, parts, strict=True))
        if not all(segment.fits(part) for segment, part in pairs):
            return None
        return {s.argument: part[len(s.before) : len(part) - len(s.after)] for s, part in pairs if s.argument}


def is_built_in(method: str, parts: Sequence[str]) -> bool:
    """`GET /tools` and `POST /tools/NAME`."""
    return (method, len(parts)) in (("GET", 1), ("POST", 2)) and parts[0] == "tools"


def read_route(value: Any) -> Route:
    def refuse(why: str) -> None:
        refuse_fault(f"the route {brief(value, 80)} {why}")

    method, *rest = name(value).split()
    method, path = method.upper(), " ".join(rest)
    if method not in METHODS or len(rest) != 1 or not path.startswith("/"):
        refuse('must be a method and a path, such as "GET /orders/{order_id}".')
    if "?" in path or "#" in path:
        refuse("can hold only a path. Remove the rest: a query's values become arguments by themselves.")
    segments = []
    for part in filter(None, path.split("/")):
        found = _SEGMENT.fullmatch(part)
        if found and not re.fullmatch(r":\w+|<.+>", part):
            segments.append(Segment(unquote(found[1]), found[2] or "", unquote(found[3] or "")))
        else:
            refuse(f"can't hold {brief(part, 40)}. Write an argument as {{name}}, one between two slashes.")
    route = Route(method, path, tuple(segments))
    if len(set(route.arguments)) < len(route.arguments):
        refuse("names an argument twice. Rename one.")
    if is_built_in(method, [segment.before for segment in segments]):
        refuse("is the backend's own. Put a prefix such as /api before it, and after the agent's base URL.")
    return route


def clashes(routes: Iterable[tuple[Route, str, Source]]) -> Iterator[Diagnostic]:
    """Routes that differ only in their arguments' names. Each comes with its owner and its place."""
    seen: dict[Any, str] = {}
    for route, owner, source in routes:
        shape = (route.method, *((s.before, bool(s.argument), s.after) for s in route.segments))
        if shape in seen:
            yield Diagnostic(
                source, f'"{route}" matches the same requests as {seen[shape]}. Change one of them.'
            )
        seen.setdefault(shape, f'"{route}" of {owner}')


RouteText = Annotated[Route, kind(read_route, str)]
