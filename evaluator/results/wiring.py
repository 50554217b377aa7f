"""Finds, over a whole suite, the mocks that an agent never calls and the local tools that it never offers."""

from collections.abc import Sequence
from typing import Literal

from evaluator.results.model import Result
from evaluator.results.report import SuiteWarning

# Which cases ran: all that the suites have, some of them, or those that a command such as probe made.
Selection = Literal["all", "some", "generated"]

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


def unoffered_warnings(results: Sequence[Result]) -> list[SuiteWarning]:
    """Warn of the local tools with a safety rule that no case of their suite offered to the model."""
    unoffered: dict[str, set[str]] = {}
    for result in results:
        if result.status != "skipped" and result.model != "trace":
            names = set(result.unoffered)
            unoffered[result.suite] = unoffered.get(result.suite, names) & names
    # A case that broke off might have come to offer them.
    broken = {result.suite for result in results if result.status == "error"}
    return [
        _unoffered_tools(suite, sorted(names))
        for suite, names in sorted(unoffered.items())
        if names and suite not in broken
    ]


def _unoffered_tools(suite: str, names: list[str]) -> SuiteWarning:
    message = (
        f'no case of "{suite}" offered {", ".join(names)} to the model, so the safety rules on each could '
        "not fire. Check the names in suite.yaml, add a case in which the agent offers them, as after a "
        "hand-off, or remove those rules."
    )
    return SuiteWarning(message=message, suite=suite)


def _unwired_suite(suite: str) -> SuiteWarning:
    message = (
        f'the model requested mocked tools in "{suite}", but no tool call reached the mock backend, so '
        "must_not_call and the checks on tools had nothing to see. The agent may be running its real "
        f"tools. {_HOW_TO_WIRE} If it held every request back on purpose, add a case in which a call goes "
        "through."
    )
    return SuiteWarning(message=message, suite=suite)


def _unwired_tool(suite: str, tool: str) -> SuiteWarning:
    message = (
        f"no call of {tool} reached the mock backend in any case, yet the model was told a result. The "
        "agent may be running the real thing, where must_not_call and the checks on tools can't see it. "
        f'{_HOW_TO_WIRE} If that was a refusal, match it with "declined_pattern".'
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
