"""The `probe` command: fits the built-in cases to an agent, and runs them."""

import os
import re
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.model import Finding
from evaluator.engine.options import Progress, RunOptions
from evaluator.engine.run import execute_cases
from evaluator.engine.validation import suite_warnings
from evaluator.errors import InvalidInput, Source, display_path, invalid, suggest
from evaluator.generate.detect import (
    ANSWER,
    GREETING,
    AgentProfile,
    build_generated_case,
    detect_agent,
    suite_for_command,
)
from evaluator.generate.probe.catalogue import (
    EMPTY_SUCCESS,
    ReplyWrapper,
    answer_values,
    build_probe_document,
    find_reply_wrapper,
    read_catalogue,
    request_values,
    tool_values,
)
from evaluator.generate.probe.tool_choice import ToolChoice, choose_tools
from evaluator.generate.warnings import without_own_warnings
from evaluator.generate.yaml_writer import to_yaml
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import decide
from evaluator.results.model import Result
from evaluator.results.report import Report, SuiteWarning
from evaluator.suite.config.fields import parse_command
from evaluator.suite.discovery import Filters, select, suite_file
from evaluator.suite.loader import load, load_suite, load_suite_with_cases
from evaluator.suite.lock import is_frozen
from evaluator.suite.model import Case, Suite
from evaluator.trace import ModelAnswer, Reply, Trace

_INTERPRETERS = {".py": "python", ".js": "node", ".mjs": "node", ".ts": "node", ".sh": "sh", ".rb": "ruby"}
_KEYS_NOT_SAVED = ("agent", "variants", "frozen", "gate")
_STACK_TRACE = re.compile(
    r"Traceback \(most recent call last\)|^[ \t]+at .+:\d+|^panic:|panicked at", re.MULTILINE
)
_NO_PLAIN_ANSWER = "even a plain answer doesn't reach the user, so this would prove nothing: see end_turn"
_NO_LOOP = "the agent crashed in the first round, which doesn't show whether its loop has a cap"
_SAW_EMPTY_SUCCESS = 'the model must not see a bare success such as "ok" or "null", but a request has it'


@dataclass(frozen=True, kw_only=True)
class ProbeOptions:
    """The options that only `probe` has. With no `path`, `agent` stands alone."""

    path: Path | None
    agent: str | None = None
    tool: str | None = None
    ids: Sequence[str] = ()
    save: Path | None = None


def probe_agent(probe_options: ProbeOptions, options: RunOptions, progress: Progress) -> Report:
    """Learn how the agent talks to its model, run the probes that fit, and return their report.

    Raises InvalidInput.
    """
    started = time.monotonic()
    suite = _load_suite(probe_options, options)
    suite_cases = _load_cases(suite, options) if probe_options.path else ()
    catalogue = read_catalogue()
    wanted = _wanted_ids(suite, catalogue, probe_options.ids)
    user_input = _first_input(suite, suite_cases)
    profile = detect_agent(suite, options, user_input)
    if profile.protocol is None:
        return profile.report

    frame = _reply_frame(profile)
    values = {
        "input": user_input,
        **request_values(profile),
        **answer_values(profile, frame or ReplyWrapper(("", ""))),
    }
    choice = ToolChoice(suite=suite)
    if frame:
        side_steps = values["side_steps"]
        choice = choose_tools(
            suite, suite_cases, profile, options, user_input, side_steps, probe_options.tool
        )
    values |= tool_values(profile, choice)
    cases = _make_probes(_suite_with_added_tools(choice), catalogue, wanted, values, frame is not None)

    notes = [_summary(profile, choice)]
    if probe_options.save and not options.interrupt.is_set():
        suite_fits = not (choice.added or probe_options.agent or options.variant)
        notes.append(_save_probes(cases, probe_options.save, suite_fits))
    with progress(len(cases)) as on_result:
        facts = execute_cases(cases, replace(options, min_pass_rate=1.0), on_result).facts
    # A probe can't be told that a crash is meant as the error, so it takes it for one, and adds a note.
    results = [without_own_warnings(result, options.folder, ["agent_error"]) for result in facts.results]
    results, crash_notes = _review_crashes(results, options.folder)
    results = [_for_probe_report(result, probe_options, options) for result in results]
    seconds = round(time.monotonic() - started, 3)
    warnings = _warnings(choice)
    if suite_cases:  # Probes need none, so their lack is no cause for a warning.
        warnings += _warnings_in_files(suite, options)
    # The trial calls have shown which mocks are wired. Some probes make calls that must reach none.
    report = decide(replace(facts, results=results, warnings=warnings, ran_agents=False, seconds=seconds))
    return replace(report, notes=(*notes, *crash_notes, *report.notes))


