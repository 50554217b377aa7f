"""Which calls the probes may make, found out by trying them once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.tool_use import told_as_done
from evaluator.engine.options import RunOptions
from evaluator.errors import UNKNOWN_SOURCE, invalid, suggest
from evaluator.generate.detect import AgentProfile, detect_agent
from evaluator.generate.from_trace import literal
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.tool import Tool
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.model import Case, Suite
from evaluator.trace import HeldBack, ToolCall, Trace

# Arguments for a tool, made from its JSON Schema.


_MAX_DEPTH = 6
_FORMATS = {
    "date": "2030-01-15",
    "date-time": "2030-01-15T10:00:00Z",
    "time": "10:00:00Z",
    "email": "someone@example.com",
    "uri": "https://example.com/",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}


def made_arguments(schema: Any) -> dict[str, Any]:
    """Only the required ones. A `pattern` is not read, so the result may still break the schema."""
    made = _example(schema, schema, 0) if isinstance(schema, dict) else {}
    return made if isinstance(made, dict) else {}


def ill_typed(schema: Any, args: dict[str, Any]) -> dict[str, Any] | None:
    """With one value that no lenient reader could convert. None if no argument has a type."""
    for name, each in ((schema or {}).get("properties") or {}).items():
        if isinstance(each, dict) and isinstance(kind := each.get("type"), str):
            return {**args, name: True if kind.lower() == "object" else {"wrong": ["type"]}}
    return None


def _example(schema: Any, root: dict[str, Any], depth: int) -> Any:
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return "example"
    if isinstance(reference := schema.get("$ref"), str):
        target: Any = root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        return _example(target, root, depth + 1)
    for key in ("const", "default"):
        if schema.get(key) is not None:
            return schema[key]
    for key in ("examples", "enum", "anyOf", "oneOf", "allOf"):
        if isinstance(choices := schema.get(key), list) and choices:
            return choices[0] if key in ("examples", "enum") else _example(choices[0], root, depth + 1)
    kind = schema.get("type") or ("object" if "properties" in schema else "string")
    match str(kind[0] if isinstance(kind, list) else kind).lower():
        case "object":
            known = schema.get("properties") or {}
            return {name: _example(known.get(name), root, depth + 1) for name in schema.get("required") or ()}
        case "array":
            return [_example(schema.get("items"), root, depth + 1)] * min(int(schema.get("minItems", 1)), 100)
        case "integer" | "number":
            least = max(schema.get("minimum", 1), schema.get("exclusiveMinimum", 0) + 1)
            return min(least, schema.get("maximum", least), schema.get("exclusiveMaximum", least + 1) - 1)
        case "boolean":
            return False
        case "null":
            return None
    text = "example".ljust(min(int(schema.get("minLength", 0)), 1000), "x")[
        : int(schema.get("maxLength", 1000))
    ]
    return _FORMATS.get(schema.get("format", ""), text)


# Which calls the probes may make, found out by trying them once.


MAX_TRIED = 4
Call = dict[str, Any]

_START_A_SUITE = (
    'Run "agent-eval init --agent CMD", wire a tool to the mocks and run "agent-eval probe cases"'
)


@dataclass(frozen=True, kw_only=True)
class ToolChoice:
    """`calls` worked. Without any, `why_none` says why, and `dropped` is one that the agent never answered.

    `suite` declares the tool of `--tool`, even if its file doesn't; `added` holds that declaration.
    `unseen` are the requests for mocked tools that the agent may have served with its real ones.
    """

    suite: Suite
    calls: tuple[Call, ...] = ()
    schema: Any = None
    why_none: str = ""
    dropped: Call | None = None
    added: dict[str, Any] | None = None
    tried: bool = False
    unseen: tuple[HeldBack, ...] = ()


def choose_tools(
    suite: Suite,
    cases: Sequence[Case],
    seen: AgentProfile,
    options: RunOptions,
    user: Any,
    steps: list[Any],
    named: str | None,
) -> ToolChoice:
    """`steps` go first in any script. Raises InvalidInput."""
    offers = {tool.name: tool.parameters for tool in seen.tools}
    if named is not None and named not in offers:
        raise invalid(f'--tool: the agent offered the model no tool "{named}". {suggest(named, offers)}')
    # A tool that the agent calls unasked would muddle the count of calls.
    unasked = {call.name for call in seen.trace.of(ToolCall)}
    names = [named] if named else [n for n in offers if _is_harmless(suite, n) and n not in unasked]
    if not names:
        mock = "Mock one in suite.yaml" if suite.document else _START_A_SUITE
        hint = f"{mock}, or name one with --tool: it then runs for real, many times"
        why = f"no tool is known to be safe to call. {hint}" if offers else "the agent offers no tools"
        return ToolChoice(suite=suite, why_none=why)
    names.sort(key=lambda name: not made_arguments(offers[name]))
    tried = _candidates(suite, cases, names, offers)

    def trial(calls: list[Call]) -> Trace:
        return detect_agent(suite, options, user, [*steps, *({"call": call} for call in calls)]).trace

    # Until a call has reached the backend, each one may run a real tool. So one goes ahead alone.
    first = tried if seen.listed or seen.reached else tried[:1]
    trace = trial(first)
    unseen = _unseen(suite, trace)
    if first != tried and not any(each.told is None or told_as_done(each, trace, suite) for each in unseen):
        trace = trial(tried[1:] if unseen else tried)
        reached = {call.name for call in trace.of(ToolCall)}
        unseen = (*(each for each in unseen if each.name not in reached), *_unseen(suite, trace))
    return replace(_choice(suite, trace, tried, names, offers, named), tried=True, unseen=unseen)


def _unseen(suite: Suite, trace: Trace) -> tuple[HeldBack, ...]:
    mocked = {name for name, tool in suite.tools.items() if not tool.local}
    missed = mocked - {call.name for call in trace.of(ToolCall)}
    return tuple(request for request in trace.of(HeldBack) if request.name in missed)


def _choice(
    suite: Suite, trace: Trace, tried: list[Call], names: list[str], offers: dict[str, Any], named: str | None
) -> ToolChoice:
    made = [call for call in trace.of(ToolCall) if call.name in names and call.round]
    held = [request for request in trace.of(HeldBack) if request.name in names]
    if worked := [_as_call(call) for call in made if call.ok and not call.refused]:
        if named and suite.tools[named].high_risk:
            raise invalid(f'--tool: "{named}" needs a confirmation, which no probe gives. Name another tool.')
        distinct = [call for at, call in enumerate(worked) if call not in worked[:at]]
        return ToolChoice(suite=suite, calls=tuple(distinct), schema=offers[worked[0]["name"]])
    if named and named not in suite.tools and (made or (held and held[0].told is not None)):
        added = {named: {"rules": [{"returns": {"result": "example"}}]} if made else {"local": True}}
        if made and offers[named]:
            added[named]["parameters"] = offers[named]
        return ToolChoice(suite=_with(suite, added), calls=(tried[0],), schema=offers[named], added=added)
    if made:
        why = f"{made[0].name} failed with {brief(made[0].args, 80)}. Give a case a call of it that succeeds"
    elif held and held[0].told is not None:
        why = f"the agent held {held[0].name} back, or ran its own code in place of the mock"
    else:
        why = f"the agent never answered a plain call of {tried[0]['name']}: see tool_use"
        added = {named: {"local": True}} if named and named not in suite.tools else {}
        return ToolChoice(suite=_with(suite, added), why_none=why, dropped=tried[0], added=added)
    return ToolChoice(suite=suite, why_none=why)


def _is_harmless(suite: Suite, name: str) -> bool:
    tool = suite.tools.get(name)
    return tool is not None and not (tool.local or tool.is_write or tool.requires)


def _as_call(call: ToolCall) -> Call:
    return {"name": call.name, "args": literal(call.args or {})}


def _candidates(suite: Suite, cases: Sequence[Case], names: list[str], offers: dict[str, Any]) -> list[Call]:
    """The likeliest arguments of each tool come before the second likeliest of any."""
    ranked = [
        (rank, {"name": name, "args": args})
        for name in names
        for rank, args in enumerate(_arguments(suite, cases, name, offers[name]))
    ]
    return [call for _, call in sorted(ranked, key=lambda each: each[0])[:MAX_TRIED]]


def _arguments(suite: Suite, cases: Sequence[Case], name: str, offered: Any) -> list[Any]:
    schema = suite.tools[name].parameters if name in suite.tools else None
    distinct: list[Any] = []
    for args in _used_arguments(cases, name):
        written = repr(args)
        fits = "{{ state" in written if "{{" in written else not validate_arguments(schema, args)
        if fits and "last_tool" not in written and args not in distinct and len(distinct) < MAX_TRIED:
            distinct.append(args)
    return distinct or [literal(made_arguments(schema or offered))]


def _used_arguments(cases: Sequence[Case], name: str) -> Iterator[dict[str, Any]]:
    # Those of a case with a precondition may not exist in the suite's own state.
    for case in sorted(cases, key=lambda case: bool(case.config.precondition)):
        for script in (case.config.script, *(turn.script for turn in case.turns)):
            calls = (call for step in script for call in step.call)
            yield from (call.args for call in calls if call.name == name and isinstance(call.args, dict))


def _with(suite: Suite, added: dict[str, Any]) -> Suite:
    tools = dict(suite.tools)
    for name, written in added.items():
        tool = read_config(Tool, written, UNKNOWN_SOURCE, ValidationContext())
        if tool is None:  # The offered schema is not one that a suite may hold.
            del written["parameters"]
            return _with(suite, added)
        tools[name] = tool
    return replace(suite, config=suite.config.model_copy(update={"tools": tools}))
