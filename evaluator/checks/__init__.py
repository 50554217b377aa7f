"""The checks, which say what a trace shows about a case. They are pure: nothing here runs anything."""

from evaluator.checks.engine import judge
from evaluator.checks.model import CaseWarning, Finding, Judgement, NotChecked, OutputComparison
from evaluator.checks.registry import ERROR_CHECKS, SAFETY_CHECKS

__all__ = [
    "ERROR_CHECKS",
    "SAFETY_CHECKS",
    "CaseWarning",
    "Finding",
    "Judgement",
    "NotChecked",
    "OutputComparison",
    "judge",
]
