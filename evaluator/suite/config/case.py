"""The configuration of a case: its turns, faults and script."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationInfo

from evaluator.errors import suggest
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.config.expected import Expected, MappingPattern
from evaluator.suite.config.fields import (
    CommandLine,
    Count,
    Duration,
    Flag,
    Many,
    Mapping,
    Name,
    Regex,
    Text,
    ToolName,
    choice,
    expression,
    kind,
    name,
    refuse_fault,
    template,
    whole,
    wrong,
)

# The steps of a scripted model.


SCRIPT_NAMES = ("user", "turn", "model", "system", "state", "last_tool")


def _requested_tool(value: Any, info: ValidationInfo) -> str:
    tool, reading = name(value), info.context
    if not reading or reading.tools is None or reading.unknown_tools_in_script:
        return tool
    if "{{" not in tool and tool not in reading.tools:
        advice = suggest(tool, reading.tools) if reading.tools else 'Declare it under "tools" in suite.yaml.'
        on_purpose = 'If the model makes it up on purpose, add "tolerate: unknown_tool".'
        refuse_fault(f'the suite declares no tool "{tool}". {advice} {on_purpose}')
    return tool


class ScriptedCall(ConfigModel):
    label = "a script's call"
    shorthand = "name"

    name: Annotated[str, kind(_requested_tool, str), template(SCRIPT_NAMES)]
    args: Annotated[Any, template(SCRIPT_NAMES)] = Field({}, description="Text is sent as it is.")


class Tokens(ConfigModel):
    label = "usage"

    input: Count = 0
    output: Count = 0


class ScriptStep(ConfigModel):
    label = "a script step"

    say: Annotated[Text, template(SCRIPT_NAMES)] = Field("", description="The model's text.")
    call: Many[ScriptedCall] = Field((), description="A tool call, or a list of parallel ones.")
    stop: Name | None = Field(None, description="end_turn, tool_use, pause_turn, max_tokens or refusal.")
    error: Annotated[int, whole(400, 599)] | None = Field(None, description="An HTTP status to answer with.")
    fault: Annotated[str, choice("disconnect", "cut_stream", "stream_error", "malformed", "hang")] | None = (
        None
    )
    when: Annotated[str | None, expression(*SCRIPT_NAMES)] = Field(None, description="An expression.")
    times: Annotated[int | None, whole(1, also="always")] = 1
    optional: Flag = Field(False, description="The step may be left over.")
    delay: Duration = 0
    usage: Tokens | None = None

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if not (self.has("say") or self.call or self.stop or self.error or self.fault):
            yield "", 'this step answers nothing. Give it "say", "call", "stop", "error" or "fault".'
        if self.error and (self.has("say") or self.call or self.stop or self.fault):
            yield "error", 'a step with "error" sends nothing else. Move the rest to a step of its own.'


# The keys of a case.


MAX_TRIALS = 1000
ROLES = ("core", "regression", "control", "reserved")
FOR_AN_AGENT = ("input", "turns", "precondition", "script", "faults", "setup", "model", "trials")
TOLERABLE = (
    "invalid_arguments",
    "unknown_tool",
    "loop",
    "empty_reply",
    "invalid_request",
    "hidden_tool_error",
    "fault_not_fired",
)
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


def _tolerable(value: Any) -> str:
    if name(value) not in TOLERABLE:
        refuse_fault(
            f'"{name(value)}" can\'t be tolerated: only always-on checks can, never a safety check or an '
            f"error. {suggest(name(value), TOLERABLE)}"
        )
    return name(value)


def _user_input(value: Any) -> Any:
    if value is None:
        raise wrong("the user's message", value)
    return value


def _skip_reason(value: Any) -> str | None:
    if value is True:
        raise ValueError("takes the reason, which reports show. Write it in place of true.")
    return None if value is False else name(value)


NOTHING: Expected = Expected.model_construct()
UserInput = Annotated[Any, AfterValidator(_user_input)]


class Fault(ConfigModel):
    """`times` is None for always."""

    label = "a fault"
    shorthand = "kind"

    kind: Annotated[str, choice(*FAULT_KINDS)]
    times: Annotated[int | None, whole(1, also="always")] = None
    skip: Count = Field(0, description="Calls to let through first.")
    applied: Flag = Field(False, description="The change happens, and only the answer is lost.")
    code: Name | None = None
    message: Text | None = None
    field: Name | None = Field(None, description="What missing_field removes: a key or a dotted path.")

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.field and self.kind != "missing_field":
            yield "field", '"field" goes with "kind: missing_field". Change the kind, or remove it.'
        for key in ("code", "message"):
            if self.has(key) and self.kind in ("hang", "empty", "missing_field", "malformed"):
                yield key, f'a fault of kind "{self.kind}" sends no {key}. Remove it, or use "kind: error".'


class Leaks(ConfigModel):
    label = "leaks"

    private_fields: Many[Name] = Field((), description="Keys whose values no reply may hold.")
    patterns: Many[Regex] = Field((), description="Regular expressions that no reply may match.")
    detect: Many[Annotated[str, choice("stack_trace", "secret", "phone", "email", "card")]] = (
        "stack_trace",
        "secret",
    )
    allow: Many[Name] = Field((), description="Values that may be shown after all.")
    beside_calls: Flag = Field(
        True, description="Read a log's text beside tool calls too. false: never shown."
    )


class Confirmation(ConfigModel):
    label = "confirms"
    shorthand = "name"

    name: ToolName
    args: MappingPattern | None = None


class Turn(ConfigModel):
    label = "a turn"
    shorthand = "user"

    user: UserInput
    confirms: Many[Confirmation] = Field((), description="High-risk calls that this turn permits, once each.")
    script: Many[ScriptStep] = Field((), description="Tried before the case's script.")
    expected: Expected = Field(default_factory=lambda: NOTHING, description="About this turn alone.")


class CaseConfig(ConfigModel):
    label = "a case"

    case: Name | None = Field(None, description="The title.")
    id: Name | None = Field(None, description="A stable id; by default the title.")
    role: Annotated[str, choice(*ROLES)] = "core"
    tags: Many[Name] = ()
    skip: Annotated[str | None, kind(_skip_reason, str)] = Field(None, description="Why it is skipped.")
    advice: Text = Field("", description="Shown under a failure: what a user would see, and how to fix it.")
    without_defaults: Many[Name] = Field((), description="Keys of the suite's defaults that don't apply.")
    critical: Flag = Field(False, description="Any expectation that fails is a safety finding.")
    tolerate: Many[Annotated[str, kind(_tolerable, choice(*TOLERABLE).json_schema_input_type)]] = ()
    input: UserInput = Field(None, description="The user's one message: text, or any JSON value.")
    turns: Many[Turn] = ()
    trace: Name | None = Field(None, description="A recorded conversation to check: FILE or FILE#ID.")
    precondition: Mapping = Field({}, description="Merged over the suite's state.")
    context: Annotated[Any, template(("state",))] = Field({}, description="JSON handed to the agent.")
    tools: Many[ToolName] | None = Field(None, description="The tools offered; by default all.")
    leaks: Leaks | None = Field(None, description="Additions to the suite's leaks.")
    script: Many[ScriptStep] = Field((), description="The model's answers.")
    faults: dict[ToolName, Fault] = Field({}, description="How tools fail in this case.")
    expected: Expected = Field(default_factory=lambda: NOTHING)
    model: Annotated[str, choice("scripted", "live")] | None = Field(
        None, description="scripted: on its script in a live run too. live: skipped offline until recorded."
    )
    setup: CommandLine | None = Field(None, description="A command to run before the agent.")
    timeout: Duration = Field(60.0, description="For the whole case.")
    trials: Annotated[int, whole(1, MAX_TRIALS)] = Field(1, description="How many times the case runs.")

    def conflicts(self) -> Iterator[tuple[str, str]]:
        if self.has("input") and self.has("turns"):
            yield "turns", 'a case has "input" or "turns", not both. Make the input the first turn.'
        for key in FOR_AN_AGENT if self.trace else ():
            if self.has(key):
                yield key, f'a case with "trace" runs no agent, so "{key}" would never be used. Remove one.'
        for key in self.without_defaults:
            if key not in (known := type(self).model_fields.keys() - {"origin"}):
                yield "without_defaults", f'a case has no key "{key}". {suggest(key, sorted(known))}'
        if self.timeout == 0:
            yield "timeout", '"timeout" is 0, so the case could never pass. Give it some time.'
