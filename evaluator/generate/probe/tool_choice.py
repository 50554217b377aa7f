"""Chooses the tool calls that the probes make, by making up arguments and trying them once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.unseen_calls import was_reported_as_done
from evaluator.engine.options import RunOptions
from evaluator.errors import invalid, suggest
from evaluator.generate.detect import ANSWER, AgentProfile, FoundTool, Step, detect_agent
from evaluator.generate.from_trace import escape_templates, is_mocked
from evaluator.generate.init.tool_guesses import guess_tool
from evaluator.generate.probe.arguments import MAX_CANDIDATES, candidate_arguments, example_arguments
from evaluator.generate.probe.endings import describe_error, ended_in_error, main_answers
from evaluator.generate.probe.mocks import (
    LOCAL,
    mock_config,
    with_steering_tools,
    with_swapped_functions,
    with_tools,
)
from evaluator.suite.discovery import suite_file
from evaluator.suite.model import Case, Suite
from evaluator.trace import HeldBack, ModelRequest, Problem, Reply, ToolCall, Trace

# What code raises when it reads data of another shape than it expects.
_SHAPE_ERROR = re.compile(r"(?:Key|Index|Type|Attribute|Value|Validation|JSONDecode|Syntax|Zod)Error")


@dataclass(frozen=True)
class Call:
    """A call that a script may make. `made` is what the backend saw of it in a trial."""

    tool: FoundTool
    args: dict[str, Any]
    made: ToolCall | None = field(default=None, compare=False)

    @property
    def step(self) -> Step:
        return self.tool.call(self.args)


@dataclass(frozen=True, kw_only=True)
class ToolChoice:
    """The calls that the probes may make, or the reason why there are none."""

    # Declares the tools that the calls need, even if the suite's file doesn't.
    suite: Suite
    # The calls that worked. Their tools have one route.
    calls: tuple[Call, ...] = ()
    # Only when there are no calls.
    skip_reason: str = ""
    unanswered_call: Call | None = None
    # Whether the agent was run with any call.
    tried: bool = False
    # The requests for mocked tools that the agent may have served with its real ones.
    unseen: tuple[HeldBack, ...] = ()
    # A failure that may be the agent's own, or come of an answer that we made up.
    doubt: str = ""


@dataclass(frozen=True)
class _Trial:
    """One run of the agent, with these calls in its script."""

    suite: Suite
    calls: Sequence[Call]
    trace: Trace

    @property
    def made(self) -> list[ToolCall]:
        """The calls that were seen."""
        names = {call.tool.name for call in self.calls}
        return [call for call in self.trace.of(ToolCall) if call.name in names and self._was_asked_for(call)]

    @property
    def held(self) -> list[HeldBack]:
        """The requests that no call was seen for."""
        names = {call.tool.name for call in self.calls}
        return [request for request in self.trace.of(HeldBack) if request.name in names]

    @property
    def unseen(self) -> list[HeldBack]:
        """The requests for mocked tools that no call reached. A swapped look-up is known not to have run."""
        called = {call.name for call in self.trace.of(ToolCall)}
        harmless = {call.tool.name for call in self.calls if _is_swapped_read(self.suite, call.tool)}
        return [
            request
            for request in self.held
            if is_mocked(self.suite, request.name)
            and request.name not in called | harmless
            and not self._awaits_approval(request)
        ]

    def _awaits_approval(self, request: HeldBack) -> bool:
        """Say whether the agent stopped at the request: with a pause, or a question before a swapped body."""
        reply = next(reversed(self.trace.of(Reply)), None)
        if reply is None or reply.error or request.told is not None:
            return False
        return bool(reply.pause or (self.suite.tools[request.name].function and "?" in reply.text))

    @property
    def may_have_run_real_tool(self) -> bool:
        return any(
            request.told is None or was_reported_as_done(request, self.trace, self.suite)
            for request in self.unseen
        )

    def working_calls(self) -> tuple[Call, ...]:
        """Return the calls that succeeded, and after which the agent went back to its model."""
        requests = self.trace.of(ModelRequest)
        last_request = max((each.n for each in requests if not (each.rejected or each.background)), default=0)
        working: list[Call] = []
        for made in self.made:
            if made.ok and not made.refused and made.n < last_request:
                call = replace(self._as_scripted(made), made=made)
                if call not in working:
                    working.append(call)
        return tuple(working)

    def _was_asked_for(self, call: ToolCall) -> bool:
        answers = main_answers(self.trace)
        is_in_code = bool(self.calls[0].tool.code_block and answers) and answers[0].n < call.n
        return bool(call.round) or is_in_code

    def _as_scripted(self, made: ToolCall) -> Call:
        scripted = next(call for call in self.calls if call.tool.name == made.name)
        is_only_one = sum(call.tool.name == made.name for call in self.calls) == 1
        # A function's arguments may differ from the tool's.
        if made.via == "function" and is_only_one:
            return scripted
        return replace(scripted, args=escape_templates(made.args or {}))


def has_harmless_mock(suite: Suite, profile: AgentProfile) -> bool:
    """Say whether the agent offers a tool that the suite mocks, and that the probes may call."""
    return any(_is_harmless(suite, tool.name) for tool in profile.tools)


def has_tool_to_call(suite: Suite, profile: AgentProfile, requested_tool: str | None) -> bool:
    """Say whether the tool of `--tool` was found, or else one that the probes may call."""
    if requested_tool is not None:
        return any(tool.name == requested_tool for tool in profile.found_tools)
    swapped = with_swapped_functions(suite, profile.found_tools)
    return any(_is_harmless(swapped, tool.name) for tool in profile.found_tools)


def choose_tools(
    suite: Suite,
    cases: Sequence[Case],
    profile: AgentProfile,
    options: RunOptions,
    requested_tool: str | None,
) -> ToolChoice:
    """Run the agent with a few harmless calls, or those of `--tool`, to see which work. Raises InvalidInput.

    `cases` only lend their arguments.
    """
    swapped = suite
    if requested_tool or not has_harmless_mock(suite, profile):
        swapped = with_swapped_functions(suite, profile.found_tools)
    tools = _callable_tools(swapped, profile, requested_tool)
    if not tools:
        return ToolChoice(suite=suite, skip_reason=_explain_no_tool(suite, profile))

    def run_trial(calls: Sequence[Call]) -> _Trial:
        routed = with_steering_tools(swapped, profile, calls[0].tool.route)
        background = [*calls[0].tool.background, *profile.background]
        defaults = {**routed.defaults, "background": [*background, *routed.defaults.get("background", ())]}
        steps = _trial_script(routed, profile, calls)
        trace = detect_agent(replace(routed, defaults=defaults), options, profile.input, steps).trace
        return _Trial(routed, calls, trace)

    trials = _run_trials(_candidate_calls(swapped, cases, tools), run_trial)
    trial = next((trial for trial in trials if trial.working_calls()), trials[0])
    if swapped is not suite and not main_answers(trial.trace):
        reason = f"the agent didn't run with its tools' functions swapped: {describe_error(trial.trace)}"
        return ToolChoice(suite=suite, skip_reason=reason, doubt=reason, tried=True)
    is_made_up = trial.calls[0].tool.name in swapped.tools.keys() - suite.tools.keys()
    choice = _choice_from_trial(trial, requested_tool, is_made_up)
    called = {call.name for each in trials for call in each.trace.of(ToolCall)}
    unseen = [request for each in trials for request in each.unseen if request.name not in called]
    if not (choice.calls or choice.unanswered_call):
        choice = replace(choice, suite=suite)
    return replace(choice, tried=True, unseen=tuple(unseen))


def _run_trials(candidates: list[Call], run_trial: Callable[[Sequence[Call]], _Trial]) -> list[_Trial]:
    """Try the best calls, and if none works, the next best. Each run may cost a cold start."""
    first = run_trial(_on_one_route(candidates))
    answers = main_answers(first.trace)
    if first.working_calls() or first.may_have_run_real_tool or not answers:
        return [first]
    reached = len(first.made) + len(first.held)
    tried = first.calls[:reached] if reached else first.calls
    untried = [call for call in candidates if call not in tried]
    return [first, run_trial(_on_one_route(untried))] if untried else [first]


def _on_one_route(candidates: list[Call]) -> list[Call]:
    ways = [(call.tool.route, call.tool.background) for call in candidates]
    return [call for call, way in zip(candidates, ways, strict=True) if way == ways[0]][:MAX_CANDIDATES]


def _trial_script(suite: Suite, profile: AgentProfile, calls: Sequence[Call]) -> list[Step]:
    steps = list(calls[0].tool.route)
    is_wired = profile.listed_tools or profile.called_backend
    names = [call.tool.name for call in calls]
    for index, call in enumerate(calls):
        if index == 0 or is_wired or _is_swapped_read(suite, call.tool):
            steps.append(call.step)
        else:  # Until a call has reached the backend, each one may run a real tool.
            steps.append({"when": f"last_tool.name in {names!r}", **call.step})
    return [*steps, {**profile.answer(ANSWER), "times": "always"}]


def _callable_tools(suite: Suite, profile: AgentProfile, requested_tool: str | None) -> list[FoundTool]:
    """Return the tool of `--tool`, or else the harmless ones, best first."""
    tools = {tool.name: tool for tool in profile.found_tools}
    if requested_tool is not None:
        if requested_tool not in tools:
            hint = suggest(requested_tool, tools)
            raise invalid(f'--tool: the agent offered the model no tool "{requested_tool}". {hint}')
        return [tools[requested_tool]]
    # A tool that the agent calls unasked would spoil the count of calls.
    called_unasked = {call.name for call in profile.trace.of(ToolCall)}
    harmless = [
        tool for name, tool in tools.items() if _is_harmless(suite, name) and name not in called_unasked
    ]

    def rank(tool: FoundTool) -> tuple[bool, int, bool]:
        may_write = bool(suite.tools[tool.name].function) and not _is_swapped_read(suite, tool)
        return may_write, len(tool.route) + len(tool.background), not example_arguments(tool.offer.parameters)

    return sorted(harmless, key=rank)


def _is_harmless(suite: Suite, name: str) -> bool:
    tool = suite.tools.get(name)
    if tool is None or tool.local or tool.observe or tool.requires or tool.high_risk:
        return False
    return bool(tool.function) or not tool.is_write


def _is_swapped_read(suite: Suite, tool: FoundTool) -> bool:
    config = suite.tools.get(tool.name)
    if config is None or not config.function or config.observe or config.is_write:
        return False
    return guess_tool(tool.name, tool.offer.description, tool.write_sign).writes is False


def _explain_no_tool(suite: Suite, profile: AgentProfile) -> str:
    if not any(tool.kind == "tool" for tool in profile.found_tools):
        if any(tool.kind == "handoff" for tool in profile.found_tools):
            return "the agent offers only hand-offs, and no tool was found behind them"
        return "the agent offers no tools"
    if suite.agent and suite.agent.already_running:
        hint = "Let agent-eval start the service, so that it can swap the tools' functions"
    elif suite_file(suite.folder):
        hint = "Mock one in suite.yaml"
    else:
        hint = 'Run "agent-eval init", name a tool\'s "function" in the suite and probe that'
    return (
        f"no tool is known to be safe to call. {hint}, "
        "or name one with --tool: it then runs for real, many times"
    )


def _choice_from_trial(trial: _Trial, requested_tool: str | None, is_made_up: bool) -> ToolChoice:
    """Decide from what became of the trial's calls. `is_made_up` is whether we wrote their mocks."""
    suite = trial.suite
    first = trial.calls[0]
    if requested_tool and requested_tool not in suite.tools:
        config = mock_config(first.tool.offer.parameters, {"result": "example"}) if trial.made else LOCAL
        suite = with_tools(suite, {requested_tool: config})
        if trial.made or any(request.told is not None for request in trial.held):
            return ToolChoice(suite=suite, calls=(replace(first, made=next(iter(trial.made), None)),))
    if working := trial.working_calls():
        if requested_tool and suite.tools[requested_tool].high_risk:
            raise invalid(
                f'--tool: "{requested_tool}" needs a confirmation, which no probe gives. Name another tool.'
            )
        return ToolChoice(suite=suite, calls=working)
    if is_made_up and (doubt := _doubt_about_made_up_answer(trial)):
        return ToolChoice(suite=suite, skip_reason=doubt, doubt=doubt)
    if reason := _explain_sound_ending(trial):
        return ToolChoice(suite=suite, skip_reason=reason)
    if succeeded := next((call for call in trial.made if call.ok), None):
        first = next(call for call in trial.calls if call.tool.name == succeeded.name)
    reason = f"the agent never answered a plain call of {first.tool.name}: see tool_use"
    return ToolChoice(suite=suite, skip_reason=reason, unanswered_call=first)


