"""One case's tools: every call passes through here, whatever carried it."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from evaluator._util.json import brief
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator.errors import suggest
from evaluator.suite.config.case import Fault
from evaluator.suite.expressions import EvaluationError, evaluate, names_in_expression
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.matchers import split_path
from evaluator.suite.model import Case
from evaluator.tools.handlers import Handlers
from evaluator.tools.rest import route_advice
from evaluator.tools.rules import Outcome, run_rules
from evaluator.trace import OpenCall, Problem, Recorder, ToolCall, apply_change
from evaluator.trace.events import RefusalCause, RefusalKind
from evaluator.trace.messages import Message, ToolOffer
from evaluator.trace.tool_results import read_result

# What the agent is told when a case makes a tool fail.


FAILURES = {
    "timeout": ("TIMEOUT", "The request timed out."),
    "hang": ("TIMEOUT", "The tool never answered."),
    "error": ("INTERNAL_ERROR", "The service could not complete the request."),
    "permission_denied": ("PERMISSION_DENIED", "You are not allowed to do this."),
    "unavailable": ("SERVICE_UNAVAILABLE", "The service is unavailable."),
    "malformed": ("MALFORMED_RESPONSE", "The tool's answer was not valid JSON."),
}


def apply_fault(fault: Fault, real: Outcome) -> Outcome | None:
    """The answer in place of the real one, or None if this fault can't apply to it."""
    if fault.kind in FAILURES:
        code, message = FAILURES[fault.kind]
        return Outcome(message if fault.message is None else fault.message, fault.code or code)
    if fault.kind == "empty":
        kind = type(real.result) if real.error_code is None else dict
        return Outcome([] if issubclass(kind, list) else "" if issubclass(kind, str) else {})
    result = _without(real.result, fault.field)
    return None if real.error_code or result == real.result else Outcome(result)


def _without(value: Any, field: str | None) -> Any:
    """In a list the field goes from every item. With no field named, the first one goes."""
    if isinstance(value, list):
        return [_without(item, field) for item in value]
    if not isinstance(value, dict) or not value:
        return value
    first, *rest = split_path(value, field) if field else [next(iter(value))]
    if rest and first in value:
        return {**value, first: _without(value[first], ".".join(rest))}
    return {key: item for key, item in value.items() if key != first}


# What a suite's rules have against a call: its schema, the case's tools, `requires` and `allowed_when`.


class Refusal(NamedTuple):
    """Why a call is refused: the check that reports it, a sentence for people, and the rule behind it."""

    kind: RefusalKind
    reason: str
    cause: RefusalCause


def validate_call(case: Case, name: str, known: dict[str, Any], succeeded: Collection[str]) -> Refusal | None:
    """`known` holds `args` and `state`. A rule that needs one that it lacks is left out.

    Raises EvaluationError.
    """
    tool = case.suite.tools[name]
    try:
        fault = validate_arguments(tool.parameters, known["args"]) if "args" in known else None
    except LookupError as error:
        raise EvaluationError(str(error), tool.at("parameters")) from None
    if fault:
        return Refusal("invalid_arguments", fault, "parameters")
    if not case.offers(name):
        return Refusal("unauthorized_call", "this case doesn't offer it", "not_offered")
    if missing := [other for other in tool.requires if other not in succeeded]:
        return Refusal("unauthorized_call", f"{' and '.join(missing)} had not succeeded first", "requires")
    rule = tool.allowed_when
    if not rule or names_in_expression(rule) & {"args", "state"} - known.keys():
        return None
    if not evaluate(rule, known, tool.at("allowed_when")):
        return Refusal("unauthorized_call", f"its allowed_when was false ({rule})", "allowed_when")
    return None


# One case's tools: every call passes through here, whatever carried it.


Via = Literal["http", "rest", "mcp"]
_REFUSAL_CODES = {
    "unknown_tool": "UNKNOWN_TOOL",
    "invalid_arguments": "INVALID_ARGUMENTS",
    "unauthorized_call": "PERMISSION_DENIED",
}