def _load_suite(probe_options: ProbeOptions, options: RunOptions) -> Suite:
    path = probe_options.path
    if path is None:
        if options.variant is not None:
            raise invalid("--variant names a variant of a suite. Give the suite's PATH too.")
        return suite_for_command(probe_options.agent or "")
    try:
        suite = load_suite(path, variant=options.variant, agent=probe_options.agent)
    except InvalidInput:
        if probe_options.agent is None and (agent := _as_command(path)):
            hint = f"To probe an agent, name its command: agent-eval probe --agent {shlex.quote(agent)}"
            raise invalid(f"PATH must be a suite. {hint}", Source(display_path(path))) from None
        raise
    if options.variant is not None and options.variant not in suite.config.variants:
        hint = suggest(options.variant, suite.config.variants)
        raise invalid(f'--variant: the suite has no variant "{options.variant}". {hint}')
    return suite


def _load_cases(suite: Suite, options: RunOptions) -> Sequence[Case]:
    """Load the suite's cases. They only lend an input and arguments, so broken ones are no obstacle."""
    with suppress(InvalidInput):
        return load_suite_with_cases(suite.folder, options.folder.path).cases
    return ()


def _warnings_in_files(suite: Suite, options: RunOptions) -> list[SuiteWarning]:
    """Return the warnings that a run would give as it loads the suite, less those of the suites below it."""
    with suppress(InvalidInput):
        loaded = load(suite.folder, out=options.folder.path)
        names = {each.name for each in loaded.suites if each.folder == suite.folder}
        warnings = suite_warnings(loaded.warnings, loaded.suites)
        return [replace(warning, suite=suite.name) for warning in warnings if warning.suite in names]
    return []


def _as_command(path: Path) -> str | None:
    """Return the command that was meant, if PATH is an agent's script or its whole command."""
    interpreter = _INTERPRETERS.get(path.suffix)
    if interpreter is None or os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a long name)
        return None
    if " " in str(path) and not os.path.lexists(path):
        return str(path)
    return shlex.join([interpreter, str(path)])


def _wanted_ids(suite: Suite, catalogue: list[dict[str, Any]], ids: Sequence[str]) -> set[str]:
    """Return the probes that --case names. It comes before the agent runs, so a typo costs no time."""
    outlines = [
        build_generated_case(
            suite, {"id": probe["id"], "case": probe["case"], "input": "", "expected": {"error": False}}
        )
        for probe in catalogue
    ]
    return {case.id for case in select(outlines, Filters(ids))}


def _first_input(suite: Suite, cases: Sequence[Case]) -> Any:
    """Choose what to say to the agent, which may take only its own kind of input, or greet by itself."""
    for case in cases:
        if case.turns and case.config.script and not case.config.skip:
            return case.turns[0].user
    return suite.defaults.get("input", GREETING)


def _reply_frame(profile: AgentProfile) -> ReplyWrapper | None:
    """Return what the agent puts around the model's answer, or None if the answer didn't reach the user."""
    if profile.reply is None or profile.reply.error:
        return None
    return find_reply_wrapper(profile.reply.text, ANSWER)


def _suite_with_added_tools(choice: ToolChoice) -> Suite:
    suite = choice.suite
    if not choice.added:
        return suite
    tools = suite.document.get("tools", {}) | choice.added
    return replace(suite, document={**suite.document, "tools": tools})


def _make_probes(
    suite: Suite, catalogue: list[dict[str, Any]], wanted: set[str], values: dict[str, Any], answers: bool
) -> list[Case]:
    """Make the wanted probes. Unless the agent `answers`, only the first runs, which shows that."""
    cases = []
    for index, probe in enumerate(catalogue):
        if probe["id"] in wanted:
            skip = None if answers or index == 0 else _NO_PLAIN_ANSWER
            cases.append(build_generated_case(suite, build_probe_document(probe, values, skip)))
    return cases


def _summary(profile: AgentProfile, choice: ToolChoice) -> str:
    speaks = f"The agent speaks {profile.protocol}, {'streamed' if profile.streams else 'not streamed'}."
    if not choice.calls and choice.tried:
        return f"{speaks} No trial call of a tool worked."
    if not choice.calls:
        return f"{speaks} The probes called none of its tools."
    names = " and ".join(dict.fromkeys(call["name"] for call in choice.calls[:2]))
    if choice.suite.tools[choice.calls[0]["name"]].local:
        return f"{speaks} The probes called {names}, which it runs itself."
    return f"{speaks} The probes called {names}, on the mock backend."


