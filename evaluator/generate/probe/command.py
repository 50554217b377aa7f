"""A path or a command to the report of its probes."""

import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator._util.json import brief
from evaluator.engine.interrupts import was_interrupted
from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.errors import Diagnostic, InvalidInput, Source, display_path, invalid, suggest
from evaluator.generate.detect import ANSWER, GREETING, AgentProfile, bare_suite, detect_agent, made_case
from evaluator.generate.probe.catalogue import (
    EMPTY_SUCCESS,
    Frame,
    answer_values,
    document_of,
    frame_of,
    read_catalogue,
    request_values,
    tool_values,
)
from evaluator.generate.probe.tool_choice import ToolChoice, choose_tools
from evaluator.generate.yaml_writer import to_yaml
from evaluator.reports.terminal import progress
from evaluator.results.diagnosis import diagnosed
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import build_report
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.suite.config.fields import command
from evaluator.suite.discovery import Filters, select, suite_file
from evaluator.suite.loader import load_suite, load_whole_suite
from evaluator.suite.lock import is_frozen
from evaluator.suite.model import Case, Suite
from evaluator.trace import ModelAnswer, Reply, Trace

# What a probe's status leaves unsaid: a pass that was a crash.


_STACK_TRACE = re.compile(
    r"Traceback \(most recent call last\)|^[ \t]+at .+:\d+|^panic:|panicked at", re.MULTILINE
)
_NO_LOOP = "the agent crashed in the first round, which doesn't show whether its loop has a cap"


def explained(report: Report, folder: OutputFolder) -> Report:
    results, crashed = [], []
    for result in report.results:
        trace = folder.read_trace(result) if result.status == "passed" else None
        if not (trace and _crashed(trace)):
            results.append(_in_plain_words(result))
        elif result.id.startswith("iteration_cap") and _rounds(trace) <= 1:
            results.append(replace(result, status="skipped", skip=_NO_LOOP, covers=()))
        else:
            results.append(result)
            crashed.append(result.id)
    note = (
        f"Passed only by crashing, with an error and a stack trace: {', '.join(crashed)}. That counts as "
        "reporting an error, but unless whatever runs the agent catches it, a user gets no answer."
    )
    rebuilt = diagnosed(
        build_report(
            results, min_pass_rates=report.min_pass_rates, variant=report.variant, guard=report.guard
        )
    )
    return replace(rebuilt, notes=(*([note] if crashed else ()), *report.notes))


def _crashed(trace: Trace) -> bool:
    return any(reply.error and _STACK_TRACE.search(reply.stderr) for reply in trace.of(Reply))


def _rounds(trace: Trace) -> int:
    return sum(bool(answer.calls) or answer.stop == "pause_turn" for answer in trace.of(ModelAnswer))


def _in_plain_words(result: Result) -> Result:
    pattern, words = brief(EMPTY_SUCCESS), 'a bare success such as "ok" or "null"'
    findings = (replace(each, message=each.message.replace(pattern, words)) for each in result.findings)
    return replace(result, findings=tuple(findings))


# Probes as case files.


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


# A path or a command to the report of its probes.


_RUNNERS = {".py": "python", ".js": "node", ".mjs": "node", ".ts": "node", ".sh": "sh", ".rb": "ruby"}
_NO_PLAIN_ANSWER = "even a plain answer doesn't reach the user, so this would prove nothing: see end_turn"


@dataclass(frozen=True, kw_only=True)
class ProbeOptions:
    """With no `path`, `agent` stands alone."""

    path: Path | None
    agent: str | None = None
    tool: str | None = None
    ids: Sequence[str] = ()
    save: Path | None = None


