"""Which calls the probes may make, found out by trying them once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evaluator.checks.families.tool_use import told_as_done
from evaluator.evaluate.plan import RunOptions
from evaluator.explore.probes.arguments import made_arguments
from evaluator.explore.scouting import AgentProfile, detect_agent
from evaluator.explore.scripts import literal
from evaluator.jsontext import brief
from evaluator.suite.keys.base import ValidationContext, read_config
from evaluator.suite.keys.tool import Tool
from evaluator.suite.model import Case, Suite
from evaluator.suite.parameters import validate_arguments
from evaluator.suite.source import UNKNOWN_SOURCE, invalid, suggest
from evaluator.trace import HeldBack, ToolCall, Trace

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