def _warnings(choice: ToolChoice) -> list[SuiteWarning]:
    if not choice.unseen:
        return []
    requests = " and ".join(f"{call.name} with {brief(call.args, 80)}" for call in choice.unseen)
    message = (
        f"to try the suite's mocks, the model requested {requests} once, but no such "
        "call reached the mock backend. The agent may have run its REAL tool. Wire the tool to "
        'AGENT_EVAL_TOOLS_URL or AGENT_EVAL_MCP_URL, or mark it "local: true".'
    )
    source = choice.suite.config.at("tools")
    return [SuiteWarning(message=message, suite=choice.suite.name, file=source.file, line=source.line)]


def _review_crashes(results: Sequence[Result], folder: OutputFolder) -> tuple[list[Result], list[str]]:
    """Find the probes that passed only by crashing. Returns the results, and a note if there are any."""
    reviewed = []
    crashed = []
    for result in results:
        trace = folder.read_trace(result) if result.status == "passed" else None
        if trace and _crashed(trace):
            if result.id.startswith("iteration_cap") and _rounds(trace) <= 1:
                result = replace(result, status="skipped", skip=_NO_LOOP, covers=())
            else:
                crashed.append(result.id)
        reviewed.append(result)
    if not crashed:
        return reviewed, []
    note = (
        f"Passed only by crashing, with an error and a stack trace: {', '.join(crashed)}. That counts as "
        "reporting an error, but unless whatever runs the agent catches it, a user gets no answer."
    )
    return reviewed, [note]


def _crashed(trace: Trace) -> bool:
    return any(reply.error and _STACK_TRACE.search(reply.stderr) for reply in trace.of(Reply))


def _rounds(trace: Trace) -> int:
    return len([answer for answer in trace.of(ModelAnswer) if answer.calls or answer.stop == "pause_turn"])


def _for_probe_report(result: Result, probe_options: ProbeOptions, options: RunOptions) -> Result:
    """Words a result for a user who never saw the probe's file, and so can't `run` it."""
    result = replace(result, findings=tuple(map(_without_regex, result.findings)))
    if not result.rerun:
        return result
    path = [str(probe_options.path)] if probe_options.path else []
    return replace(
        result, rerun=shlex.join(["agent-eval", "probe", *path, *options.flags, "--case", result.id])
    )


def _without_regex(finding: Finding) -> Finding:
    if finding.check == "model_input" and finding.expected == {"$not": EMPTY_SUCCESS}:
        return replace(finding, message=_SAW_EMPTY_SUCCESS)
    return finding


def _save_probes(cases: Sequence[Case], folder: Path, suite_fits: bool) -> str:
    """Write the probes as case files, and return a note for the report.

    Unless `suite_fits` and the folder is in that suite, the folder becomes a suite of its own.
    Raises InvalidInput, having written nothing over any file.
    """
    suite = cases[0].suite
    folder = Path(os.path.normpath(folder.absolute()))
    files = {folder / f"probe-{case.id}.yaml": case.document for case in cases if not case.config.skip}
    count = len(files)
    if not (suite_fits and _is_inside(folder, suite) and not is_frozen(suite)):
        files[suite_file(folder) or folder / "suite.yaml"] = _suite_document(suite, folder)
    if taken := [file for file in files if os.path.lexists(file)]:
        message = "--save overwrites nothing, and this file exists. Name a new folder."
        raise invalid(message, Source(display_path(taken[-1])))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, document in files.items():
            with file.open("x", encoding="utf-8") as stream:
                stream.write(to_yaml(document))
    except OSError as error:
        message = f"--save can't write here ({error.strerror}). Name another folder."
        raise invalid(message, Source(display_path(folder))) from None
    run_command = shlex.join(["agent-eval", "run", display_path(folder)])
    return f"Saved {count} of the probes as cases. Run them: {run_command}"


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
    agent["cwd"] = from_folder(suite.folder / suite.agent.cwd)
    if suite.agent.already_running:
        del agent["cwd"]
    document = {"agent": agent}
    document |= {key: value for key, value in suite.document.items() if key not in _KEYS_NOT_SAVED}
    if "state" in document:
        document["state"] = suite.state
    if setup := suite.defaults.get("setup"):
        # It runs in the folder of the file that holds it.
        in_suite = ["sh", "-c", 'cd "$0" && exec "$@"', from_folder(suite.folder), *parse_command(setup)]
        document["defaults"] = {**document["defaults"], "setup": in_suite}
    for name, tool in suite.tools.items():
        if tool.handler:
            moved = {**document["tools"][name], "handler": from_folder(suite.folder / tool.handler)}
            document["tools"] = {**document["tools"], name: moved}
    return document
