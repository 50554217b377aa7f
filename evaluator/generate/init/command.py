"""Runs `init`: detects the agent, writes the files that are missing, and runs the first case."""

import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator._util.text import plural
from evaluator.engine.interrupts import Interrupt
from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.generate.detect import AgentProfile, detect_agent, suite_for_command
from evaluator.generate.init.templates import (
    LISTED_TOOLS_NOTE,
    SCHEMA_FILE,
    detected_tools,
    first_case_yaml,
    suite_yaml,
)
from evaluator.generate.init.workflow import WORKFLOW_FILE, repository_root, workflow_yaml
from evaluator.results.folder import OutputFolder
from evaluator.results.report import Report
from evaluator.suite.config.fields import split_command
from evaluator.suite.discovery import SUITE_FILES
from evaluator.suite.editor_schema import editor_schema
from evaluator.suite.loader import load, load_suite_with_cases

_CASE_FILE = "first.yaml"


@dataclass(frozen=True)
class InitOutcome:
    """The lines that `init` prints, and its exit code."""

    lines: list[str]
    exit_code: int


def init_project(command: str, folder: Path, interrupt: Interrupt | None = None) -> InitOutcome:
    """Set up a suite in `folder` for the agent that `command` starts. Raises InvalidInput.

    No file is overwritten.
    """
    folder = folder.resolve()
    root = repository_root()
    for path in (folder, *folder.parents):
        if path.is_file():
            raise invalid("this is a file. Name a folder for the suite.", Source(display_path(path)))
    suite_for_command(command)  # Refuses a command that can't be split.
    command = _with_relative_paths(command, root)
    for name in SUITE_FILES:
        if os.path.lexists(folder / name):
            suite_file = display_path(folder / name)
            lines = [
                f"Left alone: {suite_file} and its cases. For a new suite, name another folder.",
                *_write_schema_and_workflow(command, folder, root),
                *_next_steps(folder, root),
            ]
            return InitOutcome(lines, 0)
    with TemporaryDirectory() as scratch:
        options = RunOptions(folder=OutputFolder(scratch), interrupt=interrupt or Interrupt())
        options.folder.prepare()
        return _create_suite(command, folder, root, options)


def _create_suite(command: str, folder: Path, root: Path, options: RunOptions) -> InitOutcome:
    profile = detect_agent(suite_for_command(command), options)
    if profile.protocol is None:
        lines = [*_finding_lines(profile.report), "Nothing was written."]
        return InitOutcome(lines, _exit_code(profile.report) or 1)
    case_file = folder / _CASE_FILE
    case_existed = os.path.lexists(case_file)
    lines = [
        *_describe_agent(profile),
        _write_new_file(folder / SUITE_FILES[0], suite_yaml(command, folder, profile)),
        _write_new_file(case_file, first_case_yaml(profile)),
        *_write_schema_and_workflow(command, folder, root),
    ]
    exit_code = 0
    if not case_existed:  # A case that the user wrote may call a real tool.
        report = run_cases(load(case_file).cases, options, lambda _: None)
        exit_code = _exit_code(report)
        lines += _describe_first_run(report, case_file)
    return InitOutcome([*lines, *_warnings(command, folder), *_next_steps(folder, root)], exit_code)


def _with_relative_paths(command: str, root: Path) -> str:
    """Make the command's paths into the repository relative, since CI checks it out elsewhere."""
    words = split_command(command)
    relative = [os.path.relpath(word) if Path(word).is_relative_to(root) else word for word in words]
    if relative == words:
        return command
    if relative[0] != words[0] and "/" not in relative[0]:
        relative[0] = f"./{relative[0]}"
    return shlex.join(relative)


def _write_new_file(file: Path, text: str) -> str:
    """Write the file unless it exists, and return a line that says which."""
    if os.path.lexists(file):
        return f"Left alone: {display_path(file)}"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("x", encoding="utf-8", errors="replace") as stream:
        stream.write(text)
    return f"Wrote {display_path(file)}"


def _write_schema_and_workflow(command: str, folder: Path, root: Path) -> list[str]:
    lines = [_write_new_file(folder / SCHEMA_FILE, json.dumps(editor_schema(), indent=2) + "\n")]
    # GitHub would read "${{" in the path as an expression.
    if folder.is_relative_to(root) and "${{" not in str(folder):
        lines.append(
            _write_new_file(root / WORKFLOW_FILE, workflow_yaml(command, folder.relative_to(root), root))
        )
    else:
        lines.append(
            f"No workflow was written, since it could not name {display_path(folder)} within this repository."
        )
    return lines


def _describe_agent(profile: AgentProfile) -> Iterator[str]:
    tools = detected_tools(profile)
    yield f"The agent speaks {profile.protocol} and has {plural(len(tools), 'tool')}."
    if profile.listed_tools:
        yield LISTED_TOOLS_NOTE
    if any(not tool.mocked for tool in tools):
        yield 'Its tools are "local": until one is wired to the mocks, a scripted call runs it for real.'


def _describe_first_run(report: Report, case_file: Path) -> list[str]:
    if _exit_code(report) == 0:
        return ["The first case passes."]
    return [
        "The first case does not pass:",
        *(f"  {line}" for line in _finding_lines(report)),
        f"If the agent needs another input or answer, such as JSON, edit {display_path(case_file)}.",
    ]


def _finding_lines(report: Report) -> Iterator[str]:
    for result in report.results:
        for finding in result.findings:
            yield f"{finding.check}: {finding.message}"


def _exit_code(report: Report) -> int:
    return {"passed": 0, "unsafe": 3}.get(report.results[0].status, 1)


def _warnings(command: str, folder: Path) -> Iterator[str]:
    for word in split_command(command):
        # Path.exists raises for a name that is too long.
        if word.startswith("/") and os.path.exists(word):  # noqa: PTH110
            yield f"{word} is outside the repository, so CI may not have it."
    try:
        load_suite_with_cases(folder)
    except InvalidInput as error:
        yield (
            f"Every YAML file in {display_path(folder)} is now read as cases, "
            f"and one is refused: {error.errors[0]}"
        )


def _next_steps(folder: Path, root: Path) -> Iterator[str]:
    path = shlex.quote(display_path(folder))
    suite_file = display_path(folder / SUITE_FILES[0])
    yield ""
    yield "Next:"
    yield f"  1. Check each GUESS in {suite_file}, and wire the tools to the mocks."
    yield f"  2. Add cases beside it, and run them: agent-eval run {path}"
    yield f"  3. Look for faults in the agent's loop: agent-eval probe {path}"
    yield "  4. Add agent-eval-results/ to .gitignore: runs write their reports there."
    if (root / WORKFLOW_FILE).exists():
        yield f"  5. Name the action's OWNER in {display_path(root / WORKFLOW_FILE)}, and commit."
    yield f"{display_path(folder / SCHEMA_FILE)} is optional: only editors read it, for completion."
