"""What the agent is told when a case makes a tool fail."""

from typing import Any

from evaluator.suite.keys.case import Fault
from evaluator.suite.values import split_path
from evaluator.tools.outcome import Outcome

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
