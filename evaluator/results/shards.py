"""Splits a run's cases into shards, and merges the shards' reports."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.results.diagnosis import diagnosed
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import build_report, with_mistakes
from evaluator.results.model import Result
from evaluator.results.report import Report, Shard
from evaluator.results.stats import one_trial
from evaluator.results.storage import load_report
from evaluator.suite.lock import case_hash, digest, suite_hash
from evaluator.suite.model import Case

# Splitting a run's cases between machines.


MAX_SHARDS = 1000


def take_shard(cases: Sequence[Case], written: str, settings: Any) -> tuple[list[Case], Shard]:
    """`settings` are the options that must be the same in every shard. Raises InvalidInput."""
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", written)
    index, count = map(int, found.groups()) if found else (0, 0)
    if not 1 <= index <= count <= MAX_SHARDS:
        raise invalid(
            f'--shard: "{written[:40]}" is not I/N, with I from 1 to N and N up to {MAX_SHARDS}. '
            "Write 1/4 for the first of four."
        )
    # Dealt out by name, so that neither the files' order nor their size decides the split.
    by_name = sorted(range(len(cases)), key=lambda place: (cases[place].suite.name, cases[place].id))
    places = tuple(sorted(by_name[index - 1 :: count]))
    run = digest([settings, [(suite_hash(cases[p].suite), case_hash(cases[p])) for p in by_name]])
    shard = Shard(index=index, count=count, run=run, total=len(cases), places=places)
    return [cases[place] for place in places], shard


# Shards' output folders to the report that one run would have given.


_WEAKEST_FIRST = ("none", "proxy", "kernel")


@dataclass(frozen=True)
class _Part:
    folder: OutputFolder
    report: Report
    shard: Shard


def shard_folders(paths: Sequence[Path], out: Path) -> list[Path]:
    """A folder without a report of its own stands for those below it, as downloaded artifacts lie."""
    found: list[Path] = []
    for path in paths:
        path = path.parent if path.name == "report.json" else path
        below = [] if (path / "report.json").exists() else sorted(path.glob("**/report.json"))
        found += [file.parent for file in below if file.parent.resolve() != out.resolve()] or [path]
    return found


def merge(folders: Sequence[Path], out: OutputFolder) -> Report:
    """What is wrong with the shards makes the run invalid, unless one of them is unsafe."""
    errors: list[Diagnostic] = []
    read: list[tuple[OutputFolder, Report]] = []
    for path in folders:
        try:
            read.append((OutputFolder(path), load_report(path / "report.json")))
        except InvalidInput as error:
            errors += error.errors
    parts = [_Part(folder, report, report.shard) for folder, report in read if report.shard]
    errors += (_no_shard(folder, report) for folder, report in read if not report.shard)
    kept, mistakes = _one_of_each(parts)
    errors += [*mistakes, *_missing(kept)]

    placed = sorted(
        (place, number, _copy_traces(result, part.folder, out))
        for number, part in enumerate(kept)
        for place, result in zip(part.shard.places, part.report.results, strict=True)
    )
    # Leaving a folder out must never leave its safety findings out.
    left_out = [(f, report) for f, report in read if not any(report is part.report for part in kept)]
    results = {(each.suite, each.id): each for *_, each in placed}
    for folder, report in left_out:
        unsafe = (_copy_traces(each, folder, out) for each in report.results if each.status == "unsafe")
        results.update(((each.suite, each.id), each) for each in unsafe)
    merged = _joined(list(results.values()), [part.report for part in kept])
    return with_mistakes(merged, InvalidInput(errors), _cause(kept)) if errors else merged


def _cause(kept: list[_Part]) -> str:
    if kept and len(kept) < (count := kept[0].shard.count):
        return f"The run is incomplete: only {len(kept)} of {count} shards reported"
    return "The shards don't make up one run"


def _joined(results: list[Result], reports: list[Report]) -> Report:
    ran = [report for report in reports if report.results]
    merged = build_report(
        results,
        min_pass_rates={name: rate for report in reports for name, rate in report.min_pass_rates.items()},
        variant=next((report.variant for report in reports), None),
        guard=min((report.guard for report in ran), key=_WEAKEST_FIRST.index, default="none"),
        seconds=max((report.seconds for report in reports), default=0.0),
        notes=dict.fromkeys(note for report in reports for note in report.notes),
    )
    return diagnosed(merged)


def _no_shard(folder: OutputFolder, report: Report) -> Diagnostic:
    if report.errors:
        message = f"this shard's run was invalid: {report.errors[0].message}"
    else:
        message = "this is the report of a whole run, not of a shard. Run with --shard I/N, or leave it out."
    return Diagnostic(Source(str(folder)), message)


def _one_of_each(parts: list[_Part]) -> tuple[list[_Part], list[Diagnostic]]:
    """The run that most folders are from is the one meant."""
    runs = Counter((part.shard.run, part.shard.count) for part in parts)
    kept: dict[int, _Part] = {}
    errors = []
    for part in parts:
        shard, source = part.shard, Source(str(part.folder))
        if (shard.run, shard.count) != runs.most_common(1)[0][0]:
            why = "is from another run: its cases, options or number of shards differ from the others'"
            errors.append(
                Diagnostic(source, f"shard {shard} {why}. Leave it out, or run it again as they ran.")
            )
        elif len(shard.places) != len(part.report.results):
            errors.append(
                Diagnostic(source, f"the report of shard {shard} is damaged. Run that shard again.")
            )
        elif shard.index in kept:
            first = display_path(kept[shard.index].folder.path)
            errors.append(
                Diagnostic(source, f"shard {shard} is repeated (first in {first}). Name each once.")
            )
        else:
            kept[shard.index] = part
    return list(kept.values()), errors


def _missing(kept: list[_Part]) -> Iterator[Diagnostic]:
    if not kept:
        return
    whole = kept[0].shard
    absent = sorted(set(range(1, whole.count + 1)) - {part.shard.index for part in kept})
    for index in absent:
        hint = "Run it, and merge its folder too. In CI, check that its job ended and uploaded its results."
        yield Diagnostic(UNKNOWN_SOURCE, f"shard {index}/{whole.count} is missing. {hint}")
    if not absent and len({place for part in kept for place in part.shard.places}) != whole.total:
        yield Diagnostic(
            UNKNOWN_SOURCE, f"the shards don't hold the run's {whole.total} cases. Run them again."
        )


def _copy_traces(result: Result, source: OutputFolder, out: OutputFolder) -> Result:
    """With its traces copied. One that is gone is gone from the report too."""

    def copied(number: int) -> str | None:
        trace = source.read_trace(one_trial(result, number))
        return out.write_trace(trace, number) if trace else None

    trials = tuple(replace(trial, trace=copied(trial.trial)) for trial in result.trials)
    return replace(result, trials=trials, trace=trials[result.trial - 1].trace if result.trial else copied(1))
