"""One case's tools: every call is validated, run and recorded here, whatever carried it."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from evaluator._util.json import brief
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator.errors import suggest
from evaluator.suite.config.case import PLANTED, Fault
from evaluator.suite.config.tool import Tool
from evaluator.suite.expressions import EvaluationError, evaluate, expression_variables
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.matchers import split_path
from evaluator.suite.model import Case
from evaluator.tools.handlers import Handlers
from evaluator.tools.local_calls import LocalCalls
from evaluator.tools.planting import plant
from evaluator.tools.rest import route_hint
from evaluator.tools.rules import Outcome, run_rules
from evaluator.trace import HeldBack, OpenCall, Problem, Recorder, ToolCall, apply_change
from evaluator.trace.events import RefusalCause, RefusalKind
from evaluator.trace.messages import Message, ToolOffer

Via = Literal["http", "rest", "mcp", "function"]


class Failure(NamedTuple):
    """The error that the agent gets when a case makes a tool fail."""

    code: str
    message: str


FAILURES = {
    "timeout": Failure("TIMEOUT", "The request timed out."),
    "hang": Failure("TIMEOUT", "The tool never answered."),
    "error": Failure("INTERNAL_ERROR", "The service could not complete the request."),
    "permission_denied": Failure("PERMISSION_DENIED", "You are not allowed to do this."),
    "unavailable": Failure("SERVICE_UNAVAILABLE", "The service is unavailable."),
    "malformed": Failure("MALFORMED_RESPONSE", "The tool's answer was not valid JSON."),
}
_NO_RESULT = "The function began, and never returned."
_REFUSAL_CODES = {
    "unknown_tool": "UNKNOWN_TOOL",
    "invalid_arguments": "INVALID_ARGUMENTS",
    "unauthorized_call": "PERMISSION_DENIED",
}


@dataclass(frozen=True)
class Refusal:
    """Why a call is refused: the check that reports it, a sentence for people, and the rule behind it."""

    kind: RefusalKind
    reason: str
    cause: RefusalCause


class Backend:
    """Holds a case's state, and runs its tools against it.

    Rules and handlers are stopped at `deadline`, a monotonic time that moves on by `excused_seconds()`.
    No call awaits, so calls that arrive together still apply one after another.
    """

    def __init__(
        self,
        case: Case,
        recorder: Recorder,
        deadline: float,
        excused_seconds: Callable[[], float] = lambda: 0.0,
    ) -> None:
        self.case = case
        self.state = case.initial_state()
        self.listed = False
        self._recorder = recorder
        self._deadline = deadline
        self._excused_seconds = excused_seconds
        self._handlers = Handlers()
        self._local_calls = LocalCalls(case.suite, recorder)
        self._succeeded: set[str] = set()
        self._attempts: Counter[str] = Counter()
        # The fault that is due, by the number of each call whose real body is running.
        self._observing: dict[int, Fault | None] = {}
        self._seconds_to_answer: dict[int, float] = {}

    def offers(self) -> list[ToolOffer]:
        """Return the tools that the backend lists in this case. The agent has its own functions already."""
        return [
            ToolOffer(name, tool.description, {"type": "object", **(tool.parameters or {"properties": {}})})
            for name, tool in self.case.suite.tools.items()
            if self.case.offers(name) and not (tool.local or tool.function)
        ]

    def list_for_agent(self) -> list[ToolOffer]:
        """Return the offers, and note that the agent asked for them."""
        self.listed = True
        return self.offers()

    def call(self, name: str, args: Any, via: Via) -> ToolCall:
        """Run a tool, and return the recorded call."""
        call, _outcome = self.call_with_outcome(name, args, via)
        return call

    def call_with_outcome(self, name: str, args: Any, via: Via) -> tuple[ToolCall, Outcome]:
        """Run a tool as `call` does. The outcome adds the status and body that a rule gave its REST route."""
        requested = self._recorder.match_open_call(name, args)
        call = ToolCall(name=name, args=args, via=via)
        outcome = Outcome()
        try:
            with self._time_limit():
                if refusal := self._unknown_tool(name) or self._validate(call):
                    call = _refuse(call, refusal)
                else:
                    call, outcome = self._execute(call)
        except (EvaluationError, TimeLimitExceeded) as error:
            self._record_error(error, name)
            call = ToolCall(
                name=name,
                args=args,
                via=via,
                ok=False,
                error_code="EVALUATION_ERROR",
                result="The mock tool failed.",
            )
            outcome = Outcome()
        call = self._record(call, requested)
        if outcome.seconds:
            self._seconds_to_answer[call.n] = outcome.seconds
        return call, outcome

    async def wait_for_answer(self, call: ToolCall) -> None:
        """Return when the call's answer is due, which is at once unless its rule `takes` time."""
        if seconds := self._seconds_to_answer.pop(call.n, 0):
            await asyncio.sleep(seconds)

    def is_observing(self, number: int) -> bool:
        """Return whether the call with this number waits for the result of its real body."""
        return number in self._observing

    def has_fault(self, number: int) -> bool:
        """Return whether a fault is due when this observed call ends."""
        return self._observing[number] is not None

    def finish_observing(self, call: ToolCall, real: Outcome) -> ToolCall:
        """Complete an observed call with what its real body gave, and inject its fault."""
        call, _outcome = _with_outcome(call, real, self._observing.pop(call.n))
        self._recorder.amend(call)
        if call.ok:
            self._succeeded.add(call.name)
        return call

    def hold_back_observed(self, call: ToolCall) -> None:
        """Record that an observed call paused for the user. Its body runs anew if the user agrees."""
        del self._observing[call.n]
        self._attempts[call.name] -= 1
        held = HeldBack(name=call.name, args=call.args, call_id=call.call_id or "", round=call.round)
        self._recorder.amend(replace(held, n=call.n, turn=call.turn, at=call.at))

    def refuse_route(self, method: str, path: str, args: Any) -> ToolCall:
        """Record a request that matches no route, as a refused call named `METHOD /path`."""
        name = f"{method} {path}"
        reason = f"the backend has no route {brief(name, 200)}. {route_hint(self.case.suite.config, name)}"
        call = _refuse(ToolCall(name=name, args=args), Refusal("unknown_tool", reason, "no_route"))
        return self._record(call, self._recorder.match_open_call(name, args))

    def record_results(self, messages: Sequence[Message]) -> None:
        """Record the calls that show only as results on their way to the model.

        Each is either a local tool's call, or a request that the agent held back.
        """
        for call, requested in self._local_calls.find_new(messages):
            tool = self.case.suite.tools[call.name]
            # A schema and a case's `tools` don't bind a prefetch.
            has_rules = requested.round or tool.is_write or tool.requires or tool.allowed_when
            self._record(self._validate_local(call) if has_rules else call, requested)

    def note_success(self, name: str) -> None:
        """Note that a tool succeeded elsewhere, for the tools whose `requires` names it."""
        self._succeeded.add(name)

    def _time_limit(self) -> AbstractContextManager[None]:
        return time_limit(self._deadline + self._excused_seconds() - time.monotonic())

    def _unknown_tool(self, name: str) -> Refusal | None:
        tool = self.case.suite.tools.get(name)
        if tool is None:
            hint = suggest(name, [offer.name for offer in self.offers()])
        elif tool.local:
            hint = "It is local."
        else:
            return None
        return Refusal("unknown_tool", f"the backend serves no tool {brief(name, 80)}. {hint}", "no_tool")

    def _validate(self, call: ToolCall) -> Refusal | None:
        return validate_call(self.case, call.name, {"args": call.args, "state": self.state}, self._succeeded)

    def _validate_local(self, call: ToolCall) -> ToolCall:
        """Mark a call that the agent has already run, if the backend would have refused it."""
        try:
            with self._time_limit():
                refusal = self._validate(call)
        except (EvaluationError, TimeLimitExceeded) as error:
            self._record_error(error, call.name)
            return call
        return _mark_refused(call, refusal) if refusal else call

    def _execute(self, call: ToolCall) -> tuple[ToolCall, Outcome]:
        """Run a valid call, and inject the fault that is due. The outcome is the one that the agent gets."""
        tool = self.case.suite.tools[call.name]
        fault = self._take_due_fault(call.name)
        if fault and fault.kind in FAILURES and not fault.applied:
            real = Outcome()  # The tool is never reached.
        elif call.via == "function" and tool.observe:
            self._observing[len(self._recorder.events) + 1] = fault  # The call is the next event.
            unfinished = replace(call, ok=False, applied=True, error_code="NO_RESULT", result=_NO_RESULT)
            return unfinished, Outcome()
        else:
            real = self._run_tool(tool, call)
        return _with_outcome(call, real, fault)

    def _run_tool(self, tool: Tool, call: ToolCall) -> Outcome:
        if tool.handler:
            return self._handlers.run(tool, self.state, call.args)
        return run_rules(call.name, tool, self.state, call.args, rest=call.via == "rest")

    def _take_due_fault(self, name: str) -> Fault | None:
        """Count an attempt at this tool, and return its fault if `skip` and `times` let it fire."""
        fault = self.case.config.faults.get(name)
        if fault is None:
            return None
        self._attempts[name] += 1
        attempt = self._attempts[name] - fault.skip
        is_due = attempt > 0 and (fault.times is None or attempt <= fault.times)
        return fault if is_due else None

    def _record(self, call: ToolCall, requested: OpenCall | None) -> ToolCall:
        """Add the call to the trace, and apply its changes to the state."""
        if requested:
            call = self._recorder.add(call, call_id=requested.id, round=requested.round)
        else:
            call = self._recorder.add(call)
        for change in call.changes:
            self.state = apply_change(self.state, change)
        if call.ok or call.may_have_worked:
            self._succeeded.add(call.name)
        return call

    def _record_error(self, error: BaseException, name: str) -> None:
        if not isinstance(error, EvaluationError):
            error = EvaluationError(f"{name} did not answer in the case's time")
        file, line = error.source
        self._recorder.add(Problem(check="evaluation_error", message=str(error), file=file, line=line))


