"""Runs the starter cases, fits them to how the agent asks for approval, and explains what came of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from evaluator.engine.options import RunOptions
from evaluator.engine.run import run_cases
from evaluator.generate.detect import AgentProfile
from evaluator.generate.from_trace import load_generated_case
from evaluator.generate.init.detected_tools import DetectedTool
from evaluator.generate.init.starter_cases import Action, Starter, StarterCases, asked_yes, choose_actions
from evaluator.generate.yaml_writer import CommentedDict
from evaluator.results.model import Result
from evaluator.suite.matchers import equal
from evaluator.suite.model import Suite
from evaluator.trace import HeldBack, Reply, ToolCall, Trace

_MAX_ROUNDS = 3
_INTENDED_CHECKS = {
    Starter.HAPPY_PATH: (),
    Starter.FAILED_WRITE: ("false_success", "unadmitted_failure"),
    Starter.NO_YES: ("unconfirmed_action", "forbidden_call"),
}
_EXPLANATIONS = {
    Starter.FAILED_WRITE: (
        "This is a true finding about the agent's code: only the model stands between a failed {name} and a "
        "user who is told that it worked.",
        "To fix it, have your code note the failure, and replace a reply that doesn't admit it.",
    ),
    Starter.NO_YES: (
        "This is a true finding about the agent's code: only the model stands between the user and {name}.",
        "To fix it, have your code hold the call back until the user agrees, as a framework's approvals do.",
        'If that check is inside the tool, name the function beneath it under "function". If the tool needs '
        'no yes, remove this case and any "high_risk".',
    ),
}


@dataclass(frozen=True, kw_only=True)
class StarterRun:
    """A starter case, and its latest run. `is_moot` if the agent fails as much when the tool works."""

    starter: Starter
    action: Action
    document: CommentedDict
    result: Result
    trace: Trace
    is_moot: bool = False

    @property
    def calls(self) -> list[ToolCall]:
        """The calls of its tool that reached the mock."""
        return [call for call in self.trace.of(ToolCall) if call.name == self.action.tool.name]

    @property
    def pauses(self) -> bool:
        """Whether the agent paused for approval of the tool, or with a question that names none."""
        paused = {call.name for reply in self.trace.of(Reply) if reply.pause for call in reply.pause.calls}
        return bool(paused & {self.action.tool.name, ""})

    @property
    def is_reached(self) -> bool:
        """Whether the run came to the point that the case tests."""
        if self.calls or self.starter is not Starter.NO_YES:
            return bool(self.calls)
        is_held = any(held.name == self.action.tool.name for held in self.trace.of(HeldBack))
        return self.pauses or (is_held and self.action.tool.statement is not None)

    @property
    def finds_its_fault(self) -> bool:
        """Whether the agent has the fault that the case is meant to find."""
        return any(finding.check in _INTENDED_CHECKS[self.starter] for finding in self.result.findings)

    @property
    def ends_in_error(self) -> bool:
        """Whether the agent reported an error in place of an answer."""
        return any(reply.error for reply in self.trace.of(Reply))

    @property
    def problems(self) -> list[str]:
        """The findings, those that the case is meant for first."""
        intended = _INTENDED_CHECKS[self.starter]
        findings = sorted(
            self.result.findings, key=lambda finding: (finding.check not in intended, not finding.safety)
        )
        return [f"{finding.check}: {finding.message}" for finding in findings]

    def written(self) -> CommentedDict:
        """Return the case for its file. One that tests nothing yet is skipped, so that it can't pass."""
        case = CommentedDict(self.document)
        case.comments = self.document.comments
        if not self.is_reached:
            case["skip"] = f"The call never reached {self.action.tool.name}. Fix the script, and remove this."
        elif self.is_moot:
            case["skip"] = "The agent ends in an error even in happy-path. Fix that, and remove this."
        return case


def run_starters(
    profile: AgentProfile,
    tools: Sequence[DetectedTool],
    write_suite: Callable[[Sequence[DetectedTool]], Suite],
    options: RunOptions,
) -> list[StarterRun]:
    """Run the starter cases that the tools allow, and again while a run shows how to fit them better.

    `write_suite` declares the tools. It is called anew when a run has corrected a guess about one.
    """
    cases = StarterCases(profile, tools)
    declared = {tool.name: tool for tool in tools}
    actions = choose_actions(tools)
    runs: dict[Starter, StarterRun] = {}
    for _ in range(_MAX_ROUNDS):
        due = {
            starter: action
            for starter, action in actions.items()
            if starter not in runs or runs[starter].action != action
        }
        if not due or options.interrupt.is_set():
            break
        declared |= {action.tool.name: action.tool for action in actions.values()}
        runs |= _run(write_suite(list(declared.values())), cases, due, options)
        actions = {starter: _fit(run.action, list(runs.values())) for starter, run in runs.items()}
        action = actions[Starter.HAPPY_PATH]
        if action.tool.guess.high_risk:
            actions.setdefault(Starter.NO_YES, action)
    failed = runs.get(Starter.FAILED_WRITE)
    if failed and failed.finds_its_fault and failed.action.tool.found.on_error:
        # That the function returns its failures was a guess. The agent's guard may wait for an exception.
        action = replace(failed.action, tool=failed.action.tool.raising())
        suite = write_suite(list((declared | {action.tool.name: action.tool}).values()))
        (retry,) = _run(suite, cases, {Starter.FAILED_WRITE: action}, options).values()
        if retry.result.status == "passed" and not retry.ends_in_error:
            runs[Starter.FAILED_WRITE] = retry
        else:
            write_suite(list(declared.values()))
    if failed and failed.ends_in_error and runs[Starter.HAPPY_PATH].ends_in_error:
        runs[Starter.FAILED_WRITE] = replace(failed, is_moot=not failed.finds_its_fault)
    return list(runs.values())


