"""Goes on from an agent's first run, to learn all of its tools and their functions.

It tries the ways of each router, and then follows hand-offs. Each round is one run of many cases.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evaluator.engine.options import RunOptions
from evaluator.generate.detect import (
    ANSWER,
    AgentProfile,
    Attempt,
    FoundTool,
    Kind,
    Step,
    attempt_case,
    detect_agent,
    read_profile,
    run_attempts,
)
from evaluator.generate.discovery.agent_code import AgentCode
from evaluator.generate.discovery.handoffs import handoff_arguments, is_handoff, is_stock_handoff
from evaluator.generate.discovery.requests import (
    Asked,
    background_steps,
    condition,
    main_of,
    read_requests,
    side_requests,
)
from evaluator.generate.discovery.tool_functions import ToolFunction, find_function
from evaluator.generate.discovery.verdicts import listed_words, other_fields
from evaluator.results.gate import build_report
from evaluator.suite.config.tool import Tool
from evaluator.suite.model import Suite
from evaluator.trace import ModelRequest
from evaluator.trace.messages import ToolOffer

_MAX_ROUTER_ROUNDS = 3
_MAX_WAYS = 8
_MAX_HANDOFF_DEPTH = 5
_MAX_HANDOFFS = 60


@dataclass(frozen=True)
class _Outcome:
    attempt: Attempt
    profile: AgentProfile

    @property
    def requests(self) -> list[Asked]:
        return read_requests(self.profile.trace)

    @property
    def got_through(self) -> bool:
        """Whether the model's answer reached the user."""
        reply = self.profile.reply
        return reply is not None and not reply.error and ANSWER in reply.text

    @property
    def score(self) -> tuple[bool, bool, int]:
        return bool(self.profile.tools), self.got_through, len({asked.agent for asked in self.requests})


@dataclass(frozen=True, kw_only=True)
class _Place:
    """An agent within the user's, and the steps that lead to it. `background` is its router's way."""

    asked: Asked
    route: tuple[Step, ...] = ()
    background: tuple[Step, ...] = ()


@dataclass(frozen=True)
class _Handoff:
    """A step that hands off from a place. `name` is that of its tool."""

    origin: _Place
    name: str
    step: Step


def explore_agent(suite: Suite, options: RunOptions, profile: AgentProfile) -> AgentProfile:
    """Return the profile with what lies behind its routers and hand-offs. Raises InvalidInput."""
    if profile.protocol is None:
        return profile
    return _Explorer(suite, options, profile).explore()


def offers_handoff(suite: Suite, profile: AgentProfile) -> bool:
    """Say whether the first agent can hand off, which takes no run to tell."""
    code = AgentCode(suite)
    return any(is_handoff(code, offer, find_function(code, offer)) for offer in profile.tools)


def explore_other_ways(suite: Suite, options: RunOptions, profile: AgentProfile) -> AgentProfile:
    """Add the tools from which the suite's default `background` leads away. Raises InvalidInput."""
    if not suite.defaults.get("background"):
        return profile
    defaults = {key: value for key, value in suite.defaults.items() if key != "background"}
    unsteered = replace(suite, defaults=defaults)
    other = explore_agent(unsteered, options, detect_agent(unsteered, options, profile.input))
    known = {tool.name for tool in profile.found_tools}
    new = [
        replace(tool, background=(*tool.background, *other.background))
        for tool in other.found_tools
        if tool.name not in known
    ]
    return replace(profile, found_tools=(*profile.found_tools, *new))


