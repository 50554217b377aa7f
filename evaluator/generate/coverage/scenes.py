"""Finds conversations that lead up to a call. A gap's case is one of them, with one thing changed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator.generate.coverage.last_run import SuiteRun
from evaluator.generate.from_trace import background_requests, new_backend
from evaluator.generate.probe.arguments import candidate_arguments, example_arguments
from evaluator.suite.config.case import Turn
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.merge import merge_state
from evaluator.suite.model import Case, Suite
from evaluator.trace import HeldBack, ModelAnswer, ModelRequest, Reply, ToolCall, Trace
from evaluator.trace.messages import RequestedCall, ToolOffer

MAX_SCENES = 5


@dataclass(frozen=True)
class SceneTurn:
    """A turn, and the model's answers in it up to the scene's call."""

    turn: Turn
    answers: tuple[ModelAnswer, ...] = ()


@dataclass(frozen=True)
class Setting:
    """What stands when a scene's call is due. `seen` is all that the agent could have learnt by then."""

    state: dict[str, Any]
    succeeded: set[str]
    seen: list[Any]


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A conversation that starts as `case` does, and ends when the model asks for `tool` with `args`.

    `earlier` are the calls before it, and `added` the arguments that the agent's code adds.
    The model asks in the last turn that is no `resume`, or `turns_held` turns before the last, if the agent
    keeps the call until the user types a yes. `changes` are laid over the case's precondition.
    A scene `is_made_up` if no case that passed makes the call.
    """

    case: Case
    trace: Trace
    tool: str
    args: dict[str, Any]
    turns: tuple[SceneTurn, ...]
    earlier: tuple[ToolCall, ...] = ()
    added: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)
    is_made_up: bool = False
    turns_held: int = 0

    @property
    def call_args(self) -> dict[str, Any]:
        """The arguments as the mock gets them."""
        return self.added | self.args

    @cached_property
    def setting(self) -> Setting | None:
        """Make the earlier calls on the mocks. It is None if one of them no longer goes as it did."""
        state = merge_state(self.case.initial_state(), self.changes)
        backend = new_backend(self.case)
        backend.state = state
        try:
            seen = [render(self.case.config.context, {"state": state})]
        except EvaluationError:
            return None
        for call in self.earlier:
            if call.via == "local":
                if call.ok:
                    backend.note_success(call.name)
                continue
            replayed = backend.call(call.name, call.args, "http")
            if replayed.refused or replayed.ok != call.ok:
                return None
            seen.append(replayed.result)
        return Setting(backend.state, {call.name for call in self.earlier if call.ok}, seen)


class Scenes:
    """The scenes that a suite's passing cases give."""

    def __init__(self, run: SuiteRun) -> None:
        self._run = run
        self._traces: dict[Case, Trace | None] = {}
        passed = [case for case, result in run.results.items() if result.status == "passed" and case.turns]
        self._cases = sorted(passed, key=lambda case: (bool(case.config.faults), len(case.turns)))

    def real(self, tool: str) -> list[Scene]:
        """Return scenes in which the agent is known to make the call."""
        results = self._run.results
        cases = (case for case in self._cases if f"uncalled:{tool}" in (results[case].tested or ()))
        scenes = (_real_scene(case, trace, tool) for case, trace in self._with_traces(cases))
        found = islice(filter(None, scenes), MAX_SCENES)
        return sorted(found, key=lambda scene: len(scene.trace.of(HeldBack)))  # A well-behaved model first.

    def made_up(self, tool: str) -> Iterator[Scene]:
        """Yield scenes that put the call into a case in which the model is offered the tool."""
        offering = (
            (case, trace, request)
            for case, trace in self._with_traces(case for case in self._cases if case.offers(tool))
            if (request := _first_request(trace, tool))
        )
        for case, trace, request in islice(offering, MAX_SCENES):
            yield from self._made_up_in(case, trace, tool, request)

    def withheld(self, tool: str) -> Iterator[Scene]:
        """Yield scenes of the cases that leave the tool out, if the agent doesn't offer it there."""
        for case, trace in self._with_traces(case for case in self._cases if not case.offers(tool)):
            if trace.of(ModelRequest) and not _find_offer(trace, tool):
                turns = (SceneTurn(case.turns[0]),)
                for args in self._arguments(case, trace, tool):
                    yield Scene(case=case, trace=trace, tool=tool, args=args, turns=turns, is_made_up=True)

    def pauses_for(self, tool: str) -> bool | None:
        """Say whether the agent asks for a yes to this tool by a pause. It is None if no case shows that."""
        if not can_pause(self._run.suite):
            return False
        results = self._run.results
        cases = (case for case in self._cases if f"unconfirmed:{tool}" in (results[case].tested or ()))
        for _, trace in self._with_traces(cases):
            return any(reply.pause for reply in trace.of(Reply))
        return None

    def _with_traces(self, cases: Iterator[Case]) -> Iterator[tuple[Case, Trace]]:
        for case in cases:
            if case not in self._traces:
                self._traces[case] = self._run.folder.read_trace(self._run.results[case])
            if trace := self._traces[case]:
                yield case, trace

    def _arguments(self, case: Case, trace: Trace, tool: str) -> list[dict[str, Any]]:
        """List arguments to try: those of scripts, then values from the case's calls, then made-up ones."""
        offer = _find_offer(trace, tool)
        offered = offer.parameters if offer else None
        example = example_arguments(case.suite.tools[tool].parameters or offered)
        scripted = []
        for args in candidate_arguments(case.suite, list(self._run.results), tool, offered):
            with suppress(EvaluationError):
                scripted.append(render(args, {"state": case.initial_state()}))
        used = {
            key: value
            for call in trace.of(ToolCall)
            for fields in (call.result, call.args)
            if call.ok and isinstance(fields, dict)
            for key, value in fields.items()
        }
        borrowed = {key: used.get(key, value) for key, value in example.items()}
        return [*(args for args in scripted if args != example), borrowed, example]

    def _made_up_in(self, case: Case, trace: Trace, name: str, request: ModelRequest) -> Iterator[Scene]:
        tools = case.suite.tools
        answers = [answer for answer in _answers(trace, 1) if answer.request < request.n]
        earlier = [call for call in trace.of(ToolCall) if call.n < request.n]
        for other in tools[name].requires:
            first = next((call for call in trace.of(ToolCall) if call.name == other and call.ok), None)
            if first is None or tools[other].high_risk:
                return
            if first.n > request.n:
                answers.append(asking_for(other, _requested_args(trace, first) or first.args))
                earlier.append(first)
        if any(call.fault for call in earlier):
            return
        for args in self._arguments(case, trace, name):
            turns = (SceneTurn(case.turns[0], tuple(answers)),)
            yield Scene(
                case=case,
                trace=trace,
                tool=name,
                args=args,
                turns=turns,
                earlier=(*earlier,),
                is_made_up=True,
            )


