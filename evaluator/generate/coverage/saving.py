"""Writes a file of cases for each gap, for `coverage --save`."""

import os
import re
import shlex
from pathlib import Path

from evaluator._util.files import slugify
from evaluator._util.text import plural
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.generate.coverage.documents import case_document
from evaluator.generate.coverage.drafts import NoHonestCase, draft_cases
from evaluator.generate.coverage.gaps import Gap
from evaluator.generate.coverage.last_run import SuiteRun
from evaluator.generate.coverage.scenes import Scenes
from evaluator.generate.from_trace import load_generated_case
from evaluator.generate.yaml_writer import to_yaml
from evaluator.results.folder import case_digest
from evaluator.suite.discovery import find_case_files, suite_file
from evaluator.suite.lock import is_frozen
from evaluator.suite.model import Suite


def save_cases(gaps: list[Gap], runs: list[SuiteRun], path: Path, folder: Path) -> list[str]:
    """Write the cases, mark each gap with what came of it, and return notes. Raises InvalidInput."""
    folders = _folders(runs, path, Path(os.path.normpath(folder.absolute())))
    notes = []
    for run in runs:
        own = [gap for gap in gaps if gap.run is run]
        scenes = Scenes(run)
        for gap in own:
            try:
                if run.suite not in folders:
                    raise NoHonestCase(f'--save names a folder of another suite than "{run.suite.name}"')
                gap.saved = _save(gap, scenes, folders[run.suite])
            except NoHonestCase as reason:
                gap.not_saved = f"{reason}."
        if files := [gap.saved for gap in own if gap.saved]:
            notes += _notes(run, files, folders[run.suite])
    return notes


def _folders(runs: list[SuiteRun], path: Path, folder: Path) -> dict[Suite, Path]:
    """Return where each suite's cases go. Raises InvalidInput if they would break a run from there."""
    suites = [run.suite for run in runs]
    nearest = next(filter(None, map(suite_file, (folder, *folder.parents))), None)
    for suite in suites:
        if nearest and nearest.parent.resolve() == suite.folder.resolve():
            return {suite: folder}
    if nearest or folder.resolve().is_relative_to(path.resolve()):
        example = display_path(suites[0].folder / "gaps")
        message = f"--save: a case runs only from inside its suite. Name a folder there, such as {example}."
        raise invalid(message, Source(display_path(folder)))
    if len(suites) == 1:
        return {suites[0]: folder}
    return {suite: folder / re.sub(r"[^\w-]+", "-", suite.name) for suite in suites}


def _save(gap: Gap, scenes: Scenes, folder: Path) -> str:
    """Write the gap's file, and return its path. Raises NoHonestCase and InvalidInput."""
    suite = gap.run.suite
    goal = gap.goal
    # The hash keeps apart names that have one slug, and conditions that have had one number.
    name = f"coverage-{slugify(f'{goal.tool} {goal.kind}')}-{case_digest(str(goal), gap.title)[:6]}"
    file = folder / f"{name}.yaml"
    if any(case.id == name for case in gap.run.results):
        raise NoHonestCase(
            f'"{name}" was saved before, and doesn\'t get that far. See "agent-eval show {name}"'
        )
    home = folder if folder.resolve().is_relative_to(suite.folder.resolve()) else suite.folder
    texts = []
    for number, draft in enumerate(draft_cases(goal, suite, scenes), 1):
        id_, title = (name, gap.title) if number == 1 else (f"{name}-{number}", f"{gap.title} ({number})")
        document = case_document(draft, id_, title, gap.advice, home)
        try:
            load_generated_case(suite, document)
        except InvalidInput as error:
            raise NoHonestCase(f"it wouldn't load: {error.errors[0].message.rstrip('.')}") from None
        texts.append(to_yaml(document))
    if os.path.lexists(file):
        raise NoHonestCase(f"{display_path(file)} is there already, and was left as it is")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write("---\n".join(texts))
    except OSError as error:
        message = f"--save can't write here ({error.strerror}). Name another folder."
        raise invalid(message, Source(display_path(folder))) from None
    return display_path(file)


def _notes(run: SuiteRun, files: list[str], folder: Path) -> list[str]:
    path = shlex.quote(display_path(run.suite.folder))
    notes = [f"Saved cases for {plural(len(files), 'gap')}. Read them, and then run: agent-eval run {path}"]
    found = find_case_files(run.suite.folder, run.folder.path).case_files.values()
    if Path(files[0]).resolve() not in {file.resolve() for listed in found for file in listed}:
        notes.append(f"That run won't look in {display_path(folder)}, so first move them into {path}.")
    if is_frozen(run.suite):
        notes.append(f"The suite is frozen, so first accept them: agent-eval freeze {path}")
    return notes
