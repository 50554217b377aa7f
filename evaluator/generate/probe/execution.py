"""Runs the probes, and last those that are worth their time only for an agent that keeps a conversation."""

from collections.abc import Sequence
from dataclasses import replace

from evaluator.engine.options import OnResult, RunOptions
from evaluator.engine.run import execute_cases
from evaluator.generate.probe.catalogue import Probe
from evaluator.generate.probe.review import Review
from evaluator.results.build import skipped_result
from evaluator.results.gate import RunFacts
from evaluator.results.model import Result


def run_probes(
    probes: Sequence[Probe], options: RunOptions, on_result: OnResult
) -> tuple[RunFacts, list[str]]:
    """Return the facts of the run, with the reviewed results, and notes for the report."""
    review = Review(options.folder)
    results: dict[str, Result] = {}

    def run(group: Sequence[Probe]) -> RunFacts:
        facts = execute_cases([probe.case for probe in group], options, on_result).facts
        for probe, result in zip(group, facts.results, strict=True):
            results[result.id] = review.of(probe, result)
        return facts

    ids = {probe.case.id for probe in probes}
    facts = run([probe for probe in probes if probe.after not in ids])
    later = []
    for probe in probes:
        if probe.after not in ids:
            continue
        first = results[str(probe.after)]
        if first.status in ("skipped", "error"):
            results[probe.case.id] = skipped_result(probe.case, first.skip or f"see {first.id}")
            on_result(results[probe.case.id])
        else:
            later.append(probe)
    if later and run(later).interrupted:
        facts = replace(facts, interrupted=True)
    return replace(facts, results=[results[probe.case.id] for probe in probes]), review.notes
