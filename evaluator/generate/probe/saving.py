"""Writes the probes as ordinary cases, for `probe --save`."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evaluator.errors import Source, display_path, invalid
from evaluator.generate.hooks import run_in
from evaluator.generate.yaml_writer import to_yaml
from evaluator.results.model import Result
from evaluator.suite.config.case import HOOK_KEYS
from evaluator.suite.config.fields import parse_command
from evaluator.suite.discovery import suite_file
from evaluator.suite.expressions import template_variables
from evaluator.suite.lock import is_frozen
from evaluator.suite.model import Case, Suite

_KEYS_NOT_SAVED = ("agent", "variants", "frozen", "gate")


def save_probes(suite: Suite, cases: Sequence[Case], folder: Path, suite_fits: bool) -> None:
    """Write the probes as case files.

    Unless `suite_fits` and the folder is in that suite, the folder becomes a suite of its own. So does a
    folder in it, for each probe whose mocks aren't those of `suite`.
    Raises InvalidInput, having written nothing over any file.
    """
    folder = Path(os.path.normpath(folder.absolute()))
    files: dict[Path, dict[str, Any]] = {}
    for case in cases:
        if not case.config.skip:
            files |= _files_of(case, suite, folder)
    if not (suite_fits and _is_inside(folder, suite) and not is_frozen(suite)):
        files[suite_file(folder) or folder / "suite.yaml"] = _suite_document(suite, folder)
    if taken := [file for file in files if os.path.lexists(file)]:
        message = "--save overwrites nothing, and this file exists. Name a new folder."
        raise invalid(message, Source(display_path(taken[-1])))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, document in files.items():
            file.parent.mkdir(exist_ok=True)
            with file.open("x", encoding="utf-8") as stream:
                stream.write(to_yaml(document))
    except OSError as error:
        message = f"--save can't write here ({error.strerror}). Name another folder."
        raise invalid(message, Source(display_path(folder))) from None


def keep_saved_probes(suite: Suite, cases: Sequence[Case], results: Sequence[Result], folder: Path) -> str:
    """Remove the saved probes that turned out to prove nothing, and return a note for the report."""
    folder = Path(os.path.normpath(folder.absolute()))
    count = 0
    for case, result in zip(cases, results, strict=True):
        if result.status != "skipped":
            count += 1
        elif not case.config.skip:
            for file in _files_of(case, suite, folder):
                file.unlink(missing_ok=True)
            if case.suite is not suite:
                with suppress(OSError):
                    (folder / case.id).rmdir()
    run_command = shlex.join(["agent-eval", "run", display_path(folder)])
    return f"Saved {count} of the probes as cases. Run them: {run_command}"


def _files_of(case: Case, suite: Suite, folder: Path) -> dict[Path, dict[str, Any]]:
    """Return the documents that hold a probe, by their paths."""
    name = f"probe-{case.id}.yaml"
    if case.suite is suite:
        return {folder / name: case.document}
    own = folder / case.id
    return {own / name: case.document, own / "suite.yaml": _suite_document(case.suite, own)}


def _is_inside(folder: Path, suite: Suite) -> bool:
    """Tell whether case files in this folder would belong to the suite."""
    for parent in (folder, *folder.parents):
        if file := suite_file(parent):
            return file.parent == suite.folder
    return False


def _suite_document(suite: Suite, folder: Path) -> dict[str, Any]:
    """Return the suite as it was probed, with its paths written from the new folder."""

    def from_folder(path: Path) -> str:
        return os.path.relpath(path.resolve(), folder.resolve())

    assert suite.agent
    # Pydantic checks a command twice, the second time as the list that it has just made of it.
    agent = suite.agent.model_dump(mode="json", exclude_unset=True, warnings=False)
    if "workdir" not in template_variables(suite.agent.cwd):
        agent["cwd"] = from_folder(suite.folder / suite.agent.cwd)
    if suite.agent.already_running:
        del agent["cwd"]
    program, *flags = suite.agent.interpreter
    if "/" in program and not Path(program).is_absolute():
        # Not resolved: a virtual environment's Python is a link to one without its packages.
        agent["interpreter"] = [os.path.relpath(suite.folder.resolve() / program, folder.resolve()), *flags]
    document = {"agent": agent}
    document |= {key: value for key, value in suite.document.items() if key not in _KEYS_NOT_SAVED}
    if "state" in document:
        document["state"] = suite.state
    for key in HOOK_KEYS:
        if command := suite.defaults.get(key):
            document["defaults"] = {
                **document["defaults"],
                key: run_in(suite.folder, parse_command(command), folder),
            }
    expected = suite.defaults.get("expected") or {}
    if check := expected.get("check"):
        document["defaults"] = {
            **document["defaults"],
            "expected": {**expected, "check": from_folder(suite.folder / check)},
        }
    for name, tool in suite.tools.items():
        if tool.handler:
            moved = {**document["tools"][name], "handler": from_folder(suite.folder / tool.handler)}
            document["tools"] = {**document["tools"], name: moved}
    return document
