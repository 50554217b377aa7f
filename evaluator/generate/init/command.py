"""Runs `init`: detects the agent, writes the files that are missing, and runs their cases."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator._util.text import plural
from evaluator.engine.interrupts import Interrupt
from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.engine.trials import keep_warm
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.generate.detect import AgentProfile
from evaluator.generate.explore import explore_agent
from evaluator.generate.forms import AgentTarget, choose_form, describe_form, empty_suite
from evaluator.generate.init.detected_tools import DetectedTool, detected_tools
from evaluator.generate.init.starter_runs import explain_starters, run_starters
from evaluator.generate.init.templates import (
    LISTED_TOOLS_NOTE,
    SCHEMA_FILE,
    UNKNOWN_EFFECT_ADVICE,
    cases_yaml,
    first_case_yaml,
    suite_yaml,
)
from evaluator.generate.init.toolchains.flat_layout import mistaken_for_package
from evaluator.generate.init.workflow import WORKFLOW_FILE, repository_root, workflow_yaml
from evaluator.generate.model_hosts import describe_new_hosts
from evaluator.results.folder import OutputFolder
from evaluator.results.report import Report
from evaluator.suite.config.fields import split_command
from evaluator.suite.discovery import SUITE_FILES
from evaluator.suite.editor_schema import editor_schema
from evaluator.suite.loader import load, load_suite_with_cases
from evaluator.suite.model import Suite
from evaluator.trace import Problem, Reply
from evaluator.trace.crashes import own_frames

_CASE_FILE = "first.yaml"
_STARTER_FILE = "starter.yaml"


@dataclass(frozen=True)
class InitOutcome:
    """The lines that `init` prints, and its exit code."""

    lines: list[str]
    exit_code: int


def init_project(
    target: AgentTarget, folder: Path | None, interrupt: Interrupt | None = None, port: int | None = None
) -> InitOutcome:
    """Set up a suite in `folder`, or else in the usual one, for the target agent. Raises InvalidInput.

    No file is overwritten.
    """
    root = repository_root()
    folder = (folder or _usual_folder(root)).resolve()
    for path in (folder, *folder.parents):
        if path.is_file():
            raise invalid("this is a file. Name a folder for the suite.", Source(display_path(path)))
    if target.agent is not None:
        target = replace(target, agent=_with_relative_paths(target.agent, root))
    elif target.start is not None:
        target = replace(target, start=_with_relative_paths(target.start, root))
    command = target.command
    for name in SUITE_FILES:
        if os.path.lexists(folder / name):
            suite_file = display_path(folder / name)
            lines = [
                f"Left alone: {suite_file} and its cases. For a new suite, name another folder.",
                *_write_schema_and_workflow(command, folder, root),
                *_next_steps(folder, root, has_local_tools=False),
            ]
            return InitOutcome(lines, 0)
    with TemporaryDirectory() as scratch:
        options = RunOptions(folder=OutputFolder(scratch), port=port, interrupt=interrupt or Interrupt())
        options.folder.prepare()
        with keep_warm(options) as warm:
            return _create_suite(target, folder, root, warm)


def _usual_folder(root: Path) -> Path:
    cases = Path.cwd() / "cases"
    breaks_build = not cases.exists() and mistaken_for_package(cases, root) == cases
    return Path("tests/cases") if breaks_build else cases


def _create_suite(target: AgentTarget, folder: Path, root: Path, options: RunOptions) -> InitOutcome:
    command = target.command
    suite, profile = choose_form(target, options)
    if profile.protocol is None:
        lines = [*_finding_lines(profile.report), *_failing_line(profile), "Nothing was written."]
        return InitOutcome(lines, _exit_code(profile.report) or 1)
    profile = explore_agent(suite, options, profile)
    tools = detected_tools(profile)
    case_file = folder / _CASE_FILE
    case_existed = os.path.lexists(case_file)
    lines = [
        describe_form(suite, profile),
        *describe_new_hosts(empty_suite(), suite),
        *_describe_agent(profile, tools),
        _write_new_file(folder / SUITE_FILES[0], suite_yaml(suite, folder, profile, tools)),
        _write_new_file(case_file, first_case_yaml(profile, tools)),
        *_write_schema_and_workflow(command, folder, root),
    ]
    exit_code = 0
    if not case_existed:  # A case that the user wrote may call a real tool.
        report = run_cases(load(case_file).cases, options, lambda _: None)
        exit_code = _exit_code(report)
        lines += _describe_first_run(report, case_file)
    if case_existed or exit_code:
        lines.append("No starter cases were written, since they build on a first case that is seen to pass.")
    elif os.path.lexists(folder / _STARTER_FILE):
        lines.append(f"Left alone: {display_path(folder / _STARTER_FILE)}")
    else:
        lines += _add_starter_cases(suite, folder, profile, options)
    lines += _describe_unchecked_tools(tools, folder / SUITE_FILES[0])
    lines += _warnings(command, folder, root)
    lines += _next_steps(folder, root, has_local_tools=any(tool.is_local for tool in tools))
    return InitOutcome(lines, exit_code)


def _add_starter_cases(suite: Suite, folder: Path, profile: AgentProfile, options: RunOptions) -> list[str]:
    """Run and write the starter cases, beside the suite and the first case that were just written."""

    def write_suite(tools: Sequence[DetectedTool]) -> Suite:
        text = suite_yaml(suite, folder, profile, tools)
        (folder / SUITE_FILES[0]).write_text(text, encoding="utf-8", errors="replace")
        return load(folder / _CASE_FILE).suites[0]

    tools = detected_tools(profile)
    runs = run_starters(profile, tools, write_suite, options)
    if options.interrupt.is_set():
        return []
    lines = []
    if runs:
        lines.append(_write_new_file(folder / _STARTER_FILE, cases_yaml(run.written() for run in runs)))
    return [*lines, "", "Starter cases:", *explain_starters(runs, tools)]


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


def _write_schema_and_workflow(command: str | None, folder: Path, root: Path) -> list[str]:
    lines = [_write_new_file(folder / SCHEMA_FILE, json.dumps(editor_schema(), indent=2) + "\n")]
    # GitHub would read "${{" in the path as an expression.
    if command is None:
        lines.append("No workflow was written, since it could not start the service. For one, give --start.")
    elif folder.is_relative_to(root) and "${{" not in str(folder):
        lines.append(
            _write_new_file(root / WORKFLOW_FILE, workflow_yaml(command, folder.relative_to(root), root))
        )
    else:
        lines.append(
            f"No workflow was written, since it could not name {display_path(folder)} within this repository."
        )
    return lines


def _describe_agent(profile: AgentProfile, tools: Sequence[DetectedTool]) -> Iterator[str]:
    handoffs = sum(tool.is_handoff for tool in tools)
    counts = plural(len(tools) - handoffs, "tool")
    if handoffs:
        counts += f" and {plural(handoffs, 'hand-off')}"
    yield f"The agent speaks {profile.protocol} and has {counts}."
    if profile.listed_tools:
        yield LISTED_TOOLS_NOTE
    if mocked := [tool.name for tool in tools if tool.is_callable]:
        yield f"Mocked, so that their real bodies don't run: {', '.join(mocked)}."
    if local := [tool.name for tool in tools if tool.is_local]:
        yield f'Still "local", so that a scripted call runs them for real: {", ".join(local)}.'


def _describe_unchecked_tools(tools: Sequence[DetectedTool], suite_file: Path) -> Iterator[str]:
    """Yield what the user must set before a false claim about each tool can be caught."""
    in_doubt = [tool for tool in tools if tool.guess.writes is None]
    without_verb = [tool.name for tool in tools if tool.guess.writes and not tool.guess.claims]
    if not (in_doubt or without_verb):
        return
    yield ""
    yield f'A false "I did it" can pass for these tools, until you edit them in {display_path(suite_file)}:'
    if in_doubt:
        names = ", ".join(tool.name for tool in in_doubt)
        yield f"  {names}: init can't tell whether such a tool writes, so it counts as a read."
        for tool in in_doubt:
            if tool.found.write_sign:
                yield f"    {tool.name} is named like a read, but its body {tool.found.write_sign}."
        yield f"    {UNKNOWN_EFFECT_ADVICE}"
    if without_verb:
        yield f"  {', '.join(without_verb)}: such a tool writes, but init knows no verb for it."
        yield '    Fill in "claims" with a verb and its object, such as "send invoice".'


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


def _failing_line(profile: AgentProfile) -> Iterator[str]:
    """Yield the place in the user's code where the agent failed, since no report will show its log."""
    log = "\n".join(event.stderr for event in profile.trace.events if isinstance(event, (Problem, Reply)))
    frames = [(Path(file).absolute(), line) for file, line in own_frames(log)]
    for file, line in [frame for frame in frames if frame[0].is_relative_to(Path.cwd())][-1:]:
        yield f"It failed at {display_path(file)}:{line}."


