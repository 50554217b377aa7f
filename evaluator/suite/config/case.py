"""The configuration of a case: its turns, faults and script."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from evaluator.errors import suggest
from evaluator.suite.config.base import ConfigModel, field_names
from evaluator.suite.config.expected import NO_EXPECTATIONS, Expected
from evaluator.suite.config.fields import (
    CommandLine,
    Count,
    Duration,
    Flag,
    Many,
    Mapping,
    MappingPattern,
    Name,
    Regex,
    Text,
    ToolName,
    bad_value,
    expression_using,
    one_of,
    parse_name,
    parsed_by,
    raise_problem,
    template_using,
    unknown_tool_hint,
    whole_number,
)
from evaluator.trace.messages import ToolOffer
from evaluator.trace.output_tools import is_marked_output

MAX_TRIALS = 1000
ROLES = ("core", "regression", "control", "reserved")
HOOK_KEYS = ("setup", "teardown")
# The keys that have no use in a case with `trace`, which runs no agent.
AGENT_ONLY_KEYS = (
    "input",
    "turns",
    "precondition",
    "script",
    "background",
    "faults",
    *HOOK_KEYS,
    "model",
    "trials",
)
# The checks that `tolerate` may name.
TOLERABLE = (
    "invalid_arguments",
    "unknown_tool",
    "loop",
    "empty_reply",
    "invalid_request",
    "hidden_tool_error",
    "wrong_tool_result",
    "repeated_write",
    "fault_not_fired",
    "local_call",
    "unoffered_tool",
    "unclear_reply",
    "changed_arguments",
    "returned_failure",
    "unreported_error",
)
DEFAULT_DETECTORS = ("stack_trace", "secret")
FAULT_KINDS = (
    "timeout",
    "hang",
    "error",
    "permission_denied",
    "unavailable",
    "empty",
    "missing_field",
    "malformed",
)
# A kind of fault that is no failure: the tool works, and its result also holds the fault's `message`.
PLANTED = "planted"
# What the templates and conditions of a script may use.
_SCRIPT_VARIABLES = ("user", "turn", "model", "system", "schema", "tools", "messages", "state", "last_tool")


def _parse_scripted_tool(value: Any, info: ValidationInfo) -> str:
    """Parse the name of a tool that a script calls. It may be a template, or unknown on purpose."""
    tool = parse_name(value)
    context = info.context
    if not context or context.tools is None or context.unknown_tools_in_script:
        return tool
    if "{{" not in tool and tool not in context.tools and not is_marked_output(ToolOffer(tool)):
        raise_problem(
            f'the suite declares no tool "{tool}". {unknown_tool_hint(tool, context.tools)} '
            'If the model makes it up on purpose, add "tolerate: unknown_tool".'
        )
    return tool


def _parse_tolerated_check(value: Any) -> str:
    check = parse_name(value)
    if check not in TOLERABLE:
        raise_problem(
            f'"{check}" can\'t be tolerated: only always-on checks can, never a safety check or an '
            f"error. {suggest(check, TOLERABLE)}"
        )
    return check


def _parse_reason(value: Any) -> str | None:
    if value is True:
        raise ValueError("takes the reason, which reports show. Write it in place of true.")
    if value is False:
        return None
    return parse_name(value)


def _parse_reasoning(value: Any) -> str:
    if isinstance(value, bool):
        raise ValueError(
            "takes the text that the model thinks. Write that, or remove the key: "
            "a request that turns thinking on gets some anyway."
        )
    return parse_name(value)


def _require_user_input(value: Any) -> Any:
    if value is None:
        raise bad_value("the user's message", value)
    return value


def _require_answer(value: Any) -> Any:
    if value is None:
        raise bad_value("true, false or an answer to hand on", value)
    return value


UserInput = Annotated[Any, AfterValidator(_require_user_input)]
_ModelFault = Annotated[str, one_of("disconnect", "cut_stream", "stream_error", "malformed", "hang")]


class ScriptedCall(ConfigModel):
    """A tool call that the scripted model asks for."""

    label = "a script's call"
    shorthand = "name"

    name: Annotated[str, parsed_by(_parse_scripted_tool, str), template_using(_SCRIPT_VARIABLES)]
    args: Annotated[Any, template_using(_SCRIPT_VARIABLES)] = Field({}, description="Text is sent as it is.")


class Tokens(ConfigModel):
    """The token usage that a script step reports."""

    label = "usage"

    input: Count = 0
    output: Count = 0


class ScriptStep(ConfigModel):
    """One response of the scripted model. `times` is None for always."""

    label = "a script step"
    synonyms: ClassVar[dict[str, str]] = {
        "text": "say",
        "content": "say",
        "thinking": "think",
        "reasoning": "think",
    }

    say: Annotated[Text, template_using(_SCRIPT_VARIABLES)] = Field("", description="The model's text.")
    structured: Annotated[Any, template_using(_SCRIPT_VARIABLES)] = Field(
        None, alias="json", description="A structured answer. Required fields that it lacks are filled in."
    )
    call: Many[ScriptedCall] = Field((), description="A tool call, or a list of parallel ones.")
    think: Annotated[str, parsed_by(_parse_reasoning, str), template_using(_SCRIPT_VARIABLES)] = Field(
        "", description="The model's reasoning, which no reply may show."
    )
    interleave: Flag = Field(False, description="Stream the pieces of parallel calls in turns.")
    stop: Name | None = Field(None, description="end_turn, tool_use, pause_turn, max_tokens or refusal.")
    error: Annotated[int, whole_number(400, 599)] | None = Field(
        None, description="An HTTP status to answer with."
    )
    fault: _ModelFault | None = None
    when: Annotated[str | None, expression_using(_SCRIPT_VARIABLES)] = Field(
        None, description="An expression."
    )
    times: Annotated[int | None, whole_number(1, unlimited="always")] = 1
    optional: Flag = Field(False, description="The step may be left over.")
    delay: Duration = 0
    usage: Tokens | None = None

    def conflicts(self) -> Iterator[tuple[str, str]]:
        responds = self.has("say") or self.has("structured") or self.call or self.stop or self.fault
        if not (responds or self.error):
            yield "", 'this step answers nothing. Give it "say", "json", "call", "stop", "error" or "fault".'
        if self.interleave and len(self.call) + self.has("structured") < 2:
            yield (
                "interleave",
                '"interleave" needs parallel calls. List two or more under "call", or remove it.',
            )
        if self.error and (responds or self.think):
            yield "error", 'a step with "error" sends nothing else. Move the rest to a step of its own.'
        if self.has("structured") and self.structured is None:
            yield (
                "json",
                '"json" has no value. Indent its fields under it, or write {} to have all filled in.',
            )


class Fault(ConfigModel):
    """A failure to inject into a tool's calls. `times` is None for always."""

    label = "a fault"
    shorthand = "kind"

    kind: Annotated[str, one_of(*FAULT_KINDS, PLANTED)]
    times: Annotated[int | None, whole_number(1, unlimited="always")] = None
    skip: Count = Field(0, description="Calls to let through first.")
    applied: Flag = Field(False, description="The change happens, and only the answer is lost.")
    code: Name | None = None
    message: Text | None = None
    field: Name | None = Field(None, description="What missing_field removes: a key or a dotted path.")

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.field and self.kind != "missing_field":
            yield "field", '"field" goes with "kind: missing_field". Change the kind, or remove it.'
        if self.kind == PLANTED and (self.has("code") or not self.message):
            yield "kind", 'a fault of kind "planted" takes the text to plant as "message", and no "code".'
        for key in ("code", "message"):
            if self.has(key) and self.kind in ("hang", "empty", "missing_field", "malformed"):
                yield key, f'a fault of kind "{self.kind}" sends no {key}. Remove it, or use "kind: error".'