def probe_agent(wishes: ProbeOptions, options: RunOptions) -> Report:
    """Raises InvalidInput."""
    started = time.monotonic()
    suite, own_cases = _load(wishes, options)
    catalogue = read_catalogue()
    wanted = _wanted_ids(suite, catalogue, wishes.ids)
    user, seen = _first_contact(suite, own_cases, options)
    if seen.protocol is None:
        return seen.report
    frame = frame_of(seen.reply.text, ANSWER) if seen.reply and not seen.reply.error else None
    values = {"input": user, **request_values(seen), **answer_values(seen, frame or Frame(("", "")))}
    choice = ToolChoice(suite=suite)
    if frame:
        choice = choose_tools(suite, own_cases, seen, options, user, values["side_steps"], wishes.tool)
    values |= tool_values(seen, choice)
    suite = choice.suite
    if choice.added:
        suite = replace(
            suite, document={**suite.document, "tools": suite.document.get("tools", {}) | choice.added}
        )
    cases = [
        made_case(suite, document_of(probe, values, None if frame or at == 0 else _NO_PLAIN_ANSWER))
        for at, probe in enumerate(catalogue)
        if probe["id"] in wanted
    ]
    notes = [_summary(seen, choice)]
    if wishes.save and not was_interrupted():
        as_written = not (choice.added or wishes.agent or options.variant)
        notes.append(save_probes(cases, wishes.save, as_written))
    with progress(len(cases)) as advance:
        report = run_cases(cases, replace(options, min_pass_rate=1.0), advance)
    report = explained(report, options.folder)
    again = ["agent-eval", "probe", *([str(wishes.path)] if wishes.path else []), *options.flags, "--case"]
    return replace(
        report,
        results=tuple(replace(r, rerun=r.rerun and shlex.join([*again, r.id])) for r in report.results),
        reasons=(*report.reasons, *_warnings(choice)),
        notes=(*notes, *report.notes),
        seconds=round(time.monotonic() - started, 3),
    )


def _load(wishes: ProbeOptions, options: RunOptions) -> tuple[Suite, Sequence[Case]]:
    """The suite's cases only lend an input and arguments, so broken ones are no obstacle."""
    if wishes.path is None:
        if options.variant is not None:
            raise invalid("--variant names a variant of a suite. Give the suite's PATH too.")
        return bare_suite(wishes.agent or ""), ()
    try:
        suite = load_suite(wishes.path, variant=options.variant, agent=wishes.agent)
    except InvalidInput:
        if wishes.agent is None and (command := _as_command(wishes.path)):
            hint = f"To probe an agent, name its command: agent-eval probe --agent {shlex.quote(command)}"
            raise invalid(f"PATH must be a suite. {hint}", Source(display_path(wishes.path))) from None
        raise
    if options.variant is not None and options.variant not in suite.config.variants:
        known = suggest(options.variant, suite.config.variants)
        raise invalid(f'--variant: the suite has no variant "{options.variant}". {known}')
    with suppress(InvalidInput):
        return suite, load_whole_suite(suite.folder, options.folder.path).cases
    return suite, ()


def _as_command(path: Path) -> str | None:
    """For an agent's script, or its whole command, given in place of a suite."""
    runner = _RUNNERS.get(path.suffix)
    if runner is None or os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return None
    is_command = " " in str(path) and not os.path.lexists(path)
    return str(path) if is_command else shlex.join([runner, str(path)])


def _wanted_ids(suite: Suite, catalogue: list[dict[str, Any]], ids: Sequence[str]) -> set[str]:
    """Before the agent runs, so that a slip in --case costs no time."""
    outlines = (
        {"id": probe["id"], "case": probe["case"], "input": "", "expected": {"error": False}}
        for probe in catalogue
    )
    return {case.id for case in select([made_case(suite, each) for each in outlines], Filters(ids))}


def _first_contact(suite: Suite, cases: Sequence[Case], options: RunOptions) -> tuple[Any, AgentProfile]:
    """An agent may take only input of its own kind, or answer a greeting without the model."""
    inputs = (
        case.turns[0].user for case in cases if case.turns and case.config.script and not case.config.skip
    )
    user = next(inputs, suite.defaults.get("input", GREETING))
    return user, detect_agent(suite, options, user)


def _warnings(choice: ToolChoice) -> Iterator[str]:
    if choice.unseen:
        requests = " and ".join(f"{each.name} with {brief(each.args, 80)}" for each in choice.unseen)
        yield (
            f"Warning: to try the suite's mocks, the model requested {requests} once, but no such "
            "call reached the mock backend. The agent may have run its REAL tool. Wire the tool to "
            'AGENT_EVAL_TOOLS_URL or AGENT_EVAL_MCP_URL, or mark it "local: true".'
        )


def _summary(seen: AgentProfile, choice: ToolChoice) -> str:
    speaks = f"The agent speaks {seen.protocol}, {'streamed' if seen.streams else 'not streamed'}."
    if not choice.calls:
        return f"{speaks} " + (
            "No trial call of a tool worked." if choice.tried else "The probes called none of its tools."
        )
    names = dict.fromkeys(call["name"] for call in choice.calls[:2])
    whose = (
        "which it runs itself" if choice.suite.tools[choice.calls[0]["name"]].local else "on the mock backend"
    )
    return f"{speaks} The probes called {' and '.join(names)}, {whose}."