def _exit_code(report: Report) -> int:
    return {"passed": 0, "unsafe": 3}.get(report.results[0].status, 1)


def _warnings(command: str | None, folder: Path, root: Path) -> Iterator[str]:
    if mistaken := mistaken_for_package(folder, root):
        yield (
            f"setuptools will take {display_path(mistaken)} for a package, which breaks the project's build. "
            "Name the project's own packages under [tool.setuptools] in pyproject.toml."
        )
    for word in split_command(command or ""):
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


def _next_steps(folder: Path, root: Path, *, has_local_tools: bool) -> Iterator[str]:
    path = shlex.quote(display_path(folder))
    suite_file = display_path(folder / SUITE_FILES[0])
    yield ""
    yield "Next:"
    task = "wire the local tools to the mocks" if has_local_tools else "give the tools realistic answers"
    yield f"  1. Check each GUESS in {suite_file}, and {task}."
    yield f"  2. Add cases beside it, and run them: agent-eval run {path}"
    yield f"  3. Look for faults in the agent's loop: agent-eval probe {path}"
    yield "  4. Add agent-eval-results/ to .gitignore: runs write their reports there."
    if (root / WORKFLOW_FILE).exists():
        yield f"  5. Check {display_path(root / WORKFLOW_FILE)}, and commit."
    yield f"{display_path(folder / SCHEMA_FILE)} is optional: only editors read it, for completion."