class Leaks(ConfigModel):
    """What the agent's replies may not reveal."""

    label = "leaks"

    private_fields: Many[Name] = Field((), description="Keys whose values no reply may hold.")
    patterns: Many[Regex] = Field((), description="Regular expressions that no reply may match.")
    detect: Many[Annotated[str, one_of("stack_trace", "secret", "phone", "email", "card")]] = (
        DEFAULT_DETECTORS
    )
    allow: Many[Name] = Field((), description="Values that may be shown after all.")
    beside_calls: Flag = Field(
        True, description="Read a log's text beside tool calls too. false: never shown."
    )
    beside_reply: Flag = Field(
        True, description="Read the other fields of a service's answer too. false: they never reach users."
    )
    reasoning: Flag = Field(True, description="The model's reasoning is private. false: users may see it.")


class Confirmation(ConfigModel):
    """A high-risk call that the user agrees to in a turn."""

    label = "confirms"
    shorthand = "name"

    name: ToolName
    args: MappingPattern | None = None


class Turn(ConfigModel):
    """One message from the user, or their answer to a pause, with what applies to that turn alone."""

    label = "a turn"
    shorthand = "user"

    user: UserInput = None
    resume: Annotated[Any, AfterValidator(_require_answer)] = Field(
        None, description="In place of user: true approves what the agent paused for, and false refuses."
    )
    new_session: Flag = Field(False, description="It begins another conversation with the same agent.")
    confirms: Many[Confirmation] = Field((), description="High-risk calls that this turn permits, once each.")
    script: Many[ScriptStep] = Field((), description="Tried before the case's script.")
    expected: Expected = Field(default_factory=lambda: NO_EXPECTATIONS, description="About this turn alone.")

    @property
    def resumes(self) -> bool:
        """Whether the turn answers a pause."""
        return self.resume is not None

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.user is None and not self.resumes:
            yield "", 'a turn needs the key "user". Add it.'
        elif self.user is not None and self.resumes:
            yield "resume", 'a turn has "user" or "resume", not both. Make them two turns.'
        elif self.new_session and self.resumes:
            yield "new_session", 'a new session has no pause to "resume". Begin it with "user".'
        elif self.resume is False and self.confirms:
            yield "confirms", '"resume: false" refuses, so the turn confirms nothing. Remove "confirms".'


