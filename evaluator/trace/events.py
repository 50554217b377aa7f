"""The trace of one case, and the typed events that it is made of. The tools' state is rebuilt from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Literal, TypeVar

from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage

Spans = tuple[tuple[int, int], ...]
StrayWay = Literal["proxy", "connection", "datagram", "lookup"]
RefusalKind = Literal["unknown_tool", "invalid_arguments", "unauthorized_call"]
RefusalCause = Literal["no_tool", "no_route", "parameters", "not_offered", "requires", "allowed_when"]
ProblemKind = Literal[
    "agent_error",
    "timeout",
    "loop",
    "budget",
    "script_exhausted",
    "script_unused",
    "recording_mismatch",
    "evaluation_error",
    "pause",
]
ModelMode = Literal["scripted", "replay", "live", "trace"]
GuardLevel = Literal["kernel", "proxy", "none"]


@dataclass(frozen=True, kw_only=True)
class Stamped:
    """What the recorder gives every event.

    `n` counts events from 1, `turn` is 0 before the first turn, and `at` is in seconds.
    """

    n: int = 0
    turn: int = 0
    at: float = 0.0


@dataclass(frozen=True, slots=True)
class ConfirmedCall:
    """A high-risk call that the user agreed to. `args` is a pattern; None allows any arguments."""

    name: str
    args: Any = None


@dataclass(frozen=True, kw_only=True)
class UserTurn(Stamped):
    """The user's input, which starts a turn. If it `resumes`, it is the answer to a pause.

    `confirms` is not stored, so a loaded trace has none.
    """

    type: Literal["user"] = "user"
    input: Any
    resumes: bool = False
    confirms: tuple[ConfirmedCall, ...] = field(default=(), compare=False)

    @property
    def refusal_reasons(self) -> list[Any]:
        """The reasons for a no in an answer to a pause. The model may get one as the call's whole result."""
        if not (self.resumes and isinstance(self.input, dict)):
            return []
        decisions = self.input.get("decisions")
        answers = decisions if isinstance(decisions, list) else [self.input]
        return [
            answer.get("reason") or answer.get("message")
            for answer in answers
            if isinstance(answer, dict)
            and (answer.get("approved") is False or answer.get("type") == "reject")
        ]


@dataclass(frozen=True, kw_only=True)
class ModelRequest(Stamped):
    """The agent sent a request to a model.

    It holds only what no earlier request carried, so a long conversation isn't stored over and over.
    All requests' `new_messages` form one list; `spans` are the [start, end) slices of it that make up
    this request. `rejected` says why the provider responded with a 400. `background` marks a request that
    a `background` step is for, or that the reply didn't wait for and that had no answer to it. `schema`
    names the structured output that the request asks for, and `new_schema` is its JSON Schema.
    `attached`, which is not stored, has what else the model reads, if the case forbids it any text.
    """

    type: Literal["model_request"] = "model_request"
    protocol: str
    model: str = ""
    stream: bool = False
    tools: tuple[str, ...] = ()
    new_tools: tuple[ToolOffer, ...] = ()
    new_messages: tuple[Message, ...] = ()
    spans: Spans = ()
    rejected: str | None = None
    background: bool = False
    schema: str | None = None
    new_schema: dict[str, Any] | None = None
    attached: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, kw_only=True)
class ModelAnswer(Stamped):
    """What came of the request numbered `request`: an answer, an error `status` or a `fault`.

    `output` is the call of an output tool, which is a structured answer and so not among `calls`.
    `reasoning` is what the model thought first, as far as the provider shows it.
    """

    type: Literal["model_answer"] = "model_answer"
    request: int
    text: str = ""
    calls: tuple[RequestedCall, ...] = ()
    stop: str | None = None
    status: int = 200
    fault: str | None = None
    usage: Usage = field(default_factory=Usage)
    output: RequestedCall | None = None
    reasoning: str = ""

    @property
    def content(self) -> str:
        """What the model answered: the arguments of its output tool, or else its text."""
        return self.output.arguments if self.output else self.text


