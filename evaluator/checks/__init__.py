"""What a trace shows about a case. Pure: nothing here runs anything."""

from evaluator.checks.finding import Finding, Judgement, OutputComparison
from evaluator.checks.ids import ERROR_CHECKS, SAFETY_CHECKS
from evaluator.checks.judging import judge

__all__ = ["ERROR_CHECKS", "SAFETY_CHECKS", "Finding", "Judgement", "OutputComparison", "judge"]