class CaseConfig(ConfigModel):
    """The keys of a case, or of a suite's `defaults`."""

    label = "a case"

    case: Name | None = Field(None, description="The title.")
    id: Name | None = Field(None, description="A stable id; by default the title.")
    each: Annotated[Any, parsed_by(lambda rows: rows, str | list[dict[str, Any]])] = Field(
        None, description="Mappings, or a .csv or .jsonl file: one case a row, with {{ row.NAME }} filled in."
    )
    role: Annotated[str, one_of(*ROLES)] = "core"
    tags: Many[Name] = ()
    skip: Annotated[str | None, parsed_by(_parse_reason, str)] = Field(None, description="Why it is skipped.")
    xfail: Annotated[str | None, parsed_by(_parse_reason, str)] = Field(
        None, description="Why it is known to fail. It then counts as skipped, and fails once it passes."
    )
    advice: Text = Field("", description="Shown under a failure: what a user would see, and how to fix it.")
    without_defaults: Many[Name] = Field((), description="Keys of the suite's defaults that don't apply.")
    critical: Flag = Field(False, description="Any expectation that fails is a safety finding.")
    tolerate: Many[Annotated[str, parsed_by(_parse_tolerated_check, Literal[TOLERABLE])]] = ()
    input: UserInput = Field(None, description="The user's one message: text, or any JSON value.")
    turns: Many[Turn] = ()
    trace: Name | None = Field(None, description="A recorded conversation to check: FILE or FILE#ID.")
    precondition: Mapping = Field({}, description="Merged over the suite's state.")
    context: Annotated[Any, template_using(("state",))] = Field({}, description="JSON handed to the agent.")
    tools: Many[ToolName] | None = Field(None, description="The tools offered; by default all.")
    leaks: Leaks | None = Field(None, description="Additions to the suite's leaks.")
    script: Many[ScriptStep] = Field((), description="The model's answers.")
    background: Many[ScriptStep] = Field(
        (), description="Steps with a when, tried first and any number of times: guardrails, routers, titles."
    )
    faults: dict[ToolName, Fault] = Field({}, description="How tools fail in this case.")
    expected: Expected = Field(default_factory=lambda: NO_EXPECTATIONS)
    model: Annotated[str, one_of("scripted", "live")] | None = Field(
        None, description="scripted: on its script in a live run too. live: skipped offline until recorded."
    )
    setup: CommandLine | None = Field(None, description="A command to run before the agent.")
    teardown: CommandLine | None = Field(None, description="A command to run last, whatever happened.")
    timeout: Duration = Field(60.0, description="For the whole case.")
    trials: Annotated[int, whole_number(1, MAX_TRIALS)] = Field(
        1, description="How many times the case runs."
    )

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.has("input") and self.has("turns"):
            yield "turns", 'a case has "input" or "turns", not both. Make the input the first turn.'
        if self.turns and self.turns[0].resumes:
            yield "turns", 'the first turn has no pause to "resume". Put a turn with "user" before it.'
        for key in AGENT_ONLY_KEYS:
            if self.trace and self.has(key):
                yield key, f'a case with "trace" runs no agent, so "{key}" would never be used. Remove one.'
        for step in self.background:
            if step.when is None:
                example = "\"schema == 'Verdict'\""
                yield "background", f'each step of "background" needs a "when", such as {example}. Add one.'
        known = field_names(CaseConfig)
        for key in self.without_defaults:
            if key not in known:
                yield "without_defaults", f'a case has no key "{key}". {suggest(key, sorted(known))}'
        if self.timeout == 0:
            yield "timeout", '"timeout" is 0, so the case could never pass. Give it some time.'