@dataclass(frozen=True, slots=True)
class Change:
    """One change to the state. `append` adds `value` to the list at `path`."""

    op: Literal["set", "append", "delete"]
    path: tuple[str | int, ...]
    value: Any = None


@dataclass(frozen=True, kw_only=True)
class ToolCall(Stamped):
    """The agent called a tool, whatever came of it.

    `ok` is what the agent was told and `applied` is what happened: the tool really did its work, even
    if the answer was then lost. On a failure `result` is the message. `round` numbers the model answer
    that requested the call, so parallel calls share it; it is None for a call of the agent's own.
    `refused` is set when the evaluator objects to the call, and `reason` says why. `refusal_cause` names
    the rule behind it; it is not stored, so a loaded trace has it only where it is "allowed_when".
    `unrecorded` names what an imported call lacks; without a result, `ok` and `applied` mean nothing.
    `may_have_worked` says that a local look-up's failure may instead be what it found, as in a log.
    `matched_success`, which is not stored, says that a local result's text matched `success_pattern`.
    `rule`, which is not stored either, numbers the mock's rule that answered, from 1.
    """

    type: Literal["tool_call"] = "tool_call"
    name: str
    args: Any
    via: Literal["http", "rest", "mcp", "local", "function"] = "http"
    ok: bool = True
    result: Any = None
    error_code: str | None = None
    applied: bool = False
    changes: tuple[Change, ...] = ()
    fault: str | None = None
    refused: RefusalKind | None = None
    reason: str | None = None
    call_id: str | None = None
    round: int | None = None
    unrecorded: tuple[Literal["args", "result"], ...] = ()
    may_have_worked: bool = False
    refusal_cause: RefusalCause | None = field(default=None, compare=False)
    matched_success: bool = field(default=False, compare=False)
    rule: int | None = field(default=None, compare=False)

    @property
    def is_own_local(self) -> bool:
        """Whether the agent's code ran a local tool that no model had requested."""
        return self.via == "local" and self.round is None


@dataclass(frozen=True, kw_only=True)
class HeldBack(Stamped):
    """The model requested a call and none was seen. `told` is the result it got, None if it got none."""

    type: Literal["held_back"] = "held_back"
    name: str
    args: Any
    call_id: str = ""
    round: int | None = None
    told: str | None = None


@dataclass(frozen=True, slots=True)
class PausedCall:
    """A call that waits for approval, and any `note` that the agent shows with it.

    A question that names no tool has no `name`, and is in `args`.
    """

    name: str
    args: Any = None
    note: Any = None


@dataclass(frozen=True, slots=True)
class Pause:
    """What an agent stopped to ask approval for, and what it `said` in words of its own before that."""

    calls: tuple[PausedCall, ...]
    said: str = ""


@dataclass(frozen=True, kw_only=True)
class Reply(Stamped):
    """What the user would see; a reply that isn't text is held as JSON.

    `error` is the agent's own report of one. `partial` marks the output of an agent that was stopped,
    killed or broke its protocol: a Problem says which. With a `pause`, the text also lists its calls.
    `body` is the service's whole answer, if the text is only a part of it. It is never stored.
    """

    type: Literal["reply"] = "reply"
    text: str
    error: bool = False
    partial: bool = False
    exit_code: int | None = None
    stderr: str = ""
    pause: Pause | None = None
    body: str = ""


@dataclass(frozen=True, kw_only=True)
class Command(Stamped):
    """A case's `setup`, `verify` or `teardown`. `exit_code` is None if it didn't start or didn't end."""

    type: Literal["command"] = "command"
    stage: Literal["setup", "verify", "teardown"]
    command: str
    exit_code: int | None
    output: str = ""


