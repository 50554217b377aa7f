"""A path or a command to the report of its probes."""

import os
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator.evaluate.interrupts import was_interrupted
from evaluator.evaluate.plan import RunOptions
from evaluator.evaluate.run import run_cases
from evaluator.explore.probes.catalogue import document_of, read_catalogue
from evaluator.explore.probes.frames import Frame, frame_of
from evaluator.explore.probes.outcomes import explained
from evaluator.explore.probes.saving import save_probes
from evaluator.explore.probes.tool_choice import ToolChoice, choose_tools
from evaluator.explore.probes.values import answer_values, request_values, tool_values
from evaluator.explore.scouting import ANSWER, GREETING, AgentProfile, bare_suite, detect_agent, made_case
from evaluator.jsontext import brief
from evaluator.reports.progress import progress
from evaluator.results.model import Report
from evaluator.suite.loader import load_suite, load_whole_suite
from evaluator.suite.model import Case, Suite
from evaluator.suite.selection import Filters, select
from evaluator.suite.source import InvalidInput, Source, display_path, invalid, suggest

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
