"""Splits a run's cases into shards, and merges the shards' reports."""

import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import MergedShards, RunFacts, decide
from evaluator.results.goals import join_goals
from evaluator.results.model import Result
from evaluator.results.report import Report, Shard, SuiteWarning
from evaluator.results.stats import select_trial
from evaluator.results.storage import load_report
from evaluator.suite.lock import case_hash, digest, suite_hash
from evaluator.suite.model import Case

MAX_SHARDS = 1000
_GUARDS_WEAKEST_FIRST = ("none", "proxy", "kernel")


@dataclass(frozen=True, eq=False)
class _Input:
    """A folder that was given to `merge`, with its report."""

    folder: OutputFolder
    report: Report

    @property
    def shard(self) -> Shard:
        assert self.report.shard
        return self.report.shard


def take_shard(cases: Sequence[Case], text: str, settings: Any) -> tuple[list[Case], Shard]:
    """Return the cases of the shard that `text` names as I/N, and its description.

    `settings` are the options that must be the same in every shard. Raises InvalidInput.
    """
    index, count = _parse_shard(text)
    # Dealt out by name, so that neither the files' order nor their size decides the split.
    by_name = sorted(range(len(cases)), key=lambda place: (cases[place].suite.name, cases[place].id))
    places = tuple(sorted(by_name[index - 1 :: count]))
    hashes = [(suite_hash(cases[place].suite), case_hash(cases[place])) for place in by_name]
    shard = Shard(
        index=index,
        count=count,
        run=digest([settings, hashes]),
        total=len(cases),
        places=places,
        commit=_find_commit(cases[0].suite.folder) if cases else "",
    )
    return [cases[place] for place in places], shard


def find_shard_folders(paths: Sequence[Path], out: Path) -> list[Path]:
    """Return the folders to merge. Raises InvalidInput if `out` is one of them.

    A folder without a report of its own stands for those below it, as downloaded artifacts lie.
    """
    found: list[Path] = []
    for path in paths:
        folder = path.parent if path.name == "report.json" else path
        found += _folders_below(folder, out) or [folder]
    if any(folder.resolve() == out.resolve() for folder in found):
        raise invalid(
            f'--out: "{display_path(out)}" holds one of the shards, which would be lost. Name another.'
        )
    return found


def merge_shards(folders: Sequence[Path], out: OutputFolder) -> Report:
    """Return the report that one run would have given, and copy the traces to `out`.

    What is wrong with the shards makes the run invalid, unless one of them is unsafe.
    """
    errors: list[Diagnostic] = []
    inputs = _read_inputs(folders, errors)
    kept = _choose_shards(inputs, errors)
    errors += _missing_shards(kept)
    reports = [shard.report for shard in kept]
    min_pass_rates: dict[str, float] = {}
    strict: set[str] = set()
    warnings = _commit_warnings(kept)
    notes: list[str] = []
    for report in reports:
        min_pass_rates |= report.min_pass_rates
        strict.update(report.strict)
        warnings += report.warnings
        notes += report.notes
    guards = [report.guard for report in reports if report.results]
    facts = RunFacts(
        results=_merge_results(inputs, kept, out),
        min_pass_rates=min_pass_rates,
        strict=strict,
        errors=sorted(set(errors)),
        warnings=list(dict.fromkeys(warnings)),
        ran_agents=True,
        selection="some" if any(given.shard.filtered for given in kept) else "all",
        merged=MergedShards(reported=len(kept), expected=kept[0].shard.count if kept else 0),
        variant=reports[0].variant if reports else None,
        guard=min(guards, key=_GUARDS_WEAKEST_FIRST.index, default="none"),
        seconds=max((report.seconds for report in reports), default=0.0),
        notes=list(dict.fromkeys(notes)),
        goals=join_goals(report.goals for report in reports),
    )
    return decide(facts)


def _parse_shard(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text):
        index, count = map(int, found.groups())
        if 1 <= index <= count <= MAX_SHARDS:
            return index, count
    raise invalid(
        f'--shard: "{text[:40]}" is not I/N, with I from 1 to N and N up to {MAX_SHARDS}. '
        "Write 1/4 for the first of four."
    )


def _find_commit(folder: Path) -> str:
    """Return the commit that is checked out. The action's container has no git, and gets GITHUB_SHA."""
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "rev-parse", "--verify", "HEAD"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True, timeout=10)
        return done.stdout.strip()
    return os.environ.get("GITHUB_SHA", "")


