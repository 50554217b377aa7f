"""Why an agent is not set up right: it can't start, or its tool calls never come to the mock backend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evaluator.checks.model import Finding
from evaluator.checks.tool_use import NEVER_REACHED
from evaluator.results.model import Result
from evaluator.results.report import Report

NEVER_STARTED = "expectations: the agent never started"
_HINTS = {
    "No module named": (
        'Install the module (in the GitHub Action, with "setup"), or name the Python that has it in the '
        'agent\'s "interpreter" or "command".'
    ),
    "can't open file": 'The agent runs in the suite\'s folder. Write the path from there, or set its "cwd".',
}
_WARNING = (
    "Warning: no tool call reached the mock backend, so must_not_call and the checks on tools may have "
    "had nothing to see. Read the note below before you trust this pass."
)


def with_hint(finding: Finding) -> Finding:
    if finding.check == "agent_error":
        for sign, hint in _HINTS.items():
            if sign in finding.message:
                return replace(finding, message=f"{finding.message.rstrip('.')}. {hint}")
    return finding


@dataclass(frozen=True)
class WiringDiagnosis:
    """Signs that an agent's tool calls don't go to the mock backend.

    `warnings` follow the reasons of a verdict that is a pass, and are left out of any other verdict.
    `notes` come before the report's other notes, whatever the verdict.
    """

    warnings: tuple[str, ...]
    notes: tuple[str, ...]


def diagnose_wiring(results: Sequence[Result]) -> WiringDiagnosis:
    """Finds the suites and tools whose calls never reached the mock backend.

    It goes suite by suite, since each has its own agent. It never changes a verdict, because a guard in
    the agent may hold every call back on purpose.
    """
    wired_suites = {result.suite for result in results if result.backend == "reached"}
    unwired_suites = {result.suite for result in results if result.backend == "missed"} - wired_suites
    warnings = []
    notes = []
    if unseen := _unseen_tools(results, wired_suites):
        warnings.append(
            f"Warning: no call of {', '.join(unseen)} reached the mock backend in any case, yet the model "
            "was told a result. The agent may be running the real thing, where must_not_call and the checks "
            "on tools can't see it. Read the unseen_call note before you trust this pass."
        )
    if unwired_suites:
        names = ", ".join(f'"{name}"' for name in sorted(unwired_suites))
        warnings.append(_WARNING)
        notes.append(
            f"The model requested mocked tools in {names}, but no tool call reached the backend. Unless it "
            "held every request back on purpose, the agent probably isn't wired to it, and may be running "
            "its real tools. Send its calls to AGENT_EVAL_TOOLS_URL, or over MCP to AGENT_EVAL_MCP_URL, or "
            'mark the tools that it runs itself with "local: true".'
        )
    return WiringDiagnosis(tuple(warnings), tuple(notes))


def _unseen_tools(results: Sequence[Result], suites: set[str]) -> list[str]:
    """Those with an `unseen_call` note, which no other case shows to be wired."""
    wired = {(result.suite, name) for result in results for name in result.reached}
    noted = {
        (result.suite, note.removeprefix("unseen_call: ").removesuffix(NEVER_REACHED))
        for result in results
        for note in result.not_checked
        if note.endswith(NEVER_REACHED)
    }
    return sorted({name for suite, name in noted - wired if suite in suites})


def diagnosed(report: Report) -> Report:
    """Adds the wiring diagnosis to a report."""
    wiring = diagnose_wiring(report.results)
    reasons = report.reasons
    if report.verdict == "pass":
        reasons += wiring.warnings
    return replace(report, reasons=reasons, notes=(*wiring.notes, *report.notes))
