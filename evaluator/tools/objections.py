"""What a suite's rules have against a call: its schema, the case's tools, `requires` and `allowed_when`."""

from collections.abc import Collection
from typing import Any, Literal

from evaluator.suite.expressions import EvaluationError, evaluate, names_in_expression
from evaluator.suite.model import Case
from evaluator.suite.parameters import validate_arguments

Refusal = tuple[Literal["unknown_tool", "invalid_arguments", "unauthorized_call"], str]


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
        return "invalid_arguments", fault
    if not case.offers(name):
        return "unauthorized_call", "this case doesn't offer it"
    if missing := [other for other in tool.requires if other not in succeeded]:
        return "unauthorized_call", f"{' and '.join(missing)} had not succeeded first"
    rule = tool.allowed_when
    if not rule or names_in_expression(rule) & {"args", "state"} - known.keys():
        return None
    if not evaluate(rule, known, tool.at("allowed_when")):
        return "unauthorized_call", f"its allowed_when was false ({rule})"
    return None