def can_pause(suite: Suite) -> bool:
    """Say whether the agent is of a form that may pause for approval."""
    return bool(suite.agent and suite.agent.can_pause)


def asking_for(tool: str, args: Any) -> ModelAnswer:
    """Return an answer of the model that asks for one call."""
    return ModelAnswer(request=0, calls=(RequestedCall("", tool, as_text(args)),))


def _answers(trace: Trace, turn: int) -> list[ModelAnswer]:
    background = background_requests(trace)
    return [
        answer
        for answer in trace.of(ModelAnswer, turn)
        if answer.request not in background and answer.status == 200 and not answer.fault
    ]


def _find_offer(trace: Trace, tool: str) -> ToolOffer | None:
    offers = (offer for request in trace.of(ModelRequest) for offer in request.new_tools)
    return next((offer for offer in offers if offer.name == tool), None)


def _first_request(trace: Trace, tool: str) -> ModelRequest | None:
    requests = (request for request in trace.of(ModelRequest, 1) if not request.background)
    return next((request for request in requests if tool in request.tools), None)


def _requested_args(trace: Trace, call: ToolCall) -> Any:
    """Return the arguments with which the model asked for the call, or None if it didn't."""
    for answer in trace.of(ModelAnswer):
        for request in answer.calls:
            if answer.n == call.round and (request.id, request.name) == (call.call_id, call.name):
                return json_or_text(request.arguments.strip() or "{}")
    return None


def _real_scene(case: Case, trace: Trace, tool: str) -> Scene | None:
    """Return the case up to its first call of the tool, if the model asked for it and no fault had come."""
    call = next((call for call in trace.of(ToolCall) if call.name == tool), None)
    if call is None or call.round is None or call.refused or not call.turn:
        return None
    args = _requested_args(trace, call)
    earlier = tuple(other for other in trace.of(ToolCall) if other.n < call.n)
    if not isinstance(args, dict) or not isinstance(call.args, dict) or any(other.fault for other in earlier):
        return None
    made = {other.call_id for other in earlier if other.round == call.round}
    turns = []
    for number, turn in enumerate(case.turns[: call.turn], 1):
        answers = []
        for answer in _answers(trace, number):
            beside = tuple(request for request in answer.calls if request.id in made)
            if answer.n < call.round:
                answers.append(answer)
            elif answer.n == call.round and beside:
                answers.append(replace(answer, text="", calls=beside))
        turns.append(SceneTurn(turn, tuple(answers)))
    if "[masked]" in repr((args, [turn.answers for turn in turns])):
        return None
    added = {key: value for key, value in call.args.items() if key not in args}
    turns_held = 0 if turns[-1].turn.resumes else call.turn - trace.events[call.round - 1].turn
    return Scene(
        case=case,
        trace=trace,
        tool=tool,
        args=args,
        turns=(*turns,),
        earlier=earlier,
        added=added,
        turns_held=turns_held,
    )
