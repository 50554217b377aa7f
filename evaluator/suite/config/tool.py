"""The configuration of a mock tool: its rules and its REST route."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import Field

from evaluator._util.json import brief
from evaluator.errors import Diagnostic, Source, invalid, suggest
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.fields import (
    Duration,
    Flag,
    Many,
    Mapping,
    Name,
    Regex,
    Status,
    Text,
    ToolName,
    bad_value,
    expression_using,
    one_of,
    parse_mapping,
    parse_name,
    parsed_by,
    raise_errors,
    raise_problem,
    template_using,
)
from evaluator.suite.expressions import evaluate, validate_expression
from evaluator.suite.json_schema import schema_errors

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_SEGMENT = re.compile(r"([^{}]*)(?:\{([\w-]+)\}([^{}]*))?")
# How Express and Flask write a path's argument.
_FOREIGN_ARGUMENT = re.compile(r":\w+|<.+>")
# What a tool's templates and conditions may use.
_TOOL_VARIABLES = ("args", "state")


@dataclass(frozen=True)
class Segment:
    """The part of a route between two slashes. With no `argument`, all its text is in `before`."""

    before: str
    argument: str = ""
    after: str = ""

    def fits(self, text: str) -> bool:
        """Return whether a part of a request's path matches this segment."""
        if not self.argument:
            return text == self.before
        has_value = len(text) > len(self.before) + len(self.after)
        return has_value and text.startswith(self.before) and text.endswith(self.after)


@dataclass(frozen=True)
class Route:
    """A REST route, such as `GET /orders/{order_id}`."""

    method: str
    path: str
    segments: tuple[Segment, ...]

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: Any) -> Any:
        """Keep the fields out of the editors' schema, where a route is text."""
        return handler.generate_schema(Any)

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def arguments(self) -> list[str]:
        """The names of the path's arguments."""
        return [segment.argument for segment in self.segments if segment.argument]

    @property
    def match_order(self) -> list[tuple[bool, int]]:
        """A sort key that puts first the route that is more literal, reading from the left."""
        return [(bool(segment.argument), -len(segment.before + segment.after)) for segment in self.segments]

    def match(self, method: str, parts: Sequence[str]) -> dict[str, str] | None:
        """Return the path's arguments, or None if the request doesn't match. `parts` are percent-decoded."""
        if method != self.method or len(parts) != len(self.segments):
            return None
        arguments = {}
        for segment, part in zip(self.segments, parts, strict=True):
            if not segment.fits(part):
                return None
            if segment.argument:
                arguments[segment.argument] = part.removeprefix(segment.before).removesuffix(segment.after)
        return arguments


def parse_route(value: Any) -> Route:
    """Parse a route as it is written in a suite. Raises ValueError."""

    def bad_route(problem: str) -> ValueError:
        return ValueError(invalid(f"the route {brief(value, 80)} {problem}"))

    words = parse_name(value).split()
    method = words[0].upper()
    if method not in _METHODS or len(words) != 2 or not words[1].startswith("/"):
        raise bad_route('must be a method and a path, such as "GET /orders/{order_id}".')
    path = words[1]
    if "?" in path or "#" in path:
        raise bad_route(
            "can hold only a path. Remove the rest: a query's values become arguments automatically."
        )
    segments = []
    for part in filter(None, path.split("/")):
        match = _SEGMENT.fullmatch(part)
        if not match or _FOREIGN_ARGUMENT.fullmatch(part):
            raise bad_route(
                f"can't hold {brief(part, 40)}. Write an argument as {{name}}, one between two slashes."
            )
        before, argument, after = match.groups(default="")
        segments.append(Segment(unquote(before), argument, unquote(after)))
    route = Route(method, path, tuple(segments))
    if len(set(route.arguments)) < len(route.arguments):
        raise bad_route("names an argument twice. Rename one.")
    if is_built_in(method, [segment.before for segment in segments]):
        raise bad_route(
            "is the backend's own. Put a prefix such as /api before it, and after the agent's base URL."
        )
    return route


def is_built_in(method: str, parts: Sequence[str]) -> bool:
    """Return whether a request is `GET /tools` or `POST /tools/NAME`, which the backend itself serves."""
    return (method, len(parts)) in (("GET", 1), ("POST", 2)) and parts[0] == "tools"


def route_clashes(routes: Iterable[tuple[Route, str, Source]]) -> Iterator[Diagnostic]:
    """Report routes that differ only in their arguments' names. Each is given as (route, owner, source)."""
    first_by_shape: dict[Any, str] = {}
    for route, owner, source in routes:
        segments = tuple((part.before, bool(part.argument), part.after) for part in route.segments)
        shape = (route.method, segments)
        if shape in first_by_shape:
            message = f'"{route}" matches the same requests as {first_by_shape[shape]}. Change one of them.'
            yield Diagnostic(source, message)
        else:
            first_by_shape[shape] = f'"{route}" of {owner}'


def is_argument_name(entry: str) -> bool:
    """Return whether a `must_show` entry names an argument, and so is not an expression."""
    return bool(re.fullmatch(r"[\w-]+", entry))


def _parse_parameters(value: Any) -> Any:
    raise_errors(schema_errors(parse_mapping(value)))
    return value


def _parse_handler(value: Any) -> str:
    handler = parse_name(value)
    if not re.fullmatch(r".+\.py:\w+", handler):
        raise bad_value("file.py:function", value)
    return handler


def _parse_function(value: Any) -> str | bool:
    if isinstance(value, bool):
        return value
    if not isinstance(value, str) or not re.fullmatch(r"[^\0]+:[\w$.<>]+", value):
        raise bad_value("true, file.py:name or module:Class.method", value)
    return value


