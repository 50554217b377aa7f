"""Checks suites, and the machine that is to run them, without running a case."""

import os
import socket
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from evaluator._util.text import plural
from evaluator.engine.locks import require_locks
from evaluator.engine.recordings import require_readable_recordings, unused_recordings
from evaluator.engine.unmatched_fields import unmatched_in_cases
from evaluator.errors import Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.functions.targets import find_targets
from evaluator.results.gate import is_strict_about
from evaluator.results.report import SuiteWarning
from evaluator.suite.lint import review_reminders
from evaluator.suite.loader import LoadedSuites, load
from evaluator.suite.model import Case, Suite


@dataclass(frozen=True)
class ToolComparison:
    """How a suite's tools differ from a real server's, with a sentence that sums it up."""

    differences: list[str]
    summary: str


@dataclass(frozen=True)
class Validation:
    """The lines to show about suites that load. They haven't `passed` if a strict one has a warning."""

    lines: list[str]
    passed: bool


def validate_suites(loaded: LoadedSuites, path: Path, out: Path, *, strict: bool | None) -> Validation:
    """Check loaded suites as a run does before it starts. Raises InvalidInput for what would stop it."""
    from evaluator.engine.logs import find_conversations  # The importers are slow to import.

    require_locks(loaded, path, out)
    require_agents([case for case in loaded.cases if not case.suite.config.variants])
    require_functions(loaded.cases)
    find_conversations(loaded.cases)
    require_readable_recordings(loaded.cases)
    strict_suites = {suite.name for suite in loaded.suites if suite.config.gate.is_strict(strict)}
    unmatched = unmatched_in_cases(loaded.cases, (), out).warnings
    warnings = [*suite_warnings(loaded.warnings, loaded.suites), *unmatched]
    failing = sum(is_strict_about(warning, strict_suites) for warning in warnings)
    size = f"{plural(len(loaded.cases), 'case')} in {plural(len(loaded.suites), 'suite')}"
    summary = (
        f"Failed: {plural(failing, 'warning')} under strict, for {size}." if failing else f"Valid: {size}."
    )
    lines = [
        *unused_recordings(loaded.suites, loaded.cases, out),
        *(f"Warning: {warning}" for warning in unmatched),
        *warning_lines(loaded),
        summary,
    ]
    return Validation(lines, passed=not failing)


def warning_lines(loaded: LoadedSuites) -> Iterator[str]:
    """Yield the suites' warnings, and then the cases that still wait for a review."""
    for warning in loaded.warnings:
        yield f"Warning: {warning}"
    yield from review_reminders(loaded.cases)


def suite_warnings(warnings: Iterable[Diagnostic], suites: Sequence[Suite]) -> tuple[SuiteWarning, ...]:
    """Give each warning to the innermost suite whose folder holds its file."""
    names = {suite.folder: suite.name for suite in suites}
    assigned = []
    for warning in warnings:
        file = Path(os.path.abspath(warning.source.file))  # noqa: PTH100 (resolve would follow links)
        suite = next((names[folder] for folder in (file, *file.parents) if folder in names), "")
        assigned.append(
            SuiteWarning(
                message=warning.message, suite=suite, file=warning.source.file, line=warning.source.line
            )
        )
    return tuple(assigned)


def allows_network(loaded: LoadedSuites) -> bool:
    """Tell whether any suite lets its agent reach a real host."""
    return any(suite.config.network.allow for suite in loaded.suites)


def compare_tools(path: Path, server: str, out: Path) -> ToolComparison:
    """Compare one suite's tools with those that a real MCP server lists. Raises InvalidInput."""
    from evaluator.tools.mcp.client import list_tools  # `mcp` is slow to import.
    from evaluator.tools.mcp.drift import find_drift

    suites = load(path, out=out, need_cases=False).suites
    if len(suites) > 1:
        example = display_path(suites[0].folder)
        message = f'there are {len(suites)} suites here. Name one, such as "{example}".'
        raise invalid(message, Source(display_path(path)))
    real_tools = list_tools(server)
    if found := list(find_drift(suites[0].tools, real_tools)):
        return ToolComparison(found, f"{plural(len(found), 'difference')}. --print shows the server's tools.")
    return ToolComparison([], f"The suite and the server agree on {plural(len(real_tools), 'tool')}.")


def require_agents(cases: Sequence[Case]) -> None:
    """Raises InvalidInput for each suite that has a case to run and no agent."""
    message = 'the suite has no agent. Add one, such as "agent: {command: python agent.py}", or pass --agent.'
    folders = {case.suite.folder for case in cases if case.suite.agent is None and not case.config.trace}
    if folders:
        raise InvalidInput(
            Diagnostic(Source(display_path(folder / "suite.yaml"), 1), message) for folder in folders
        )


def require_functions(cases: Sequence[Case]) -> None:
    """Raise InvalidInput for each `function` that can't be found or swapped, in the suites that run."""
    errors = []
    for suite in dict.fromkeys(case.suite for case in cases if not case.config.trace):
        try:
            find_targets(suite)
        except InvalidInput as error:
            errors += error.errors
    if errors:
        raise InvalidInput(errors)


def require_port(cases: Sequence[Case], port: int | None) -> None:
    """Raise InvalidInput if the port is taken, or if a service that is already running needs one."""
    if port is not None:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            raise invalid(f"--port: can't listen on {port} ({error.strerror}). Choose another.") from None
        return
    for case in cases:
        if case.suite.agent and case.suite.agent.already_running:
            message = 'a service without "start" must know where to find us. Pass --port, or add "start".'
            raise invalid(message, case.suite.agent.at("http"))


def require_servable_hosts(cases: Sequence[Case]) -> None:
    """Raise InvalidInput if a suite serves hosts to an agent that we don't start."""
    for suite in dict.fromkeys(case.suite for case in cases):
        if suite.config.network.serve and suite.agent and suite.agent.already_running:
            message = 'a service that is already running would reach the real hosts. Give it "start".'
            raise invalid(message, suite.config.network.at("serve"))


def require_guards(cases: Sequence[Case], no_kernel_guard: str | None) -> None:
    """Raise InvalidInput if a suite requires a guard that it can't have.

    `no_kernel_guard` is the reason why this machine has none, or None if it has one.
    """
    for suite in dict.fromkeys(case.suite for case in cases):
        network = suite.config.network
        if not network.require_guard:
            continue
        if suite.agent and suite.agent.already_running:
            problem = 'a service that is already running can\'t be guarded. Give it "start"'
        elif no_kernel_guard:
            problem = f"this machine has no kernel guard: {no_kernel_guard}. Run in the container"
        else:
            continue
        raise invalid(f'{problem}, or remove "require_guard".', network.at("require_guard"))
