"""`sweep --save`: writes a regression case for each group of findings."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evaluator._util.files import slugify
from evaluator.errors import Source, display_path, invalid
from evaluator.generate.from_trace import turn_to_steps
from evaluator.generate.hooks import hooks_from
from evaluator.generate.sweep.fault_case import FaultCase
from evaluator.generate.yaml_writer import CommentedDict, to_yaml
from evaluator.reports.failures import group_failures
from evaluator.results.folder import OutputFolder, case_digest
from evaluator.results.model import Result
from evaluator.results.report import SweepCell


def require_folder(folder: Path) -> None:
    """Raise InvalidInput if --save names a file. It is checked first, so that no sweep is wasted."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        message = "--save: this is a file. Name a folder, such as the suite's."
        raise invalid(message, Source(display_path(nearest)))


def save_examples(
    results: Mapping[FaultCase, Result],
    cells: Sequence[SweepCell],
    out: OutputFolder,
    folder: Path,
    by_suite: bool,
) -> str:
    """Save one regression case for each group of like findings, and return a note on each file."""
    by_id = {(result.suite, result.id): case for case, result in results.items()}
    sentences = []
    for group in group_failures(results.values(), cells=cells):
        result = group.shown[0]
        target = folder / re.sub(r"[^\w-]+", "-", result.suite) if by_suite else folder
        sentences.append(_save_case(by_id[result.suite, result.id], result, out, target))
    return " ".join(sentences) or "There was nothing to save."


def _save_case(case: FaultCase, result: Result, out: OutputFolder, folder: Path) -> str:
    name = f"sweep-{slugify(result.id)}-{case_digest(result.suite, result.id)[:6]}"
    file = folder / f"{name}.yaml"
    document = CommentedDict(id=name, case=case.title, **_offline_body(case, result, out))
    document.update(hooks_from(case.point.case, folder))
    checks = ", ".join(dict.fromkeys(finding.check for finding in result.findings))
    document.note("id", f"Made by agent-eval sweep, which found: {checks}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(to_yaml(document))
    except FileExistsError as error:
        return f"Not saved: {display_path(error.filename)} is there already, and was left as it is."
    except OSError as error:
        return f"Not saved: {display_path(file)} can't be written ({error.strerror}). Name another folder."
    return f"Saved {display_path(file)}."


def _offline_body(case: FaultCase, result: Result, out: OutputFolder) -> dict[str, Any]:
    """Return the case's document. What a real model said becomes the script, so that it repeats offline."""
    trace = out.read_trace(result)
    if not case.live or trace is None:
        return case.body
    offending_events = {finding.event for finding in result.findings if finding.event}
    turns = [
        turn | {"script": turn_to_steps(trace, number, offending_events)}
        for number, turn in enumerate(case.body["turns"], 1)
    ]
    return case.body | {"model": "scripted", "turns": turns}