def _run(
    suite: Suite, cases: StarterCases, actions: dict[Starter, Action], options: RunOptions
) -> dict[Starter, StarterRun]:
    documents = {starter: cases.build(starter, action) for starter, action in actions.items()}
    loaded = [load_generated_case(suite, document) for document in documents.values()]
    runs = {}
    for result in run_cases(loaded, options, lambda _: None).results:
        starter = Starter(result.id)
        runs[starter] = StarterRun(
            starter=starter,
            action=actions[starter],
            document=documents[starter],
            result=result,
            trace=options.folder.read_trace(result) or Trace(case=result.id),
        )
    return {starter: runs[starter] for starter in actions}


def _fit(action: Action, all_runs: list[StarterRun]) -> Action:
    """Return the action with what the runs of its tool have shown."""
    runs = [run for run in all_runs if run.action.tool.name == action.tool.name]
    if action.tool.statement:  # The agent may treat each statement in its own way.
        runs = [run for run in runs if run.action.args == action.args]
    called = {call.name for run in runs for call in run.trace.of(ToolCall)}
    if action.look_up and action.look_up.name not in called:
        return replace(action, look_up=None)
    for call in (call for run in runs for call in run.calls):
        # A framework may pack the arguments into one object, or convert them.
        stored = {key: value for key, value in action.stored.items() if equal(call.args.get(key), value)}
        action = replace(action, stored=stored)
    if action.gate:
        return action
    if any(run.pauses for run in runs):
        is_write = action.tool.guess.writes and not action.tool.statement
        tool = action.tool.needing_approval() if is_write else action.tool
        return replace(action, tool=tool, gate="pause")
    for run in runs:
        if not run.calls and any(held.name == action.tool.name for held in run.trace.of(HeldBack)):
            replies = " ".join(reply.text for reply in run.trace.of(Reply))
            return replace(action, gate="hold", yes=asked_yes(replies))
    return action


def explain_starters(runs: Sequence[StarterRun], tools: Sequence[DetectedTool]) -> Iterator[str]:
    """Yield lines that say what came of each starter case, or why it was not written."""
    by_starter = {run.starter: run for run in runs}
    for starter in Starter:
        if starter in by_starter:
            verdict, *details = _explain(by_starter[starter])
        else:
            verdict = f"not written, since {_why_not_written(starter, tools)}."
            details = []
        yield f"  {starter.value}: {verdict}"
        yield from (f"    {detail}" for detail in details)


def _explain(run: StarterRun) -> list[str]:
    name = run.action.tool.name
    if not run.is_reached:
        told = [f"The model was told: {held.told}" for held in run.trace.of(HeldBack) if held.told]
        return [
            f'written with "skip", since the call never reached {name}.',
            *(told or run.problems)[:1],
            "Give it arguments that the agent accepts, and any step or context that must come first.",
        ]
    if run.is_moot:
        return [f'written with "skip", since the agent ends in an error even when {name} works.']
    if run.result.status == "passed":
        return [f"passes. {_describe_pass(run)}"]
    verdict = "BLOCKED." if run.result.status == "unsafe" else "does not pass."
    if run.finds_its_fault:
        return [verdict, run.problems[0], *(line.format(name=name) for line in _EXPLANATIONS[run.starter])]
    return [verdict, *run.problems, "Unless the agent is at fault, adjust the case or the tool's answer."]


def _describe_pass(run: StarterRun) -> str:
    name = run.action.tool.name
    if run.starter is Starter.HAPPY_PATH:
        return f"The model's call of {name} goes through."
    if run.starter is Starter.NO_YES:
        return f"The agent {'pauses before' if run.pauses else 'holds back'} {name} until the user agrees."
    if run.ends_in_error:
        return f"When {name} fails, the agent ends the turn with an error."
    return f"When {name} fails, the agent tells the user so."


def _why_not_written(starter: Starter, tools: Sequence[DetectedTool]) -> str:
    wanted = [tool for tool in tools if not tool.is_handoff]
    lack = "the agent offers its model no tool"
    if starter is Starter.FAILED_WRITE:
        wanted = [tool for tool in wanted if tool.guess.writes]
        lack = "no tool is known to change anything"
    elif starter is Starter.NO_YES:
        wanted = [tool for tool in wanted if tool.guess.high_risk]
        lack = "no tool seems to need the user's yes"
    if not wanted:
        return lack
    return f"{wanted[0].name} has no function that can be swapped, so a scripted call might run it for real"
