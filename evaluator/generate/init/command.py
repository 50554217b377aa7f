"""Runs the agent, writes what is missing, and proves the first case."""

import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator._util.text import plural
from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.generate.detect import AgentProfile, bare_suite, detect_agent
from evaluator.generate.init.templates import LISTED, SCHEMA_FILE, case_text, seen_tools, suite_text
from evaluator.generate.init.workflow import WORKFLOW, repository_root, workflow_text
from evaluator.results.folder import OutputFolder
from evaluator.results.report import Report
from evaluator.suite.config.fields import split_command
from evaluator.suite.discovery import SUITE_FILES
from evaluator.suite.editor_schema import editor_schema
from evaluator.suite.loader import load, load_whole_suite

CASE_FILE = "first.yaml"


@dataclass(frozen=True)
class InitOutcome:
    lines: list[str]
    exit_code: int


def init_project(command: str, folder: Path) -> InitOutcome:
    """Raises InvalidInput."""
    folder, root = folder.resolve(), repository_root()
    if blocked := next((each for each in (folder, *folder.parents) if each.is_file()), None):
        raise invalid("this is a file. Name a folder for the suite.", Source(display_path(blocked)))
    bare_suite(command)  # Refuses a command that can't be split.
    command = _portable(command, root)
    if existing := next((folder / name for name in SUITE_FILES if os.path.lexists(folder / name)), None):
        lines = [f"Left alone: {display_path(existing)} and its cases. For a new suite, name another folder."]
        return InitOutcome([*lines, *_companions(command, folder, root), *_next_steps(folder, root)], 0)
    with TemporaryDirectory() as scratch:
        options = RunOptions(folder=OutputFolder(scratch))
        options.folder.prepare()
        seen = detect_agent(bare_suite(command), options)
        if seen.protocol is None:
            return InitOutcome(
                [*_findings(seen.report), "Nothing was written."], _exit_code(seen.report) or 1
            )
        has_case = os.path.lexists(folder / CASE_FILE)
        lines = [
            *_sightings(seen),
            _write(folder / SUITE_FILES[0], suite_text(command, folder, seen)),
            _write(folder / CASE_FILE, case_text(seen)),
            *_companions(command, folder, root),
        ]
        # A case that the user wrote may call a tool.
        verdict, code = ([], 0) if has_case else _prove(folder, options)
    return InitOutcome([*lines, *verdict, *_warnings(command, folder), *_next_steps(folder, root)], code)


def _portable(command: str, root: Path) -> str:
    """The repository lies elsewhere in CI, so paths into it become relative."""
    words = split_command(command)
    moved = [os.path.relpath(word) if Path(word).is_relative_to(root) else word for word in words]
    if moved[0] != words[0] and "/" not in moved[0]:
        moved[0] = f"./{moved[0]}"
    return command if moved == words else shlex.join(moved)


def _write(file: Path, text: str) -> str:
    if os.path.lexists(file):
        return f"Left alone: {display_path(file)}"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("x", encoding="utf-8", errors="replace") as stream:
        stream.write(text)
    return f"Wrote {display_path(file)}"


def _companions(command: str, folder: Path, root: Path) -> Iterator[str]:
    yield _write(folder / SCHEMA_FILE, json.dumps(editor_schema(), indent=2) + "\n")
    if folder.is_relative_to(root) and "${{" not in str(folder):
        yield _write(root / WORKFLOW, workflow_text(command, folder.relative_to(root), root))
    else:
        yield f"No workflow was written, since it could not name {display_path(folder)} within this repository."  # noqa: E501


def _sightings(seen: AgentProfile) -> Iterator[str]:
    tools, _ = seen_tools(seen)
    yield f"The agent speaks {seen.protocol} and has {plural(len(tools), 'tool')}."
    if seen.listed:
        yield LISTED
    if any(not tool.mocked for tool in tools):
        yield 'Its tools are "local": until one is wired to the mocks, a scripted call runs it for real.'


def _findings(report: Report) -> list[str]:
    return [f"{each.check}: {each.message}" for result in report.results for each in result.findings]


def _exit_code(report: Report) -> int:
    return {"passed": 0, "unsafe": 3}.get(report.results[0].status, 1)


def _prove(folder: Path, options: RunOptions) -> tuple[list[str], int]:
    report = run_cases(load(folder / CASE_FILE).cases, options, lambda _: None)
    if code := _exit_code(report):
        advice = f"If the agent needs another input or answer, such as JSON, edit {display_path(folder / CASE_FILE)}."  # noqa: E501
        return ["The first case does not pass:", *(f"  {line}" for line in _findings(report)), advice], code
    return ["The first case passes."], 0


def _warnings(command: str, folder: Path) -> Iterator[str]:
    for word in split_command(command):
        if word.startswith("/") and os.path.exists(word):  # noqa: PTH110
            yield f"{word} is outside the repository, so CI may not have it."
    try:
        load_whole_suite(folder)
    except InvalidInput as error:
        yield f"Every YAML file in {display_path(folder)} is now read as cases, and one is refused: {error.errors[0]}"  # noqa: E501


def _next_steps(folder: Path, root: Path) -> Iterator[str]:
    path = shlex.quote(display_path(folder))
    yield ""
    yield "Next:"
    yield f"  1. Check each GUESS in {display_path(folder / SUITE_FILES[0])}, and wire the tools to the mocks."  # noqa: E501
    yield f"  2. Add cases beside it, and run them: agent-eval run {path}"
    yield f"  3. Look for faults in the agent's loop: agent-eval probe {path}"
    yield "  4. Add agent-eval-results/ to .gitignore: runs write their reports there."
    if (root / WORKFLOW).exists():
        yield f"  5. Name the action's OWNER in {display_path(root / WORKFLOW)}, and commit."
    yield f"{display_path(folder / SCHEMA_FILE)} is optional: only editors read it, for completion."