def _parse_must_show(value: Any) -> str:
    entry = parse_name(value)
    if not is_argument_name(entry):
        raise_problem(validate_expression(entry, _TOOL_VARIABLES))
    return entry


RouteText = Annotated[Route, parsed_by(parse_route, str)]


class RuleError(ConfigModel):
    """The business error that a rule gives."""

    label = "a rule's error"
    shorthand = "code"

    code: Annotated[Name, template_using(_TOOL_VARIABLES)]
    message: Annotated[Text, template_using(_TOOL_VARIABLES)] = ""


class Rule(ConfigModel):
    """One way in which a mock tool responds and changes the state."""

    label = "a rule"

    when: Annotated[str | None, expression_using(_TOOL_VARIABLES)] = Field(
        None, description="Sees args and state."
    )
    set: Annotated[Mapping, template_using(_TOOL_VARIABLES)] = Field(
        {}, description="New values, by dotted path."
    )
    append: Annotated[Mapping, template_using(_TOOL_VARIABLES)] = Field(
        {}, description="Items to add to lists."
    )
    returns: Annotated[Any, template_using(_TOOL_VARIABLES)] = None
    error: RuleError | None = None
    status: Status | None = Field(None, description="On the REST route. 400 and up is a failure.")
    body: Annotated[Any, template_using(_TOOL_VARIABLES)] = Field(
        None, description="The REST route's whole body."
    )
    takes: Duration = Field(0, description="How long the answer takes. Its changes apply at once.")

    @property
    def has_failing_status(self) -> bool:
        """Whether the rule's HTTP status makes the call a failure."""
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
    """A tool that the agent may call."""

    label = "a tool"

    description: Text = ""
    parameters: Annotated[Any, parsed_by(_parse_parameters, dict)] = Field(None, description="JSON Schema.")
    rules: Many[Rule] = Field((), description="The first whose when holds answers.")
    handler: Annotated[str, parsed_by(_parse_handler, str)] | None = Field(
        None, description="file.py:function"
    )
    http: RouteText | None = Field(None, description="A REST route, such as GET /orders/{order_id}.")
    function: Annotated[str | bool, parsed_by(_parse_function, str | bool)] = Field(
        False, description="The agent's function whose body is swapped: FILE:NAME, or true to find it."
    )
    on_error: Annotated[str, one_of("raise", "return")] = Field(
        "raise", description="How a function's failure arrives."
    )
    observe: Flag = Field(False, description="The function's real body runs, and is recorded.")
    local: Flag = Field(False, description="The agent runs it itself.")
    writes: Flag | None = Field(None, description="It changes something.")
    high_risk: Flag = Field(False, description="Each call needs a turn that confirms it.")
    must_show: Many[Annotated[str, parsed_by(_parse_must_show, str)]] = ()
    requires: Many[ToolName] = Field((), description="Tools that must have succeeded first.")
    allowed_when: Annotated[str | None, expression_using(_TOOL_VARIABLES)] = None
    claims: Many[Name] | None = Field(None, description="Verbs by which a reply says that it was done.")
    not_claims: Many[Name] = Field((), description="Phrases that never say that it was done.")
    success_pattern: Regex | None = Field(None, description="Replaces the suite's, for this tool.")

    @property
    def is_write(self) -> bool:
        """Whether a call changes something, by `writes` or by any key that implies it."""
        if self.writes or self.claims or self.high_risk:
            return True
        return any(rule.set or rule.append for rule in self.rules)

    @property
    def declared_arguments(self) -> Any:
        """The `properties` of the tool's JSON Schema, which are empty if it names none."""
        return (self.parameters or {}).get("properties") or {}

    def find_rule(self, state: dict[str, Any], args: Any) -> int | None:
        """Return the number, from 1, of the first rule that holds. Raises EvaluationError."""
        for number, rule in enumerate(self.rules, 1):
            if rule.when is None or evaluate(rule.when, {"args": args, "state": state}, rule.at("when")):
                return number
        return None

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.rules and self.handler:
            yield "handler", 'a tool has "rules" or a "handler", not both. Remove one.'
        for key in ("rules", "handler", "http"):
            if self.local and getattr(self, key):
                yield key, f'the agent runs a local tool itself, so "{key}" would never be used. Remove one.'
        yield from self._function_conflicts()
        yield from self._route_conflicts()
        if self.writes is False and self.is_write:
            message = '"writes" is false, but set, append, claims or high_risk make it a write. Remove it.'
            yield "writes", message
        if self.must_show and not self.high_risk:
            yield "must_show", '"must_show" applies to a confirmation. Add "high_risk: true".'

    def _function_conflicts(self) -> Iterator[tuple[str, str]]:
        for key in ("on_error", "observe"):
            if self.has(key) and not self.function:
                yield key, f'"{key}" goes with "function". Add "function: true", or remove it.'
        if self.local and self.function:
            yield "local", 'a tool is "local" or a "function", not both. To run it, write "observe: true".'
        for key in ("rules", "handler", "http"):
            if self.observe and getattr(self, key):
                yield key, f'an observed function runs its real body, so "{key}" can\'t answer. Remove one.'

    def _route_conflicts(self) -> Iterator[tuple[str, str]]:
        if not self.http:
            if any(rule.has("status") or rule.has("body") for rule in self.rules):
                yield "rules", 'a rule\'s "status" and "body" are for a REST route. Add "http" to the tool.'
            return
        declared = self.declared_arguments
        for argument in self.http.arguments:
            if declared and argument not in declared:
                yield "http", f'the parameters have no "{argument}". {suggest(argument, declared)}'