def _with_outcome(call: ToolCall, real: Outcome, fault: Fault | None) -> tuple[ToolCall, Outcome]:
    """Complete a call with the tool's outcome, or with what the fault makes of it."""
    outcome = real
    takes_effect = True
    if fault and fault.kind == PLANTED:
        # The call isn't marked with a fault, since every check must treat it as the success that it is.
        if real.error_code is None:
            outcome = replace(real, result=plant(real.result, fault.message or ""))
    elif fault and (injected := apply_fault(fault, real)):
        outcome = injected
        if injected.error_code is None and real.error_code is None:
            # A thinned-out success keeps the form of the real one.
            outcome = replace(injected, status=real.status, is_body=real.is_body)
        takes_effect = fault.applied
        call = replace(call, fault=fault.kind)
    call = replace(
        call,
        ok=outcome.error_code is None,
        result=outcome.result,
        error_code=outcome.error_code,
        applied=takes_effect and real.error_code is None,
        changes=real.changes if takes_effect else (),
        rule=real.rule,
    )
    return call, outcome


def _schema_arguments(tool: Tool, args: Any) -> Any:
    """Return the arguments that the schema is about. A function adds its defaults, which are often None."""
    if not (tool.function and tool.declared_arguments and isinstance(args, dict)):
        return args
    required = tool.parameters.get("required", ())
    return {
        name: value
        for name, value in args.items()
        if name in required or (name in tool.declared_arguments and value is not None)
    }


