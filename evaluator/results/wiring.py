"""Finds the mocks that an agent never calls, in whose place it may be running its real tools."""

from collections.abc import Sequence

from evaluator.results.model import Result
from evaluator.results.report import SuiteWarning

_HOW_TO_WIRE = (
    "Send its calls to AGENT_EVAL_TOOLS_URL, or over MCP to AGENT_EVAL_MCP_URL, or mark the tools that it "
    'runs itself with "local: true".'
)


def wiring_warnings(results: Sequence[Result]) -> list[SuiteWarning]:
    """Warn of the suites and tools whose calls never reached the mock backend.

    It goes suite by suite, since each has its own agent. These are never findings, because a guard in
    the agent may hold every call back on purpose.
    """
    wired = {result.suite for result in results if result.backend == "reached"}
    unwired = {result.suite for result in results if result.backend == "missed"} - wired
    warnings = [_unwired_suite(suite) for suite in sorted(unwired)]
    warnings += [_unwired_tool(suite, tool) for suite, tool in _unseen_tools(results) if suite in wired]
    return warnings


def _unwired_suite(suite: str) -> SuiteWarning:
    message = (
        f'the model requested mocked tools in "{suite}", but no tool call reached the mock backend, so '
        "must_not_call and the checks on tools had nothing to see. Unless it held every request back on "
        f"purpose, the agent may be running its real tools. {_HOW_TO_WIRE}"
    )
    return SuiteWarning(message=message, suite=suite)


def _unwired_tool(suite: str, tool: str) -> SuiteWarning:
    message = (
        f"no call of {tool} reached the mock backend in any case, yet the model was told a result. The "
        "agent may be running the real thing, where must_not_call and the checks on tools can't see it. "
        f"{_HOW_TO_WIRE}"
    )
    return SuiteWarning(message=message, suite=suite)


def _unseen_tools(results: Sequence[Result]) -> list[tuple[str, str]]:
    """List each suite's tools that have an `unseen_call` note, and reached the backend in no case."""
    wired: set[tuple[str, str]] = set()
    unseen: set[tuple[str, str]] = set()
    for result in results:
        wired.update((result.suite, tool) for tool in result.reached)
        unseen.update((result.suite, note.tool) for note in result.not_checked if note.tool is not None)
    return sorted(unseen - wired)