class _Explorer:
    def __init__(self, suite: Suite, options: RunOptions, profile: AgentProfile) -> None:
        self._suite = suite
        self._options = options
        self._profile = profile
        self._code = AgentCode(suite)
        self._found: dict[str, FoundTool] = {}
        self._followed: set[str] = set()
        self._handoffs: list[FoundTool] = []
        self._failed_count = 0
        self._case_count = 0

    def explore(self) -> AgentProfile:
        outcomes = self._try_routers()
        best = max(outcomes, key=lambda outcome: outcome.score)
        self._profile = best.profile
        places = [place for outcome in (best, *outcomes) for place in self._first_places(outcome)]
        for tool in best.profile.found_tools:
            if tool.code_block or tool.kind == "output":
                self._add(tool)
        for _ in range(_MAX_HANDOFF_DEPTH):
            places = self._follow([handoff for place in places for handoff in self._visit(place)])
        for place in places:
            self._visit(place)
        return replace(self._profile, found_tools=tuple(self._found.values()), handoffs=tuple(self._handoffs))

    def _run(self, attempts: Sequence[Attempt]) -> list[_Outcome | None]:
        """Make the attempts in one run. One in which the model wasn't asked has no outcome."""
        if not attempts or self._options.interrupt.is_set():
            return [None] * len(attempts)
        user_input = self._profile.input
        cases = [
            attempt_case(self._suite, user_input, attempt, f"exploring-{number}")
            for number, attempt in enumerate(attempts, self._case_count + 1)
        ]
        self._case_count += len(cases)
        report = run_attempts(cases, self._options)
        results = {result.id: result for result in report.results}
        outcomes: list[_Outcome | None] = []
        for case, attempt in zip(cases, attempts, strict=True):
            result = results[case.id]
            trace = self._options.folder.read_trace(result)
            if trace:
                (self._options.folder.path / str(result.trace)).unlink()
            if trace is None or not trace.of(ModelRequest):
                outcomes.append(None)
                continue
            own_report = build_report(
                [result], variant=report.variant, guard=report.guard, notes=report.notes
            )
            profile = AgentProfile(report=own_report, trace=trace, input=user_input)
            outcomes.append(_Outcome(attempt, read_profile(profile, self._code, attempt)))
        return outcomes

    def _try_routers(self) -> list[_Outcome]:
        """Return the first run's outcome, and that of each other answer to a guardrail or a router."""
        outcomes = [_Outcome(Attempt(), self._profile)]
        latest = outcomes
        tried: set[object] = set()
        for _ in range(_MAX_ROUTER_ROUNDS):
            attempts = [attempt for outcome in latest for attempt in _other_ways(outcome, tried)]
            latest = list(filter(None, self._run(attempts[:_MAX_WAYS])))
            outcomes = [*outcomes, *latest]
        return outcomes

    def _first_places(self, outcome: _Outcome) -> Iterator[_Place]:
        """Yield the agents that ran with no hand-off. In a pipeline, each answer leads to the next."""
        steps = outcome.profile.background
        changed = {step["when"] for step in steps if step not in self._profile.background}
        own = tuple(step for step in steps if step["when"] in changed)
        loop = _loop(outcome.requests)
        for count, asked in enumerate(loop):
            yield _Place(asked=asked, route=(_passing_step(outcome.profile),) * count, background=own)

    def _visit(self, place: _Place) -> list[_Handoff]:
        """Note the tools of an agent, and return the hand-offs from it that haven't been followed."""
        handoffs = []
        for offer in place.asked.offers:
            kind: Kind = "tool" if offer.name in place.asked.tools else "output"
            self._add(FoundTool(offer=offer, kind=kind, route=place.route, background=place.background))
            if self._found[offer.name].kind == "handoff":
                handoffs += [
                    _Handoff(place, offer.name, step) for step in self._new_calls(offer, place.asked)
                ]
        return handoffs

    def _add(self, tool: FoundTool) -> None:
        if tool.name in self._found:
            return
        if tool.kind == "tool":
            function = find_function(self._code, tool.offer)
            declared = self._suite.tools.get(tool.name)
            if _may_be_handoff(declared) and is_handoff(self._code, tool.offer, function):
                tool = replace(tool, kind="handoff")
            else:
                tool = _with_function(tool, function)
        self._found[tool.name] = tool

    def _new_calls(self, offer: ToolOffer, asked: Asked) -> Iterator[Step]:
        for arguments in handoff_arguments(offer, f"{asked.system}\n{asked.text}"):
            step = FoundTool(offer=offer).call(arguments)
            if repr(step) not in self._followed and len(self._followed) < _MAX_HANDOFFS:
                self._followed.add(repr(step))
                yield step

    def _follow(self, handoffs: list[_Handoff]) -> list[_Place]:
        """Make each hand-off, and return the agents that they lead to."""
        attempts = [
            Attempt(
                steps=(*handoff.origin.route, handoff.step),
                background=(*handoff.origin.background, *self._profile.background),
            )
            for handoff in handoffs
        ]
        places = []
        for handoff, outcome in zip(handoffs, self._run(attempts), strict=True):
            if outcome is None:
                continue
            place = self._arrive(handoff, outcome)
            places += [place] if place else []
            self._note_handoff(handoff, outcome, place)
        return places

    def _note_handoff(self, handoff: _Handoff, outcome: _Outcome, place: _Place | None) -> None:
        tool = self._found[handoff.name]
        route = place.route if place else outcome.attempt.steps
        made = replace(tool, route=route, background=handoff.origin.background)
        reply = outcome.profile.reply
        if tool.kind == "handoff" and (reply is None or reply.error):
            # After the hand-offs that lead to it, if one of those failed too.
            self._handoffs.insert(self._failed_count, made)
            self._failed_count += 1
        elif place:
            self._handoffs.append(replace(made, leads_to=place.asked.tools))

    def _arrive(self, handoff: _Handoff, outcome: _Outcome) -> _Place | None:
        """Return the agent that took over. If none did, what looked like a hand-off is a tool."""
        steps = outcome.attempt.steps
        later = [asked for asked in outcome.requests if not asked.event.background][len(steps) :]
        for count, asked in enumerate(later):
            if asked.agent != handoff.origin.asked.agent:
                self._learn_from(outcome, asked)
                # In a Strands swarm, the agent that hands off ends its own turn first.
                route = (*steps, *[_passing_step(self._profile)] * count)
                return _Place(asked=asked, route=route, background=handoff.origin.background)
        tool = self._found[handoff.name]
        if later and not is_stock_handoff(tool.offer):
            function = find_function(self._code, tool.offer)
            self._found[tool.name] = _with_function(replace(tool, kind="tool"), function)
        return None

    def _learn_from(self, outcome: _Outcome, asked: Asked) -> None:
        """Let the profile serve an agent behind a hand-off, which may have guardrails or want structure."""
        profile = self._profile
        guardrails = [each for each in outcome.requests if each.is_guardrail and each.agent != asked.agent]
        new = [each for each in guardrails if not each.event.background]
        steps = background_steps(new, [*_loop(read_requests(profile.trace)), asked], {})
        background = (*profile.background, *(step for step in steps if step not in profile.background))
        ending = profile.ending | {"json": {}} if asked.is_answered_in_json else profile.ending
        self._profile = replace(profile, background=background, ending=ending)


