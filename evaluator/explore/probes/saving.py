"""Probes as case files."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evaluator.explore.readable_yaml import to_yaml
from evaluator.suite.discovery import suite_file
from evaluator.suite.keys.fields import command
from evaluator.suite.lock import is_frozen
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import Diagnostic, InvalidInput, Source, display_path, invalid

_NOT_COPIED = ("agent", "variants", "frozen", "gate")


def save_probes(cases: Sequence[Case], folder: Path, suite_fits: bool) -> str:
    """Returns a note for the report. Raises InvalidInput, having written nothing over any file.

    Unless `suite_fits` and the folder is in that suite, the folder becomes a suite of its own.
    """
    suite, folder = cases[0].suite, Path(os.path.normpath(folder.absolute()))
    files = {folder / f"probe-{case.id}.yaml": case.document for case in cases if not case.config.skip}
    count = len(files)
    home = next(filter(None, map(suite_file, (folder, *folder.parents))), None)
    if not (suite_fits and home and home.parent == suite.folder and not is_frozen(suite)):
        files[suite_file(folder) or folder / "suite.yaml"] = _suite_document(suite, folder)
    if taken := [file for file in files if os.path.lexists(file)]:
        message = "--save overwrites nothing, and this file exists. Name a new folder."
        raise InvalidInput([Diagnostic(Source(display_path(taken[-1])), message)])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, document in files.items():
            with file.open("x", encoding="utf-8") as stream:
                stream.write(to_yaml(document))
    except OSError as error:
        message = f"--save can't write here ({error.strerror}). Name another folder."
        raise invalid(message, Source(display_path(folder))) from None
    return (
        f"Saved {count} of the probes as cases. Run them: agent-eval run {shlex.quote(display_path(folder))}"
    )


def _suite_document(suite: Suite, folder: Path) -> dict[str, Any]:
    """The suite as it was probed, with its paths written from the new folder."""

    def moved(path: Path) -> str:
        return os.path.relpath(path.resolve(), folder.resolve())

    assert suite.agent
    # Pydantic checks a command twice, the second time as the list that it has just made of it.
    agent = suite.agent.model_dump(mode="json", exclude_unset=True, warnings=False)
    agent["cwd"] = moved(suite.folder / suite.agent.cwd)
    if suite.agent.already_running:
        del agent["cwd"]
    document = {"agent": agent, **{k: v for k, v in suite.document.items() if k not in _NOT_COPIED}}
    if "state" in document:
        document["state"] = suite.state
    if setup := suite.defaults.get("setup"):
        # It runs in the folder of the file that holds it.
        in_suite = ["sh", "-c", 'cd "$0" && exec "$@"', moved(suite.folder), *command(setup)]
        document["defaults"] = {**document["defaults"], "setup": in_suite}
    for name, tool in suite.tools.items():
        if tool.handler:
            written = {**document["tools"][name], "handler": moved(suite.folder / tool.handler)}
            document["tools"] = {**document["tools"], name: written}
    return document