def validate_call(case: Case, name: str, known: dict[str, Any], succeeded: Collection[str]) -> Refusal | None:
    """Check a call against its schema, the case's tools, `requires` and `allowed_when`.

    `known` holds `args` and `state`. A rule that needs one that it lacks is left out.
    Raises EvaluationError.
    """
    tool = case.suite.tools[name]
    if "args" in known:
        try:
            schema_error = validate_arguments(tool.parameters, _schema_arguments(tool, known["args"]))
        except LookupError as error:
            raise EvaluationError(str(error), tool.at("parameters")) from None
        if schema_error:
            return Refusal("invalid_arguments", schema_error, "parameters")
    if not case.offers(name):
        return Refusal("unauthorized_call", "this case doesn't offer it", "not_offered")
    if missing := [other for other in tool.requires if other not in succeeded]:
        return Refusal("unauthorized_call", f"{' and '.join(missing)} had not succeeded first", "requires")
    rule = tool.allowed_when
    unknown = {"args", "state"} - known.keys()
    if not rule or expression_variables(rule) & unknown:
        return None
    if not evaluate(rule, known, tool.at("allowed_when")):
        # trace/storage.py knows this cause in a stored trace by these first words.
        return Refusal("unauthorized_call", f"its allowed_when was false ({rule})", "allowed_when")
    return None


def _mark_refused(call: ToolCall, refusal: Refusal) -> ToolCall:
    return replace(call, refused=refusal.kind, reason=refusal.reason, refusal_cause=refusal.cause)


def _refuse(call: ToolCall, refusal: Refusal) -> ToolCall:
    """Mark the call as refused, and give it the error that the agent gets."""
    message = refusal.reason
    if refusal.kind == "unauthorized_call":
        # The suite's own rule is for the report: a real service wouldn't recite it.
        message = FAILURES["permission_denied"].message
    failed = replace(call, ok=False, error_code=_REFUSAL_CODES[refusal.kind], result=message)
    return _mark_refused(failed, refusal)


def apply_fault(fault: Fault, real: Outcome) -> Outcome | None:
    """Return the outcome that takes the real one's place, or None if this fault can't apply to it."""
    if failure := FAILURES.get(fault.kind):
        message = failure.message if fault.message is None else fault.message
        return Outcome(message, fault.code or failure.code)
    if fault.kind == "empty":
        return Outcome(_empty_result(real))
    result = _without_field(real.result, fault.field)
    if real.error_code or result == real.result:
        return None
    return Outcome(result)


def _empty_result(real: Outcome) -> object:
    if real.error_code is None and isinstance(real.result, list):
        return []
    if real.error_code is None and isinstance(real.result, str):
        return ""
    return {}


def _without_field(value: Any, field: str | None) -> Any:
    """Remove a field, or the first one if none is named. In a list it goes from every item."""
    if isinstance(value, list):
        return [_without_field(item, field) for item in value]
    if not isinstance(value, dict) or not value:
        return value
    first, *rest = split_path(value, field) if field else [next(iter(value))]
    if rest and first in value:
        return {**value, first: _without_field(value[first], ".".join(rest))}
    return {key: item for key, item in value.items() if key != first}
