"""The `probe` command: fits the built-in cases to an agent, and runs them."""

import os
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
from evaluator.engine.validation import suite_warnings
from evaluator.errors import InvalidInput, Source, display_path, invalid, suggest
from evaluator.generate.detect import GREETING, AgentProfile, build_generated_case, detect_agent
from evaluator.generate.explore import explore_agent, explore_other_ways, offers_handoff
from evaluator.generate.forms import AgentTarget, choose_form, describe_form, empty_suite
from evaluator.generate.model_hosts import contact_with_model_host, describe_new_hosts
from evaluator.generate.probe.advice import framework_advice
from evaluator.generate.probe.catalogue import (
    ENDLESS_HANDOFFS,
    HANDOFF,
    PLAIN_ANSWER,
    PLAIN_CALL,
    Probe,
    build_probe,
    calls_a_tool,
    read_catalogue,
)
from evaluator.generate.probe.conversations import conversation_traits, conversation_values
from evaluator.generate.probe.execution import run_probes
from evaluator.generate.probe.handoffs import handoff_routes, handoff_values
from evaluator.generate.probe.main_loop import only_main_loop
from evaluator.generate.probe.mocks import with_steering_tools
from evaluator.generate.probe.own_mocks import own_mock_values
from evaluator.generate.probe.saving import keep_saved_probes, save_probes
from evaluator.generate.probe.tool_choice import ToolChoice, choose_tools, has_harmless_mock, has_tool_to_call
from evaluator.generate.probe.values import (
    EMPTY_SUCCESS,
    answer_values,
    passes_answer_on,
    tool_values,
)
from evaluator.results.gate import decide
from evaluator.results.model import Result
from evaluator.results.report import Report, SuiteWarning
from evaluator.suite.discovery import Filters, select
from evaluator.suite.loader import load, load_suite, load_suite_with_cases
from evaluator.suite.model import Case, Suite

_INTERPRETERS = {".py": "python", ".js": "node", ".mjs": "node", ".ts": "node", ".sh": "sh", ".rb": "ruby"}
_HANDOFF_PROBES = {HANDOFF, ENDLESS_HANDOFFS}
_NO_PLAIN_ANSWER = "even a plain answer doesn't reach the user, so this would prove nothing: see end_turn"
_SAW_EMPTY_SUCCESS = 'the model must not see a bare success such as "ok" or "null", but a request has it'


@dataclass(frozen=True, kw_only=True)
class ProbeOptions:
    """The options that only `probe` has. With no `path`, `target` stands alone."""

    path: Path | None
    target: AgentTarget | None = None
    tool: str | None = None
    ids: Sequence[str] = ()
    save: Path | None = None


def probe_agent(probe_options: ProbeOptions, options: RunOptions, progress: Progress) -> Report:
    """Learn how the agent talks to its model, run the probes that fit, and return their report.

    Raises InvalidInput.
    """
    started = time.monotonic()
    suite = written = _load_suite(probe_options, options)
    suite_cases = _load_cases(suite, options) if probe_options.path else ()
    catalogue = read_catalogue()
    wanted = _wanted_ids(suite, catalogue, probe_options.ids)
    user_input = _first_input(suite, suite_cases)
    if probe_options.target:
        suite, profile = choose_form(probe_options.target, options, suite, user_input)
    else:
        suite, profile = contact_with_model_host(
            suite, options, lambda each: (each, detect_agent(each, options, user_input))
        )
    if profile.protocol is None:
        return profile.report

    explored = profile
    if probe_options.tool or not (has_harmless_mock(suite, profile) and passes_answer_on(profile)):
        profile = explored = explore_agent(suite, options, profile)
        if not has_tool_to_call(suite, profile, probe_options.tool):
            profile = explore_other_ways(suite, options, profile)
    elif wanted & _HANDOFF_PROBES and offers_handoff(suite, profile):
        explored = explore_agent(suite, options, profile)
    if not explored.handoffs and wanted - _HANDOFF_PROBES:
        wanted -= _HANDOFF_PROBES  # Most agents have none, and needn't read that.
    profile = only_main_loop(profile)

    values = {
        **answer_values(profile),
        **handoff_values(explored, profile),
        "advice": framework_advice(suite),
    }
    values["traits"] += conversation_traits(suite, suite_cases)
    choice = ToolChoice(suite=suite)
    needs_tool = probe_options.tool or any(
        calls_a_tool(entry) or "after" in entry for entry in catalogue if entry["id"] in wanted
    )
    if needs_tool and passes_answer_on(profile):
        choice = choose_tools(suite, suite_cases, profile, options, probe_options.tool)
    probed = with_steering_tools(choice.suite, profile, handoff_routes(explored, wanted))
    choice = replace(choice, suite=probed)
    probes = _make_probes(profile, choice, catalogue, wanted, values)
    cases = [probe.case for probe in probes]

    notes = [describe_form(suite, profile)] if probe_options.target else []
    new_hosts = describe_new_hosts(written, suite)
    notes += [*new_hosts, _summary(profile, choice)]
    save_folder = None if options.interrupt.is_set() else probe_options.save
    if save_folder:  # Before the run, so that a folder that won't do costs no time.
        has_more_tools = probed.tools.keys() != suite.tools.keys()
        suite_fits = not (has_more_tools or new_hosts or probe_options.target or options.variant)
        save_probes(probed, cases, save_folder, suite_fits)
    with progress(len(cases)) as on_result:
        facts, review_notes = run_probes(probes, replace(options, min_pass_rate=1.0), on_result)
    results = facts.results
    if save_folder:
        notes.append(keep_saved_probes(probed, cases, results, save_folder))
    results = [_for_probe_report(result, probe_options, options) for result in results]
    seconds = round(time.monotonic() - started, 3)
    warnings = _warnings(choice)
    if suite_cases:  # Probes need none, so their lack is no cause for a warning.
        warnings += _warnings_in_files(suite, options)
    # The trial calls have shown which mocks are wired. Some probes make calls that must reach none.
    report = decide(replace(facts, results=results, warnings=warnings, ran_agents=False, seconds=seconds))
    return replace(report, notes=(*notes, *review_notes, *report.notes))


