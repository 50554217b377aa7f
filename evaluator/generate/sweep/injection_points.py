"""Finds where a fault can be injected into a passing run, and which faults fit there."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from evaluator.checks.calls import is_applied_write
from evaluator.generate.from_trace import background_requests
from evaluator.generate.sweep.faults import PROVIDER_FAULTS, TIMEOUT_APPLIED, TOOL_FAULTS
from evaluator.suite.config.case import Fault
from evaluator.suite.model import Case
from evaluator.tools.backend import apply_fault
from evaluator.tools.rules import Outcome
from evaluator.trace import ModelAnswer, ModelRequest, ToolCall, Trace


@dataclass(frozen=True)
class InjectionPoint:
    """A tool call or model request of a passing run.

    `index` counts the calls of the same tool, or the model requests, that came before it.
    """

    case: Case
    trace: Trace
    event: ToolCall | ModelRequest
    index: int

    @property
    def call(self) -> ToolCall | None:
        """The event if it is a tool call, and None for a model request."""
        return self.event if isinstance(self.event, ToolCall) else None

    @property
    def subject(self) -> str:
        """The tool's name, or "model"."""
        return self.call.name if self.call else "model"

    def id_with(self, fault: str) -> str:
        """Return the id of the case that has this fault here."""
        return f"{self.case.id}/{self.subject}.{self.index + 1}/{fault}"

    def tools_with_fired_faults(self) -> set[str]:
        """Return the tools whose faults, from the case itself, had fired before this point."""
        return {call.name for call in self.trace.of(ToolCall) if call.fault and call.n < self.event.n}

    def skip_reason(self) -> str | None:
        """Return why this point is not swept, or None if it is."""
        if self._is_polling():
            return "it is the third or a later round of the same calls"
        if self.call is None:
            return None
        if self.call.via == "local":
            return "the agent runs it itself, so no fault can be injected. Mock the tool to sweep it"
        if self.call.name in self.tools_with_fired_faults():
            return "the case's own fault had fired on an earlier call, and a tool takes one fault per case"
        return None

    def faults(self, *, hang: bool) -> list[str]:
        """Return the faults that fit here. A hang is slow, so it is only tried on request."""
        faults = list(PROVIDER_FAULTS)
        if self.call:
            faults = [fault for fault in TOOL_FAULTS if self._fits(self.call, fault)]
        if not hang:
            faults.remove("hang")
        return faults

    def _fits(self, call: ToolCall, fault: str) -> bool:
        if fault == TIMEOUT_APPLIED:
            return is_applied_write(self.case, call)
        if fault == "missing_field":
            without_field = apply_fault(Fault.model_construct(kind=fault), Outcome(call.result))
            return call.ok and not call.fault and without_field is not None
        return True

    def _is_polling(self) -> bool:
        """True from the third equal round of calls on, so that a loop isn't swept once for each round."""
        if self.call and is_applied_write(self.case, self.call):
            return False  # A write is always swept.
        rounds = []
        background = background_requests(self.trace)
        for answer in self.trace.of(ModelAnswer, self.event.turn):
            if answer.request <= self.event.n and answer.request not in background:
                rounds.append([(call.name, call.arguments) for call in answer.calls])
        return len(rounds) >= 3 and bool(rounds[-1]) and rounds[-1] == rounds[-2] == rounds[-3]


def injection_points(case: Case, trace: Trace) -> Iterator[InjectionPoint]:
    """Yield the model requests and then the tool calls of the trace's turns.

    Left out are rejected and background requests, which take no step of a script, and refused calls.
    """
    requests = [request for request in trace.of(ModelRequest) if not request.background]
    for index, request in enumerate(requests):
        if request.turn and not request.rejected:
            yield InjectionPoint(case, trace, request, index)
    earlier_calls: Counter[str] = Counter()
    for call in trace.of(ToolCall):
        if call.refused:
            continue
        if call.turn:
            yield InjectionPoint(case, trace, call, earlier_calls[call.name])
        earlier_calls[call.name] += 1
