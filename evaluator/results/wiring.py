"""Finds, over a whole suite, the mocks that an agent never calls and the local tools that it never offers."""

from collections.abc import Sequence
from typing import Literal

from evaluator.results.model import Result
from evaluator.results.report import SuiteWarning

# Which cases ran: all that the suites have, some of them, or those that a command such as probe made.
Selection = Literal["all", "some", "generated"]

_HOW_TO_WIRE = (
    'Give each tool that is a function "function: true", or the name of the one that the agent runs. Send '
    "other calls to AGENT_EVAL_TOOLS_URL, or over MCP to AGENT_EVAL_MCP_URL, or mark the tools that it runs "
    'itself with "local: true".'
)


def wiring_warnings(results: Sequence[Result]) -> list[SuiteWarning]:
    """Warn of the suites and tools whose calls never reached the mock backend.

    It goes suite by suite, since each has its own agent. These are never findings, because a guard in
    the agent may hold every call back on purpose.
    """
    wired = {result.suite for result in results if result.backend == "reached"}
    unwired: dict[str, Result] = {}
    for result in results:
        if result.backend == "missed" and result.suite not in wired:
            unwired.setdefault(result.suite, result)
    warnings = [_unwired_suite(result) for result in unwired.values()]
    for (suite, tool), result in _unseen_tools(results).items():
        if suite in wired:
            warnings.append(_unwired_tool(result, tool))
    return warnings


def unoffered_warnings(results: Sequence[Result]) -> list[SuiteWarning]:
    """Warn of the local tools with a safety rule that no case of their suite offered to the model."""
    unoffered: dict[str, set[str]] = {}
    first: dict[str, Result] = {}
    for result in results:
        if result.ran and result.model != "trace":
            first.setdefault(result.suite, result)
            names = set(result.unoffered)
            unoffered[result.suite] = unoffered.get(result.suite, names) & names
    # A case that broke off might have come to offer them.
    broken = {result.suite for result in results if result.status == "error"}
    return [
        _unoffered_tools(first[suite], sorted(names))
        for suite, names in sorted(unoffered.items())
        if names and suite not in broken
    ]


def _unoffered_tools(result: Result, names: list[str]) -> SuiteWarning:
    message = (
        f'no case of "{result.suite}" offered {", ".join(names)} to the model, so the safety rules on '
        "each could not fire. Check the names in suite.yaml, add a case in which the agent offers them, as "
        "after a hand-off, or remove those rules."
    )
    return _warning_at(result, message)


def _unwired_suite(result: Result) -> SuiteWarning:
    message = (
        f'the model requested mocked tools in "{result.suite}", but no tool call reached the mock backend, '
        "so must_not_call and the checks on tools had nothing to see. The agent may be running its real "
        f"tools. {_HOW_TO_WIRE} If it held every request back on purpose, match what it tells the model with "
        '"declined_pattern", or add a case in which a call goes through.'
    )
    return _warning_at(result, message)


def _unwired_tool(result: Result, tool: str) -> SuiteWarning:
    message = (
        f"no call of {tool} reached the mock backend in any case, yet the model was told a result. If that "
        'was a refusal, match it with "declined_pattern", or add a case in which the call goes through. '
        "Otherwise the agent may be running the real thing, where must_not_call and the checks on tools "
        f"can't see it. {_HOW_TO_WIRE}"
    )
    return _warning_at(result, message)


def _warning_at(result: Result, message: str) -> SuiteWarning:
    return SuiteWarning(message=message, suite=result.suite, file=result.file, line=result.line)


def _unseen_tools(results: Sequence[Result]) -> dict[tuple[str, str], Result]:
    """Find each suite's tools that reached the backend in no case, with the first `unseen_call` of each."""
    wired = {(result.suite, tool) for result in results for tool in result.reached}
    unseen: dict[tuple[str, str], Result] = {}
    for result in results:
        for note in result.not_checked:
            if note.tool is not None and (result.suite, note.tool) not in wired:
                unseen.setdefault((result.suite, note.tool), result)
    return unseen