def _commit_warnings(kept: list[_Input]) -> list[SuiteWarning]:
    """Warn of shards from different commits. Their cases are the same, but the agent's code may not be."""
    by_commit = defaultdict(list)
    for given in kept:
        if given.shard.commit:
            by_commit[given.shard.commit].append(str(given.shard))
    if len(by_commit) < 2:
        return []
    groups = "; ".join(f"{', '.join(shards)} on {commit[:12]}" for commit, shards in by_commit.items())
    message = (
        f"the shards ran on different commits ({groups}), so they may have tested different agents. "
        "Run them all on one commit."
    )
    return [SuiteWarning(message=message)]


def _folders_below(folder: Path, out: Path) -> list[Path]:
    if (folder / "report.json").exists():
        return []
    reports = sorted(folder.glob("**/report.json"))
    return [file.parent for file in reports if file.parent.resolve() != out.resolve()]


def _read_inputs(folders: Sequence[Path], errors: list[Diagnostic]) -> list[_Input]:
    inputs = []
    for path in folders:
        try:
            inputs.append(_Input(OutputFolder(path), load_report(path / "report.json")))
        except InvalidInput as error:
            errors += error.errors
    return inputs


def _choose_shards(inputs: list[_Input], errors: list[Diagnostic]) -> list[_Input]:
    """Return one input for each shard, and add an error for every other.

    The run that most folders are from is the one meant.
    """
    runs = Counter((given.shard.run, given.shard.count) for given in inputs if given.report.shard)
    run = runs.most_common(1)[0][0] if runs else None
    kept: dict[int, _Input] = {}
    for given in inputs:
        if reason := _reason_to_leave_out(given, run, kept):
            errors.append(Diagnostic(Source(str(given.folder)), reason))
        else:
            kept[given.shard.index] = given
    return list(kept.values())


def _reason_to_leave_out(given: _Input, run: tuple[str, int] | None, kept: dict[int, _Input]) -> str | None:
    report = given.report
    shard = report.shard
    if shard is None and report.errors:
        return f"this shard's run was invalid: {report.errors[0].message}"
    if shard is None:
        return "this is the report of a whole run, not of a shard. Run with --shard I/N, or leave it out."
    if (shard.run, shard.count) != run:
        return (
            f"shard {shard} is from another run: its cases, options or number of shards differ from the "
            "others'. Leave it out, or run it again as they ran."
        )
    if len(shard.places) != len(report.results):
        return f"the report of shard {shard} is damaged. Run that shard again."
    if shard.index in kept:
        return f"shard {shard} is repeated (first in {kept[shard.index].folder}). Name each once."
    return None


def _missing_shards(kept: list[_Input]) -> Iterator[Diagnostic]:
    if not kept:
        return
    run = kept[0].shard
    absent = sorted(set(range(1, run.count + 1)) - {given.shard.index for given in kept})
    for index in absent:
        hint = "Run it, and merge its folder too. In CI, check that its job ended and uploaded its results."
        yield Diagnostic(UNKNOWN_SOURCE, f"shard {index}/{run.count} is missing. {hint}")
    places = set().union(*(given.shard.places for given in kept))
    if not absent and len(places) != run.total:
        yield Diagnostic(
            UNKNOWN_SOURCE, f"the shards don't hold the run's {run.total} cases. Run them again."
        )


def _merge_results(inputs: list[_Input], kept: list[_Input], out: OutputFolder) -> list[Result]:
    """Return the kept shards' results in the whole run's order, with every unsafe one of the others."""
    placed = []
    for given in kept:
        for place, result in zip(given.shard.places, given.report.results, strict=True):
            placed.append((place, _copy_traces(result, given.folder, out)))
    placed.sort(key=lambda item: item[0])
    results = {(result.suite, result.id): result for _, result in placed}
    # Leaving a folder out must never leave its safety findings out.
    left_out = [given for given in inputs if given not in kept]
    for given in left_out:
        for result in given.report.results:
            if result.status == "unsafe":
                results[result.suite, result.id] = _copy_traces(result, given.folder, out)
    return list(results.values())


def _copy_traces(result: Result, source: OutputFolder, out: OutputFolder) -> Result:
    """Copy a result's traces, and return it with their new paths. One that is gone gets None."""

    def copy(number: int) -> str | None:
        trace = source.read_trace(select_trial(result, number))
        return out.write_trace(trace, number) if trace else None

    if not result.trial:
        return replace(result, trace=copy(1))
    trials = tuple(replace(trial, trace=copy(trial.trial)) for trial in result.trials)
    return replace(result, trials=trials, trace=trials[result.trial - 1].trace)
