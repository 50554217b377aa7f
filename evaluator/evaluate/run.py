"""Cases to a Report."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from evaluator.evaluate.freezing import case_hashes
from evaluator.evaluate.interrupts import interrupts
from evaluator.evaluate.plan import RunOptions
from evaluator.evaluate.pool import Pool
from evaluator.evaluate.readiness import find_guard, ready_upstreams, require_agents, require_port
from evaluator.evaluate.recordings import recording_notes, unused_notes
from evaluator.provider.modes import NOT_RECORDED, mode_of
from evaluator.results.diagnosis import diagnosed
from evaluator.results.gate import build_report
from evaluator.results.model import Report, Result
from evaluator.results.status import skipped_result
from evaluator.runner.world import preload_imports
from evaluator.suite.fingerprints import suite_hash
from evaluator.suite.model import Case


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
            from evaluator.evaluate.checking import check_cases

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
