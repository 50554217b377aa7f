"""Finds signs that an agent's tool calls never come to the mock backend."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluator.results.model import Result

_UNWIRED_WARNING = (
    "Warning: no tool call reached the mock backend, so must_not_call and the checks on tools may have "
    "had nothing to see. Read the note below before you trust this pass."
)


@dataclass(frozen=True)
class WiringDiagnosis:
    """Signs that an agent's tool calls don't go to the mock backend.

    `warnings` follow the reasons of a verdict that is a pass, and are left out of any other verdict.
    `notes` come before the report's other notes, whatever the verdict.
    """

    warnings: tuple[str, ...]
    notes: tuple[str, ...]


def diagnose_wiring(results: Sequence[Result]) -> WiringDiagnosis:
    """Find the suites and tools whose calls never reached the mock backend.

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
        warnings.append(_UNWIRED_WARNING)
        notes.append(
            f"The model requested mocked tools in {names}, but no tool call reached the backend. Unless it "
            "held every request back on purpose, the agent probably isn't wired to it, and may be running "
            "its real tools. Send its calls to AGENT_EVAL_TOOLS_URL, or over MCP to AGENT_EVAL_MCP_URL, or "
            'mark the tools that it runs itself with "local: true".'
        )
    return WiringDiagnosis(tuple(warnings), tuple(notes))


def _unseen_tools(results: Sequence[Result], suites: set[str]) -> list[str]:
    """List the tools of these suites that have an `unseen_call` note, and reached the backend in no case."""
    wired: set[tuple[str, str]] = set()
    unseen: set[tuple[str, str]] = set()
    for result in results:
        wired.update((result.suite, tool) for tool in result.reached)
        unseen.update((result.suite, note.tool) for note in result.not_checked if note.tool is not None)
    return sorted({tool for suite, tool in unseen - wired if suite in suites})
