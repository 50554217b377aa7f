"""Cases to a Report."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from evaluator.evaluate.plan import Plan
from evaluator.evaluate.pool import Pool
from evaluator.guard.detection import why_no_kernel_guard
from evaluator.results.gate import build_report
from evaluator.results.model import Report, Result
from evaluator.results.status import skipped_result
from evaluator.suite.model import Case
from evaluator.suite.source import InvalidInput, Slip, Source, shown


def require_agents(cases: Sequence[Case]) -> None:
    message = 'the suite has no agent. Add one, such as "agent: {command: python agent.py}", or pass --agent.'
    folders = {case.suite.folder for case in cases if case.suite.agent is None}
    if folders:
        raise InvalidInput(Slip(Source(shown(folder / "suite.yaml"), 1), message) for folder in folders)


def _with_guard(plan: Plan, cases: Sequence[Case]) -> tuple[Plan, list[str]]:
    why = why_no_kernel_guard()
    if why is None:
        return replace(plan, guard="kernel"), []
    networks = [suite.keys.network for suite in {case.suite for case in cases}]
    message = f'this machine has no kernel guard: {why}. Run in the container, or remove "require_guard".'
    if slips := [Slip(each.at("require_guard"), message) for each in networks if each.require_guard]:
        raise InvalidInput(slips)
    return replace(plan, guard="proxy"), [
        f"No kernel guard, so a client that ignores proxies isn't seen: {why}."
    ]


def evaluate(cases: Sequence[Case], plan: Plan, on_result: Callable[[Result], None]) -> Report:
    """Raises InvalidInput before anything has run."""
    started = time.monotonic()
    results = {case: skipped_result(case, case.keys.skip) for case in cases if case.keys.skip}
    to_run = [case for case in cases if case not in results]
    require_agents(to_run)
    plan, notes = _with_guard(plan, to_run)
    for result in results.values():
        on_result(result)
    for number, result in Pool(to_run, plan).results():
        results[to_run[number]] = result
        on_result(result)
    rates = {case.suite.name: case.suite.keys.gate.min_pass_rate for case in cases}
    return build_report(
        [results[case] for case in cases],
        min_pass_rates=rates if plan.min_pass_rate is None else dict.fromkeys(rates, plan.min_pass_rate),
        variant=plan.variant,
        guard=plan.guard,
        notes=notes,
        seconds=round(time.monotonic() - started, 3),
    )
