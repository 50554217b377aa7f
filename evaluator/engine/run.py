"""Cases to a Report."""

import socket
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from evaluator.engine.interrupts import interrupts
from evaluator.engine.locks import case_hashes
from evaluator.engine.options import RunOptions
from evaluator.engine.pool import Pool
from evaluator.engine.recordings import recording_notes, unused_notes
from evaluator.errors import Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.guard.guard import why_no_kernel_guard
from evaluator.provider.api_keys import hide_keys
from evaluator.provider.live.upstreams import require_some_upstream
from evaluator.provider.modes import NOT_RECORDED, mode_of
from evaluator.results.build import skipped_result
from evaluator.results.diagnosis import diagnosed
from evaluator.results.gate import build_report
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.runner.mock_services import preload_imports
from evaluator.suite.lock import suite_hash
from evaluator.suite.model import Case
from evaluator.trace import GuardLevel

# Whether this machine and command line can run these cases, found out before any has started.


def require_agents(cases: Sequence[Case]) -> None:
    message = 'the suite has no agent. Add one, such as "agent: {command: python agent.py}", or pass --agent.'
    folders = {case.suite.folder for case in cases if case.suite.agent is None and not case.config.trace}
    if folders:
        raise InvalidInput(
            Diagnostic(Source(display_path(folder / "suite.yaml"), 1), message) for folder in folders
        )


def ready_upstreams(live: Sequence[Case]) -> None:
    """Before the workers fork, so that none starts with a key in its environment, or pays for httpx."""
    for suite in {case.suite for case in live}:
        require_some_upstream(suite)
    if live:
        import evaluator.provider.live.source  # noqa: F401

        hide_keys()


def require_port(cases: Sequence[Case], port: int | None) -> None:
    if port is not None:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            raise invalid(f"--port: can't listen on {port} ({error.strerror}). Choose another.") from None
    elif agents := [
        case.suite.agent for case in cases if case.suite.agent and case.suite.agent.already_running
    ]:
        message = 'a service without "start" must know where to find us. Pass --port, or add "start".'
        raise invalid(message, agents[0].at("http"))


def find_guard(cases: Sequence[Case]) -> tuple[GuardLevel, list[str]]:
    """The guard for agents that we start, and the report's notes on it."""
    why, notes = why_no_kernel_guard(), []
    for suite in {case.suite: None for case in cases}:
        lack = why and f"this machine has no kernel guard: {why}. Run in the container"
        if suite.agent and suite.agent.already_running:
            lack = 'a service that is already running can\'t be guarded. Give it "start"'
        if lack and suite.config.network.require_guard:
            raise invalid(f'{lack}, or remove "require_guard".', suite.config.network.at("require_guard"))
    if why:
        notes.append(f"No kernel guard, so a client that ignores proxies isn't seen: {why}.")
    return "proxy" if why else "kernel", notes


# Cases to a Report.


def run_cases(cases: Sequence[Case], options: RunOptions, on_result: Callable[[Result], None]) -> Report:
    """Raises InvalidInput before anything has run."""
    started = time.monotonic()
    skips = {
        case: case.config.skip or (None if mode_of(case, options.model) else NOT_RECORDED) for case in cases
    }
    results = {case: skipped_result(case, why) for case, why in skips.items() if why}
    recorded = [case for case in cases if case not in results and case.config.trace]
    to_run = [case for case in cases if case not in results and not case.config.trace]
    hashes = case_hashes(cases)
    require_agents(to_run)
    require_port(to_run, options.port)
    ready_upstreams([case for case in to_run if mode_of(case, options.model) == "live"])
    guard, notes = find_guard(to_run) if to_run or not recorded else ("none", [])
    options = replace(options, guard=guard)
    preload_imports(to_run)
    with interrupts() as interrupt:
        if recorded:
            from evaluator.engine.logs import check_cases

            results.update(check_cases(recorded, options, interrupt))
        for result in results.values():
            on_result(result)
        for number, result in Pool(to_run, options).results(interrupt):
            results[to_run[number]] = result
            on_result(result)
    if options.model == "record":
        notes += recording_notes([results[case] for case in to_run])
    notes += unused_notes([case for case, why in skips.items() if why == NOT_RECORDED], options.folder.path)
    rates = {case.suite.name: case.suite.config.gate.min_pass_rate for case in cases}
    report = build_report(
        [replace(results[case], case_hash=hashes[case], suite_hash=suite_hash(case.suite)) for case in cases],
        min_pass_rates=rates
        if options.min_pass_rate is None
        else dict.fromkeys(rates, options.min_pass_rate),
        variant=options.variant,
        guard="none" if any(c.suite.agent and c.suite.agent.already_running for c in to_run) else guard,
        notes=notes,
        shard=options.shard,
        seconds=round(time.monotonic() - started, 3),
    )
    return report if options.shard else diagnosed(report)
