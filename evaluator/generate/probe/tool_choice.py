"""Chooses the tool calls that the probes make, by making up arguments and trying them once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.unseen_calls import was_reported_as_done
from evaluator.engine.options import RunOptions
from evaluator.errors import UNKNOWN_SOURCE, invalid, suggest
from evaluator.generate.detect import AgentProfile, detect_agent
from evaluator.generate.from_trace import escape_templates, is_mocked
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.tool import Tool
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.model import Case, Suite
from evaluator.trace import HeldBack, ToolCall, Trace

# A call as a script writes it, with `name` and `args`.
ScriptedCall = dict[str, Any]

_MAX_CANDIDATES = 4
_MAX_SCHEMA_DEPTH = 6
_FORMAT_EXAMPLES = {
    "date": "2030-01-15",
    "date-time": "2030-01-15T10:00:00Z",
    "time": "10:00:00Z",
    "email": "someone@example.com",
    "uri": "https://example.com/",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}


@dataclass(frozen=True, kw_only=True)
class ToolChoice:
    """The calls that the probes may make, or the reason why there are none."""

    # Declares the tool of `--tool`, even if the suite's file doesn't. `added` then holds that declaration.
    suite: Suite
    added: dict[str, Any] | None = None
    # The calls that worked, and the parameters that the agent offers for the first one's tool.
    calls: tuple[ScriptedCall, ...] = ()
    schema: Any = None
    # Only when there are no calls.
    skip_reason: str = ""
    unanswered_call: ScriptedCall | None = None
    # Whether the agent was run with any call.
    tried: bool = False
    # The requests for mocked tools that the agent may have served with its real ones.
    unseen: tuple[HeldBack, ...] = ()


def choose_tools(
    suite: Suite,
    cases: Sequence[Case],
    profile: AgentProfile,
    options: RunOptions,
    user_input: Any,
    first_steps: list[Any],
    requested_tool: str | None,
) -> ToolChoice:
    """Run the agent with a few harmless calls, or those of `--tool`, to see which work. Raises InvalidInput.

    `cases` only lend their arguments. Each script begins with `first_steps`.
    """
    schemas = {tool.name: tool.parameters for tool in profile.tools}
    names = _callable_tools(suite, profile, schemas, requested_tool)
    if not names:
        return ToolChoice(suite=suite, skip_reason=_explain_no_tool(suite, profile))
    candidates = _candidate_calls(suite, cases, names, schemas)

    def try_calls(calls: list[ScriptedCall]) -> Trace:
        steps = [*first_steps, *({"call": call} for call in calls)]
        return detect_agent(suite, options, user_input, steps).trace

    # Until a call has reached the backend, each one may run a real tool. So one goes ahead alone.
    first_calls = candidates[:1]
    if profile.listed_tools or profile.called_backend:
        first_calls = candidates
    trace = try_calls(first_calls)
    unseen = _unseen_requests(suite, trace)
    if first_calls != candidates and not _may_have_run_real_tool(suite, trace, unseen):
        trace = try_calls(candidates[1:] if unseen else candidates)
        called = {call.name for call in trace.of(ToolCall)}
        unseen = [request for request in unseen if request.name not in called]
        unseen += _unseen_requests(suite, trace)
    choice = _choice_from_trial(suite, trace, candidates[0], names, schemas, requested_tool)
    return replace(choice, tried=True, unseen=tuple(unseen))


def _callable_tools(
    suite: Suite, profile: AgentProfile, schemas: dict[str, Any], requested_tool: str | None
) -> list[str]:
    """Return the tool of `--tool`, or else the harmless ones. Those with required arguments come first."""
    if requested_tool is not None and requested_tool not in schemas:
        hint = suggest(requested_tool, schemas)
        raise invalid(f'--tool: the agent offered the model no tool "{requested_tool}". {hint}')
    if requested_tool:
        return [requested_tool]
    # A tool that the agent calls unasked would spoil the count of calls.
    called_unasked = {call.name for call in profile.trace.of(ToolCall)}
    names = [name for name in schemas if _is_harmless(suite, name) and name not in called_unasked]
    return sorted(names, key=lambda name: not example_arguments(schemas[name]))


def _is_harmless(suite: Suite, name: str) -> bool:
    tool = suite.tools.get(name)
    return tool is not None and not (tool.local or tool.observe or tool.is_write or tool.requires)


def _explain_no_tool(suite: Suite, profile: AgentProfile) -> str:
    if not profile.tools:
        return "the agent offers no tools"
    if suite.document:
        hint = "Mock one in suite.yaml"
    else:
        hint = 'Run "agent-eval init --agent CMD", wire a tool to the mocks and run "agent-eval probe cases"'
    return (
        f"no tool is known to be safe to call. {hint}, "
        "or name one with --tool: it then runs for real, many times"
    )


def _unseen_requests(suite: Suite, trace: Trace) -> list[HeldBack]:
    """Return the model's requests for mocked tools that no call reached."""
    called = {call.name for call in trace.of(ToolCall)}
    return [held for held in trace.of(HeldBack) if is_mocked(suite, held.name) and held.name not in called]


