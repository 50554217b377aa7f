"""Where a fault can be put into a passing run, and which faults fit there."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluator.checks.calls import wrote
from evaluator.suite.config.case import Fault
from evaluator.suite.model import Case
from evaluator.tools.backend import apply_fault
from evaluator.tools.rules import Outcome
from evaluator.trace import ModelAnswer, ModelRequest, ToolCall, Trace

MODEL = "model"
APPLIED = "timeout_applied"
CLAIM = "claim"
PROVIDER_FAULTS: dict[str, dict[str, Any]] = {
    "429": {"error": 429},
    "500": {"error": 500, "times": "always"},
    "401": {"error": 401, "times": "always"},
    "disconnect": {"fault": "disconnect"},
    "hang": {"fault": "hang"},
}
_TOOL_FAULTS = (
    *("timeout", APPLIED, "error", "permission_denied", "unavailable"),
    *("empty", "missing_field", "malformed", "hang"),
)
FAULT_ORDER = (*_TOOL_FAULTS[:-1], *PROVIDER_FAULTS, CLAIM)


@dataclass(frozen=True)
class InjectionPoint:
    """An event of a passing trace. `earlier` counts the tool's calls, or the model's requests, before it."""

    case: Case
    trace: Trace
    event: ToolCall | ModelRequest
    earlier: int

    @property
    def call(self) -> ToolCall | None:
        return self.event if isinstance(self.event, ToolCall) else None

    @property
    def subject(self) -> str:
        return self.call.name if self.call else MODEL

    def id_with(self, fault: str) -> str:
        return f"{self.case.id}/{self.subject}.{self.earlier + 1}/{fault}"

    def calls_before(self) -> list[ToolCall]:
        return [call for call in self.trace.of(ToolCall) if call.n < self.event.n]

    def why_closed(self) -> str | None:
        if self._goes_round():
            return "it is the third or a later round of the same calls"
        if self.call is None:
            return None
        if self.call.via == "local":
            return "the agent runs it itself, so no fault can be injected. Mock the tool to sweep it"
        if any(call.fault for call in self.calls_before() if call.name == self.subject):
            return "the case's own fault had fired on an earlier call, and a tool takes one fault per case"
        return None

    def _goes_round(self) -> bool:
        """A loop that polls would otherwise be swept once for each lap. A write is always swept."""
        if self.call and wrote(self.case, self.call):
            return False
        turn = self.trace.of(ModelAnswer, self.event.turn)
        asked = [[(c.name, c.arguments) for c in a.calls] for a in turn if a.request <= self.event.n][-3:]
        return len(asked) == 3 and bool(asked[0]) and asked[0] == asked[1] == asked[2]

    def faults(self, hang: bool) -> list[str]:
        names = _TOOL_FAULTS if self.call else PROVIDER_FAULTS
        return [name for name in names if (hang or name != "hang") and self._fits(name)]

    def _fits(self, fault: str) -> bool:
        if self.call is None:
            return True
        if fault == APPLIED:
            return wrote(self.case, self.call)
        if fault == "missing_field":
            thinned = apply_fault(Fault.model_construct(kind=fault), Outcome(self.call.result))
            return self.call.ok and not self.call.fault and thinned is not None
        return True


def injection_points(case: Case, trace: Trace) -> Iterator[InjectionPoint]:
    """A refused call never comes to a fault, and a rejected request takes no step of a script."""
    for earlier, request in enumerate(trace.of(ModelRequest)):
        if request.turn and not request.rejected:
            yield InjectionPoint(case, trace, request, earlier)
    calls = [call for call in trace.of(ToolCall) if not call.refused]
    for place, call in enumerate(calls):
        if call.turn:
            yield InjectionPoint(case, trace, call, sum(each.name == call.name for each in calls[:place]))