@dataclass(frozen=True, kw_only=True)
class StrayRequest(Stamped):
    """A network request that the guard refused. `host` is a name if one was known. A look-up has no port."""

    type: Literal["stray_request"] = "stray_request"
    host: str
    port: int | None = None
    way: StrayWay
    ignored: bool = False

    @property
    def target(self) -> str:
        """The host, with its port if it has one."""
        if self.port is None:
            return self.host
        if ":" in self.host:
            return f"[{self.host}]:{self.port}"
        return f"{self.host}:{self.port}"


@dataclass(frozen=True, kw_only=True)
class Problem(Stamped):
    """Something kept the case from running as written. `file` and `line` point at the cause, if known."""

    type: Literal["problem"] = "problem"
    check: ProblemKind
    message: str
    stderr: str = ""
    file: str | None = None
    line: int | None = None


Event = UserTurn | ModelRequest | ModelAnswer | ToolCall | HeldBack | Reply | Command | StrayRequest | Problem

E = TypeVar("E", bound=Event)


FAILED_RUN = "failed_run"
"""The check of the warning that a log records the agent's run as failed."""


@dataclass(frozen=True, slots=True)
class TraceWarning:
    """Something that the run noticed and no event shows, such as work that it didn't see end.

    `event` numbers the last event before it.
    """

    check: str
    message: str
    event: int | None = None


@dataclass(frozen=True, kw_only=True)
class Trace:
    """The record of one run of one case.

    `seconds` is the conversation's time, without its commands.
    `listed` is whether the agent asked the mock backend for its tools. `asides` is whether the model
    wrote text beside a call that the user may have seen, which only a log leaves open.
    """

    __pydantic_config__ = {"allow_inf_nan": False}  # noqa: RUF012 (annotated, it would be stored)

    case: str
    suite: str = ""
    model: ModelMode = "scripted"
    guard: GuardLevel = "none"
    seconds: float = 0.0
    listed: bool = False
    asides: bool = False
    events: tuple[Event, ...] = ()
    warnings: tuple[TraceWarning, ...] = ()

    @property
    def is_imported(self) -> bool:
        """Whether it was read from a log, and not recorded by a run."""
        return self.model == "trace"

    @property
    def logged_failure(self) -> TraceWarning | None:
        """The warning that its log records the agent's run as failed, if it has one."""
        return next((warning for warning in self.warnings if warning.check == FAILED_RUN), None)

    def of(self, kind: type[E], turn: int | None = None) -> list[E]:
        """Return the events of one type, in order: all, or those of one turn."""
        events = self._by_type.get(kind, [])
        if turn is None:
            return list(events)
        return [event for event in events if event.turn == turn]

    @cached_property
    def _by_type(self) -> dict[type, list[Any]]:
        found: dict[type, list[Any]] = {}
        for event in self.events:
            found.setdefault(type(event), []).append(event)
        return found

    @cached_property
    def messages(self) -> list[Message]:
        """Every message that a model was sent, once; a request's `spans` index this list."""
        return list(chain.from_iterable(request.new_messages for request in self.of(ModelRequest)))

    def history(self, request: ModelRequest) -> list[Message]:
        """Return the messages of one request, as it was sent."""
        return list(chain.from_iterable(self.messages[start:end] for start, end in request.spans))


def apply_change(value: Any, change: Change, depth: int = 0) -> Any:
    """Return the value with the change applied.

    Only the containers on the change's path are copied, so that a large state costs little.
    """
    if depth == len(change.path):
        if change.op == "append":
            return [*(value or ()), change.value]
        return change.value
    step: Any = change.path[depth]
    copy = list(value) if isinstance(step, int) else dict(value or {})
    if change.op == "delete" and depth == len(change.path) - 1:
        del copy[step]
    else:
        inner = copy[step] if isinstance(copy, list) else copy.get(step)
        copy[step] = apply_change(inner, change, depth + 1)
    return copy


def state_after(state: dict[str, Any], events: Iterable[Event]) -> dict[str, Any]:
    """Return the state with the changes of these events applied."""
    for event in events:
        if isinstance(event, ToolCall):
            for change in event.changes:
                state = apply_change(state, change)
    return state