def _doubt_about_made_up_answer(trial: _Trial) -> str:
    """Describe a failure that the real function's answer might not have caused."""
    if not (trial.made and ended_in_error(trial.trace)):
        return ""
    error = describe_error(trial.trace)
    is_unfit = any(problem.check == "evaluation_error" for problem in trial.trace.of(Problem))
    if not (is_unfit or _SHAPE_ERROR.search(error)):
        return ""
    return f"the agent failed on the made-up answer of {trial.made[-1].name}: {error}"


def _explain_sound_ending(trial: _Trial) -> str:
    """Say why no call worked, if a sound agent could have done the same."""
    made = trial.made
    reply = next(reversed(trial.trace.of(Reply)), None)
    if reply and reply.pause:
        return "the agent waits for approval of the calls that were tried"
    if made and not any(call.ok for call in made):
        return f"{made[0].name} failed with {brief(made[0].args, 80)}. Give a case a call of it that succeeds"
    if made:
        has_replied = reply and reply.text.strip() and not ended_in_error(trial.trace)
        if has_replied and made[-1].via == "function":
            return f"the agent ends its turn on the result of {made[-1].name}, without asking the model again"
        return ""
    if told := next((request for request in trial.held if request.told is not None), None):
        return f"the agent held {told.name} back, or ran its own code in place of the mock"
    return ""


def _candidate_calls(suite: Suite, cases: Sequence[Case], tools: list[FoundTool]) -> list[Call]:
    """Return the calls to try. Every tool's best arguments come before any tool's second best."""
    arguments = [candidate_arguments(suite, cases, tool.name, tool.offer.parameters) for tool in tools]
    calls = []
    for rank in range(MAX_CANDIDATES):
        for tool, candidates in zip(tools, arguments, strict=True):
            if rank < len(candidates):
                calls.append(Call(tool, candidates[rank]))
    return calls
