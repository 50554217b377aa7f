"""Warns of REST routes that hide calls from the checks: a write taken for a read, and a shadowed tool."""

import re
from collections.abc import Iterator

from evaluator._util.json import json_or_text
from evaluator.errors import Diagnostic
from evaluator.suite.config.tool import Route, Segment, Tool, parse_route
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.model import Suite
from evaluator.suite.source import find_source

# POST is left out, since searches use it too.
_WRITING_METHODS = ("DELETE", "PUT", "PATCH")
# An id or an address, unlike "search", "v2" and "oauth2".
_LOOKS_LIKE_VALUE = re.compile(r"(?!(?:v|oauth)[\d.]+$).*[\d@]")


def method_warnings(name: str, tool: Tool) -> Iterator[Diagnostic]:
    """Warn of a tool whose method changes something, and that counts as a read."""
    if tool.http and tool.http.method in _WRITING_METHODS and tool.writes is None and not tool.is_write:
        yield Diagnostic(
            tool.at("http"),
            f'"{name}" is a {tool.http.method}, yet counts as a read, so neither no_other_writes nor a false '
            'claim can catch it. Add "writes: true" and its "claims", or "writes: false" if it only reads.',
        )


def shadow_warnings(suite: Suite) -> Iterator[Diagnostic]:
    """Warn of each fixed route that takes calls which are meant for a tool."""
    written = suite.document.get("routes") or {}
    for key in written:
        fixed = parse_route(key)
        for name, tool in suite.tools.items():
            if tool.http and _takes_calls(fixed, tool.http, tool):
                yield Diagnostic(
                    find_source(written, key),
                    f'"{fixed}" takes requests from "{tool.http}" of {name}, and no check sees those. '
                    'Move its answer into a rule of that tool, with a "when". '
                    "If it is another endpoint, declare it as a tool of its own.",
                )


def _takes_calls(fixed: Route, route: Route, tool: Tool) -> bool:
    """Say whether the fixed route wins a request that is a call of the tool, and no endpoint beside it."""
    if fixed.method != route.method or len(fixed.segments) != len(route.segments):
        return False
    pairs = list(zip(fixed.segments, route.segments, strict=True))
    if fixed.match_order >= route.match_order or not all(_overlap(*pair) for pair in pairs):
        return False
    values = {
        theirs.argument: ours.before.removeprefix(theirs.before).removesuffix(theirs.after)
        for ours, theirs in pairs
        if theirs.argument and not ours.argument
    }
    if not all(_may_take(tool, name, value) for name, value in values.items()):
        return False
    if all(map(_LOOKS_LIKE_VALUE.match, values.values())):
        return True
    # /orders/search is usually an endpoint beside /orders/{id}, but /orders/last/cancel cancels an order.
    names_action = not route.segments[-1].argument
    return route.method in _WRITING_METHODS or (route.method == "POST" and names_action)


def _overlap(first: Segment, second: Segment) -> bool:
    """Say whether some part of a path fits both segments."""
    if not first.argument:
        return second.fits(first.before)
    if not second.argument:
        return first.fits(second.before)
    starts_alike = first.before.startswith(second.before) or second.before.startswith(first.before)
    return starts_alike and (first.after.endswith(second.after) or second.after.endswith(first.after))


def _may_take(tool: Tool, argument: str, text: str) -> bool:
    """Say whether the tool's schema allows this text in its path, as it stands or as a number."""
    schema = {**(tool.parameters or {}), "required": []}
    try:
        return any(not validate_arguments(schema, {argument: value}) for value in (text, json_or_text(text)))
    except LookupError:
        return True
