"""The configuration of a mock tool: its rules and its REST route."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import Field

from evaluator._util.json import brief
from evaluator.errors import Diagnostic, Source, suggest
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.fields import (
    Flag,
    Many,
    Mapping,
    Name,
    Status,
    Text,
    ToolName,
    expression,
    kind,
    mapping,
    name,
    refuse,
    refuse_fault,
    template,
    wrong,
)
from evaluator.suite.expressions import validate_expression
from evaluator.suite.json_schema import schema_errors

# A REST route as it is written, such as `GET /orders/{order_id}`, and the requests that it matches.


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
        refuse("can hold only a path. Remove the rest: a query's values become arguments automatically.")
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


# The keys of a mock tool.


TOOL_NAMES = ("args", "state")


def _parameters(value: Any) -> Any:
    refuse(schema_errors(mapping(value)))
    return value


def _handler(value: Any) -> str:
    if not re.fullmatch(r".+\.py:\w+", name(value)):
        raise wrong("file.py:function", value)
    return name(value)


def _shown_value(value: Any) -> str:
    if not is_argument_name(name(value)):
        refuse_fault(validate_expression(name(value), TOOL_NAMES))
    return name(value)


def is_argument_name(entry: str) -> bool:
    """Whether a `must_show` entry names an argument rather than being an expression."""
    return bool(re.fullmatch(r"[\w-]+", entry))


class RuleError(ConfigModel):
    label = "a rule's error"
    shorthand = "code"

    code: Annotated[Name, template(TOOL_NAMES)]
    message: Annotated[Text, template(TOOL_NAMES)] = ""


class Rule(ConfigModel):
    label = "a rule"

    when: Annotated[str | None, expression(*TOOL_NAMES)] = Field(None, description="Sees args and state.")
    set: Annotated[Mapping, template(TOOL_NAMES)] = Field({}, description="New values, by dotted path.")
    append: Annotated[Mapping, template(TOOL_NAMES)] = Field({}, description="Items to add to lists.")
    returns: Annotated[Any, template(TOOL_NAMES)] = None
    error: RuleError | None = None
    status: Status | None = Field(None, description="On the REST route. 400 and up is a failure.")
    body: Annotated[Any, template(TOOL_NAMES)] = Field(None, description="The REST route's whole body.")

    @property
    def has_failing_status(self) -> bool:
        return self.status is not None and self.status >= 400

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.error and self.has("returns"):
            yield "error", 'a rule has "returns" or "error", not both. Split it in two with "when".'
        if self.has_failing_status and self.has("returns"):
            yield "returns", f'status {self.status} is a failure, which returns nothing. Write "body".'
        if self.has_failing_status and not self.error and (self.set or self.append):
            yield (
                "status",
                f"status {self.status} is a failure, so the change wouldn't be applied. Remove it, "
                'or add "error" if the state changes even so.',
            )
        if self.status in (204, 304) and self.has("body"):
            yield "body", f'status {self.status} has no body. Remove "body".'


class Tool(ConfigModel):
    label = "a tool"

    description: Text = ""
    parameters: Annotated[Any, kind(_parameters, dict)] = Field(None, description="JSON Schema.")
    rules: Many[Rule] = Field((), description="The first whose when holds answers.")
    handler: Annotated[str, kind(_handler, str)] | None = Field(None, description="file.py:function")
    http: RouteText | None = Field(None, description="A REST route, such as GET /orders/{order_id}.")
    local: Flag = Field(False, description="The agent runs it itself.")
    writes: Flag | None = Field(None, description="It changes something.")
    high_risk: Flag = Field(False, description="Each call needs a turn that confirms it.")
    must_show: Many[Annotated[str, kind(_shown_value, str)]] = ()
    requires: Many[ToolName] = Field((), description="Tools that must have succeeded first.")
    allowed_when: Annotated[str | None, expression(*TOOL_NAMES)] = None
    claims: Many[Name] | None = Field(None, description="Verbs by which a reply says that it was done.")

    @property
    def is_write(self) -> bool:
        return bool(
            self.writes or self.claims or self.high_risk or any(r.set or r.append for r in self.rules)
        )

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.rules and self.handler:
            yield "handler", 'a tool has "rules" or a "handler", not both. Remove one.'
        for key in ("rules", "handler", "http"):
            if self.local and getattr(self, key):
                yield key, f'the agent runs a local tool itself, so "{key}" would never be used. Remove one.'
        if not self.http and any(rule.has("status") or rule.has("body") for rule in self.rules):
            yield "rules", 'a rule\'s "status" and "body" are for a REST route. Add "http" to the tool.'
        declared = (self.parameters or {}).get("properties")
        for argument in self.http.arguments if self.http else ():
            if declared and argument not in declared:
                yield "http", f'the parameters have no "{argument}". {suggest(argument, declared)}'
        if self.writes is False and self.is_write:
            yield (
                "writes",
                '"writes" is false, but set, append, claims or high_risk make it a write. Remove it.',
            )
        if self.must_show and not self.high_risk:
            yield "must_show", '"must_show" applies to a confirmation. Add "high_risk: true".'