def _load_suite(probe_options: ProbeOptions, options: RunOptions) -> Suite:
    path = probe_options.path
    if path is None:
        if options.variant is not None:
            raise invalid("--variant names a variant of a suite. Give the suite's PATH too.")
        return empty_suite()
    try:
        agent = probe_options.target.agent if probe_options.target else None
        suite = load_suite(path, variant=options.variant, agent=agent)
    except InvalidInput:
        if probe_options.target is None and (agent := _as_command(path)):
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


def _make_probes(
    profile: AgentProfile,
    choice: ToolChoice,
    catalogue: list[dict[str, Any]],
    wanted: set[str],
    values: dict[str, Any],
) -> list[Probe]:
    """Make the wanted probes. Where even a plain answer or call goes wrong, its probe runs in their place."""
    values = values | own_mock_values(choice) | tool_values(profile, choice)
    values |= conversation_values(profile, choice.suite, values)
    answers = passes_answer_on(profile)
    if not answers:
        wanted = wanted | {PLAIN_ANSWER}
    elif choice.unanswered_call:
        wanted = wanted | {PLAIN_CALL}
    probes = []
    for entry in catalogue:
        if entry["id"] in wanted:
            skip = None if answers or entry["id"] == PLAIN_ANSWER else _NO_PLAIN_ANSWER
            probes.append(build_probe(choice.suite, entry, values, skip))
    return probes


def _summary(profile: AgentProfile, choice: ToolChoice) -> str:
    speaks = f"The agent speaks {profile.protocol}, {'streamed' if profile.streams else 'not streamed'}."
    if not choice.calls and choice.tried:
        return f"{speaks} No trial call of a tool worked."
    if not choice.calls:
        return f"{speaks} The probes called none of its tools."
    names = " and ".join(dict.fromkeys(call.tool.name for call in choice.calls[:2]))
    tool = choice.suite.tools[choice.calls[0].tool.name]
    if tool.local or tool.observe:
        return f"{speaks} The probes called {names}, which it runs itself."
    if tool.function:
        return f"{speaks} The probes called {names}, with a mock in place of each function's body."
    return f"{speaks} The probes called {names}, on the mock backend."


def _warnings(choice: ToolChoice) -> list[SuiteWarning]:
    messages = []
    if choice.unseen:
        requests = " and ".join(f"{call.name} with {brief(call.args, 80)}" for call in choice.unseen)
        messages.append(
            f"to try the mocks, the model requested {requests} once, but no such call reached the mock "
            'backend. The agent may have run its REAL tool. Name the tool\'s "function", wire it to '
            'AGENT_EVAL_TOOLS_URL or AGENT_EVAL_MCP_URL, or mark it "local: true".'
        )
    if choice.doubt:
        messages.append(
            f'{choice.doubt.rstrip(".")}. So no tool was probed. Run "agent-eval init", give a tool in the '
            "suite its function and a true answer, and probe that suite."
        )
    suite = choice.suite
    source = suite.config.at("tools")
    return [
        SuiteWarning(message=message, suite=suite.name, file=source.file, line=source.line)
        for message in messages
    ]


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