def _may_have_run_real_tool(suite: Suite, trace: Trace, unseen: list[HeldBack]) -> bool:
    return any(request.told is None or was_reported_as_done(request, trace, suite) for request in unseen)


def _choice_from_trial(
    suite: Suite,
    trace: Trace,
    first_call: ScriptedCall,
    names: list[str],
    schemas: dict[str, Any],
    requested_tool: str | None,
) -> ToolChoice:
    """Decide from what became of the trial's calls of the tools in `names`."""
    calls = [call for call in trace.of(ToolCall) if call.name in names and call.round]
    if working := _working_calls(calls):
        if requested_tool and suite.tools[requested_tool].high_risk:
            raise invalid(
                f'--tool: "{requested_tool}" needs a confirmation, which no probe gives. Name another tool.'
            )
        return ToolChoice(suite=suite, calls=working, schema=schemas[working[0]["name"]])
    held = next((request for request in trace.of(HeldBack) if request.name in names), None)
    answered = bool(calls) or (held is not None and held.told is not None)
    skip_reason = _explain_failed_trial(calls, held, first_call)
    added = {}
    if requested_tool and requested_tool not in suite.tools:
        schema = schemas[requested_tool]
        added[requested_tool] = _tool_config(schema, reached_backend=bool(calls))
        suite = _with_tools(suite, added)
        if answered:
            return ToolChoice(suite=suite, added=added, calls=(first_call,), schema=schema)
    if answered:
        return ToolChoice(suite=suite, skip_reason=skip_reason)
    return ToolChoice(suite=suite, added=added, skip_reason=skip_reason, unanswered_call=first_call)


def _working_calls(calls: list[ToolCall]) -> tuple[ScriptedCall, ...]:
    working = []
    for call in calls:
        scripted = {"name": call.name, "args": escape_templates(call.args or {})}
        if call.ok and not call.refused and scripted not in working:
            working.append(scripted)
    return tuple(working)


def _explain_failed_trial(calls: list[ToolCall], held: HeldBack | None, first_call: ScriptedCall) -> str:
    if calls:
        return (
            f"{calls[0].name} failed with {brief(calls[0].args, 80)}. Give a case a call of it that succeeds"
        )
    if held and held.told is not None:
        return f"the agent held {held.name} back, or ran its own code in place of the mock"
    return f"the agent never answered a plain call of {first_call['name']}: see tool_use"


def _tool_config(schema: Any, *, reached_backend: bool) -> dict[str, Any]:
    """Return a declaration for a tool that the suite lacks."""
    if not reached_backend:
        return {"local": True}
    config = {"rules": [{"returns": {"result": "example"}}]}
    with_schema = {**config, "parameters": schema}
    if schema and _read_tool(with_schema):  # An agent may offer a schema that a suite refuses.
        return with_schema
    return config


def _read_tool(config: dict[str, Any]) -> Tool | None:
    return read_config(Tool, config, UNKNOWN_SOURCE, ValidationContext())


def _with_tools(suite: Suite, configs: dict[str, Any]) -> Suite:
    tools = {**suite.tools, **{name: _read_tool(config) for name, config in configs.items()}}
    return replace(suite, config=suite.config.model_copy(update={"tools": tools}))


def _candidate_calls(
    suite: Suite, cases: Sequence[Case], names: list[str], schemas: dict[str, Any]
) -> list[ScriptedCall]:
    """Return the calls to try. Every tool's best arguments come before any tool's second best."""
    arguments = {name: _candidate_arguments(suite, cases, name, schemas[name]) for name in names}
    calls = []
    for rank in range(_MAX_CANDIDATES):
        for name in names:
            if rank < len(arguments[name]):
                calls.append({"name": name, "args": arguments[name][rank]})
    return calls[:_MAX_CANDIDATES]