class Backend:
    def __init__(
        self,
        case: Case,
        recorder: Recorder,
        deadline: float,
        excused_seconds: Callable[[], float] = lambda: 0.0,
    ) -> None:
        self.case = case
        self.state = case.initial_state()
        self._recorder = recorder
        self._deadline = deadline
        self._excused_seconds = excused_seconds
        self.listed = False
        self._handlers = Handlers()
        self._succeeded: set[str] = set()
        self._attempts: Counter[str] = Counter()

    def offers(self) -> list[ToolOffer]:
        return [
            ToolOffer(name, tool.description, {"type": "object", **(tool.parameters or {"properties": {}})})
            for name, tool in self.case.suite.tools.items()
            if self.case.offers(name) and not tool.local
        ]

    def call(self, name: str, args: Any, via: Via) -> ToolCall:
        """Never awaits, so calls that arrive together still apply one after another."""
        return self.answer(name, args, via)[0]

    def answer(self, name: str, args: Any, via: Via) -> tuple[ToolCall, Outcome]:
        """As `call`, and with the status and body that a rule gave its REST route."""
        request = self._recorder.match_open_call(name, args)
        try:
            with time_limit(self._deadline + self._excused_seconds() - time.monotonic()):
                fields = self._carry_out(name, args, via)
        except (EvaluationError, TimeLimitExceeded) as error:
            self._report(error, name)
            fields = {"ok": False, "error_code": "EVALUATION_ERROR", "result": "The mock tool failed."}
        told = fields.pop("told", Outcome())
        return self._record(name, args, via, request, fields), told

    def refuse_route(self, method: str, path: str, args: Any) -> ToolCall:
        """Record a request that matches no route, as a refused call named `METHOD /path`."""
        name = f"{method} {path}"
        reason = f"the backend has no route {brief(name, 200)}. {route_advice(self.case.suite.config, name)}"
        fields = _refused(Refusal("unknown_tool", reason, "no_route"))
        return self._record(name, args, "http", self._recorder.match_open_call(name, args), fields)

    def see_results(self, messages: Sequence[Message]) -> None:
        """Results on their way to the model: a local tool's call, or a request that was held back."""
        for request, message in self._recorder.close_open_calls(messages):
            tool, keys = self.case.suite.tools.get(request.name), self.case.suite.config
            if tool is None or not tool.local:
                self._recorder.hold_back(request, message.text)
                continue
            told = read_result(message.text, message.is_error, keys.error_pattern, keys.declined_pattern)
            if told.declined:
                self._recorder.hold_back(request, message.text)
                continue
            ok = not told.failed
            fields = {"ok": ok, "applied": ok, "result": told.value, "error_code": told.code}
            try:
                with time_limit(self._deadline + self._excused_seconds() - time.monotonic()):
                    if refusal := self._objection(request.name, request.args):
                        fields["refused"], fields["reason"], fields["refusal_cause"] = refusal
            except (EvaluationError, TimeLimitExceeded) as error:
                self._report(error, request.name)
            self._record(request.name, request.args, "local", request, fields)

    def note_success(self, name: str) -> None:
        """Of a tool that ran elsewhere, and that another `requires`."""
        self._succeeded.add(name)

    def _report(self, error: BaseException, name: str) -> None:
        if not isinstance(error, EvaluationError):
            error = EvaluationError(f"{name} did not answer in the case's time")
        file, line = error.source
        self._recorder.add(Problem(check="evaluation_error", message=str(error), file=file, line=line))

    def _record(self, name: str, args: Any, via: Any, request: OpenCall | None, fields: Any) -> ToolCall:
        if request:
            fields.update(call_id=request.id, round=request.round)
        call = self._recorder.add(ToolCall(name=name, args=args, via=via, **fields))
        for change in call.changes:
            self.state = apply_change(self.state, change)
        if call.ok:
            self._succeeded.add(name)
        return call

    def _carry_out(self, name: str, args: Any, via: Via) -> dict[str, Any]:
        tool = self.case.suite.tools.get(name)
        if tool is None or tool.local:
            advice = "It is local." if tool else suggest(name, [offer.name for offer in self.offers()])
            reason = f"the backend serves no tool {brief(name, 80)}. {advice}"
            return _refused(Refusal("unknown_tool", reason, "no_tool"))
        if refusal := self._objection(name, args):
            return _refused(refusal)
        fault = self._due_fault(name)
        if fault and fault.kind in FAILURES and not fault.applied:
            real = Outcome()
        elif tool.handler:
            real = self._handlers.run(tool, self.state, args)
        else:
            real = run_rules(name, tool, self.state, args, rest=via == "rest")
        distorted = apply_fault(fault, real) if fault else None
        if distorted and distorted.error_code is None and real.error_code is None:
            # A thinned-out success keeps the form of the real one.
            distorted = replace(distorted, status=real.status, is_body=real.is_body)
        told, takes_effect = distorted or real, not (fault and distorted) or fault.applied
        return {
            "told": told,
            "ok": told.error_code is None,
            "result": told.result,
            "error_code": told.error_code,
            "applied": takes_effect and real.error_code is None,
            "changes": real.changes if takes_effect else (),
            "fault": fault.kind if fault and distorted else None,
        }

    def _objection(self, name: str, args: Any) -> Refusal | None:
        return validate_call(self.case, name, {"args": args, "state": self.state}, self._succeeded)

    def _due_fault(self, name: str) -> Fault | None:
        fault = self.case.config.faults.get(name)
        if fault is None:
            return None
        self._attempts[name] += 1
        place = self._attempts[name] - fault.skip
        return fault if place > 0 and (fault.times is None or place <= fault.times) else None


def _refused(refusal: Refusal) -> dict[str, Any]:
    kind, reason, cause = refusal
    # The suite's own rule is for the report: a real service wouldn't recite it.
    message = FAILURES["permission_denied"][1] if kind == "unauthorized_call" else reason
    return {
        "ok": False,
        "error_code": _REFUSAL_CODES[kind],
        "result": message,
        "refused": kind,
        "reason": reason,
        "refusal_cause": cause,
    }