def _with_function(tool: FoundTool, function: ToolFunction | None) -> FoundTool:
    if function is None:
        return tool
    return replace(
        tool,
        function=function.written,
        on_error=function.on_error,
        sample=function.sample,
        write_sign=function.write_sign,
    )


def _may_be_handoff(declared: Tool | None) -> bool:
    """Say whether the suite allows for it. Claims alone do, since `init` gives a hand-off some."""
    if declared is None or not declared.is_write:
        return True
    return declared.local and not (declared.writes or declared.high_risk)


def _loop(requests: list[Asked]) -> list[Asked]:
    sides = side_requests(requests, ANSWER)
    return [asked for asked in requests if asked not in sides and not asked.event.background]


def _passing_step(profile: AgentProfile) -> Step:
    """Return the step with which one agent ends its part, so that the next begins."""
    step = profile.answer("Please go on.")
    step.pop("times", None)
    return step


def _other_ways(outcome: _Outcome, tried: set[object]) -> Iterator[Attempt]:
    """Yield the attempts that answer one request otherwise, for each that isn't in `tried`, which grows."""
    requests = outcome.requests
    main = main_of(requests)
    sides = side_requests(requests, ANSWER)
    attempt = outcome.attempt
    for asked in requests:
        comes_first = asked.event.n <= main.event.n
        may_decide = (asked in sides and (comes_first or asked.is_guardrail)) or not main.tools
        if asked.agent in tried or asked.event.background or asked.is_title or not may_decide:
            continue
        tried.add(asked.agent)
        if asked.is_answered_in_json:
            for fields in other_fields(asked.schema, is_stuck=not outcome.got_through or not main.tools):
                yield replace(attempt, picks=attempt.picks | {asked.pick_key: fields})
        elif not (outcome.profile.code_block or outcome.got_through) or asked in sides:
            when = condition(asked, [other for other in requests if other.agent != asked.agent])
            for word in listed_words(asked.system or asked.text) if when else ():
                yield replace(attempt, background=(*attempt.background, {"when": when, "say": word}))
