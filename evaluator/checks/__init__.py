"""What a trace shows about a case. Pure: nothing here runs anything."""

from evaluator.checks.engine import judge
from evaluator.checks.model import ERROR_CHECKS, SAFETY_CHECKS, Finding, Judgement, OutputComparison

__all__ = ["ERROR_CHECKS", "SAFETY_CHECKS", "Finding", "Judgement", "OutputComparison", "judge"]
