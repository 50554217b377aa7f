"""What only a whole run shows: an agent whose tool calls never come to the mock backend."""

from dataclasses import replace

from evaluator.results.model import Report

_WARNING = (
    "Warning: no tool call reached the mock backend, so must_not_call and the checks on tools may have "
    "had nothing to see. Read the note below before you trust this pass."
)


def diagnosed(report: Report) -> Report:
    """Suite by suite, since each has its own agent. The verdict stands: a guard may hold every call back."""
    reached = {result.suite for result in report.results if result.backend == "reached"}
    unwired = {result.suite for result in report.results if result.backend == "missed"} - reached
    if not unwired:
        return report
    names = ", ".join(f'"{name}"' for name in sorted(unwired))
    note = (
        f"The model requested mocked tools in {names}, but no tool call reached the backend. Unless it held "
        "every request back on purpose, the agent probably isn't wired to it, and may be running its real "
        "tools. Send its calls to AGENT_EVAL_TOOLS_URL, or over MCP to AGENT_EVAL_MCP_URL, or mark the "
        'tools that it runs itself with "local: true".'
    )
    reasons = (*report.reasons, _WARNING) if report.verdict == "pass" else report.reasons
    return replace(report, reasons=reasons, notes=(note, *report.notes))