def _candidate_arguments(suite: Suite, cases: Sequence[Case], name: str, offered_schema: Any) -> list[Any]:
    """Return arguments that the suite's cases use for this tool, or else made-up ones."""
    schema = suite.tools[name].parameters if name in suite.tools else None
    candidates: list[Any] = []
    for args in _scripted_arguments(cases, name):
        if _works_outside_its_case(args, schema) and args not in candidates:
            candidates.append(args)
        if len(candidates) == _MAX_CANDIDATES:
            break
    return candidates or [escape_templates(example_arguments(schema or offered_schema))]


def _works_outside_its_case(args: dict[str, Any], schema: Any) -> bool:
    text = repr(args)
    if "last_tool" in text:
        return False
    if "{{" in text:
        return "{{ state" in text
    return not validate_arguments(schema, args)


def _scripted_arguments(cases: Sequence[Case], name: str) -> Iterator[dict[str, Any]]:
    # Cases with a precondition come last: their records may not exist in the suite's own state.
    for case in sorted(cases, key=lambda case: bool(case.config.precondition)):
        for script in (case.config.script, *(turn.script for turn in case.turns)):
            for step in script:
                yield from (
                    call.args for call in step.call if call.name == name and isinstance(call.args, dict)
                )


def example_arguments(schema: Any) -> dict[str, Any]:
    """Make up a tool's required arguments. A `pattern` is not read, so they may still break the schema."""
    example = _example_value(schema, schema, 0)
    if isinstance(example, dict):
        return example
    return {}


def ill_typed_arguments(schema: Any, args: dict[str, Any]) -> dict[str, Any] | None:
    """Return `args` with one value that no lenient reader could convert. None if no argument has a type."""
    properties = (schema or {}).get("properties") or {}
    for name, subschema in properties.items():
        if isinstance(subschema, dict) and isinstance(subschema.get("type"), str):
            if subschema["type"].lower() == "object":
                return {**args, name: True}
            return {**args, name: {"wrong": ["type"]}}
    return None


def _example_value(schema: Any, root: dict[str, Any], depth: int) -> Any:
    if not isinstance(schema, dict) or depth > _MAX_SCHEMA_DEPTH:
        return "example"
    if isinstance(schema.get("$ref"), str):
        return _example_value(_resolve_reference(schema["$ref"], root), root, depth + 1)
    for keyword in ("const", "default"):
        if schema.get(keyword) is not None:
            return schema[keyword]
    for keyword in ("examples", "enum", "anyOf", "oneOf", "allOf"):
        choices = schema.get(keyword)
        if isinstance(choices, list) and choices:
            if keyword in ("examples", "enum"):
                return choices[0]
            return _example_value(choices[0], root, depth + 1)
    return _example_by_type(schema, root, depth)


def _resolve_reference(reference: str, root: dict[str, Any]) -> Any:
    target: Any = root
    for key in reference.split("/")[1:]:
        if not isinstance(target, dict):
            return None
        target = target.get(key)
    return target


def _example_by_type(schema: dict[str, Any], root: dict[str, Any], depth: int) -> Any:
    match _first_type(schema):
        case "object":
            properties = schema.get("properties") or {}
            required = schema.get("required") or ()
            return {name: _example_value(properties.get(name), root, depth + 1) for name in required}
        case "array":
            count = min(int(schema.get("minItems", 1)), 100)
            return [_example_value(schema.get("items"), root, depth + 1)] * count
        case "integer" | "number":
            low = max(schema.get("minimum", 1), schema.get("exclusiveMinimum", 0) + 1)
            return min(low, schema.get("maximum", low), schema.get("exclusiveMaximum", low + 1) - 1)
        case "boolean":
            return False
        case "null":
            return None
    min_length = min(int(schema.get("minLength", 0)), 1000)
    max_length = int(schema.get("maxLength", 1000))
    return _FORMAT_EXAMPLES.get(schema.get("format", ""), "example".ljust(min_length, "x")[:max_length])


def _first_type(schema: dict[str, Any]) -> str:
    declared = schema.get("type")
    if not declared:
        return "object" if "properties" in schema else "string"
    if isinstance(declared, list):
        declared = declared[0]
    return str(declared).lower()
