"""One regression case for each group of like findings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evaluator.explore.readable_yaml import Commented, to_yaml
from evaluator.explore.scripts import steps_of
from evaluator.explore.sweep.variants import FaultCase
from evaluator.files import slugify
from evaluator.results.folder import OutputFolder, case_digest
from evaluator.results.model import Result
from evaluator.suite.source import Source, display_path, invalid


def require_folder(folder: Path) -> None:
    """Before the sweep, so that its time isn't lost. Raises InvalidInput."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise invalid(
            "--save: this is a file. Name a folder, such as the suite's.", Source(display_path(nearest))
        )


def save(
    found: Sequence[tuple[FaultCase, Result]], out: OutputFolder, folder: Path, by_suite: bool
) -> Iterator[str]:
    """Says what came of each file."""
    for variant, result in found:
        name = f"sweep-{slugify(result.id)}-{case_digest(result.suite, result.id)[:6]}"
        file = folder / (re.sub(r"[^\w-]+", "-", result.suite) if by_suite else "") / f"{name}.yaml"
        document = Commented(id=name, case=variant.title, **_body(variant, result, out))
        checks = ", ".join(dict.fromkeys(finding.check for finding in result.findings))
        document.note("id", f"Made by agent-eval sweep, which found: {checks}.")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("x", encoding="utf-8") as stream:
                stream.write(to_yaml(document))
            yield f"Saved {display_path(file)}."
        except FileExistsError as error:
            yield f"Not saved: {display_path(error.filename)} is there already, and was left as it is."
        except OSError as error:
            yield f"Not saved: {display_path(file)} can't be written ({error.strerror}). Name another folder."


def _body(variant: FaultCase, result: Result, out: OutputFolder) -> dict[str, Any]:
    """What a real model said becomes the script, so that the case repeats it offline."""
    trace = out.read_trace(result)
    if not variant.live or trace is None:
        return variant.body
    at_fault = {finding.event for finding in result.findings if finding.event}
    turns = [
        turn | {"script": steps_of(trace, number, at_fault)}
        for number, turn in enumerate(variant.body["turns"], 1)
    ]
    return variant.body | {"model": "scripted", "turns": turns}
