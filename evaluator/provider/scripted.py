"""Serves model responses from the case's script."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from starlette.responses import Response

from evaluator.errors import Source
from evaluator.protocols import UnsupportedResponse
from evaluator.provider.background import BackgroundSteps, ReplyWatch, answer_in_background
from evaluator.provider.exchange import Exchange, ResponseSource
from evaluator.provider.modes import turn_scripts
from evaluator.provider.steps import encode_response, render_step, step_variables
from evaluator.suite.config.case import ScriptStep
from evaluator.suite.expressions import EvaluationError, evaluate, expression_time_limit, expression_variables
from evaluator.suite.model import Case
from evaluator.trace import ModelRequest, Problem, Recorder

_CASE_SCRIPT = 0
# A `when` on one of these picks out its request, so its step can't be taken by mistake.
_REQUEST_VARIABLES = {"system", "model", "turn", "user", "schema", "tools", "messages"}
_UNUSED_HINT = 'If that is right, mark the step "optional: true" or expect "model_calls"'


class _Place(NamedTuple):
    """Where a step is: the number of its script, and its index there."""

    script: int
    position: int


class ScriptedSource:
    """Responds to each model request with the next step of the case's script that applies."""

    validates_requests = True

    def __init__(
        self,
        case: Case,
        recorder: Recorder,
        state: Callable[[], Any],
        seconds_left: Callable[[], float],
        watch: ReplyWatch,
    ) -> None:
        self._case = case
        self._script = Script(case)
        self._background = BackgroundSteps(case)
        self._recorder = recorder
        self._state = state
        self._seconds_left = seconds_left
        self._watch = watch
        self._tools_were_offered = False
        self._texts_before_reply: Counter[int] = Counter()
        self._request_count = 0
        self._used_background = False

    async def respond(self, exchange: Exchange) -> Response:
        """Return the response of the next step, or fail the case if the reply needs one and none applies."""
        variables = step_variables(exchange, self._state())
        try:
            step = self._background.match(exchange, variables, self._seconds_left())
            if step:
                self._used_background = True
            else:
                self._request_count += 1
                step = await self._take_step(exchange, variables)
            if step is None and self._watch.has_reply:
                return answer_in_background(exchange)
            if step is None:
                source = self._case.config.at("script")
                return exchange.fail_case("script_exhausted", self._exhausted_message(), source)
            with expression_time_limit(self._seconds_left()):
                response = render_step(step, exchange, variables, self._case.chooser)
        except EvaluationError as error:
            return exchange.fail_case("evaluation_error", str(error), error.source)
        if step.delay:
            await asyncio.sleep(step.delay)
        if step.error:
            return exchange.respond_with_error(step.error)
        try:
            http_response = encode_response(exchange, response, step.fault)
        except UnsupportedResponse as error:
            return exchange.fail_case("evaluation_error", f"{step.at('stop')}: {error}", step.at("stop"))
        exchange.record_answer(response, step.fault)
        return http_response

    def finish(self) -> None:
        """Record a problem for each part of the script that the agent should have reached."""
        was_refused = any(
            isinstance(event, ModelRequest) and event.rejected for event in self._recorder.events
        )
        for message, (file, line) in self._script.unused(self._used_background, was_refused):
            self._recorder.add(Problem(check="script_unused", message=message, file=file, line=line))

    async def _take_step(self, exchange: Exchange, variables: dict[str, Any]) -> ScriptStep | None:
        """Use the step that answers a request.

        A request that the reply doesn't wait for must not take a step that the main conversation needs.
        """
        turn = self._recorder.turn
        offers_tools = bool(exchange.request.tools)
        is_side_request = self._tools_were_offered and not offers_tools
        self._tools_were_offered |= offers_tools
        texts_per_turn = max(self._texts_before_reply[turn], 1)

        def is_spare(place: _Place) -> bool:
            if is_side_request and self._script.step(place).call:
                return False
            return not self._script.is_for_later_turn(place, turn, texts_per_turn)

        place = self._find_step(turn, variables)
        may_be_late = self._watch.has_reply or self._texts_before_reply[turn] or is_side_request
        if place is None or (may_be_late and not is_spare(place)):
            is_late = await self._watch.wait_for_reply()
            place = self._find_step(turn, variables, is_spare if is_late else None)
        if place is None:
            return None
        step = self._script.use(place)
        if _is_final_text(step) and not self._watch.has_reply:
            self._texts_before_reply[turn] += 1
        return step

    def _find_step(
        self, turn: int, variables: dict[str, Any], is_spare: Callable[[_Place], bool] | None = None
    ) -> _Place | None:
        """Find the first step that applies, and that `is_spare` accepts if it is given.

        Only a step with a `when` may be taken ahead of an earlier one that applies.
        """
        with expression_time_limit(self._seconds_left()):
            for number, place in enumerate(self._script.applicable(turn, variables)):
                may_be_next = number == 0 or self._script.step(place).when
                if is_spare is None or (is_spare(place) and may_be_next):
                    return place
        return None

    def _exhausted_message(self) -> str:
        if not self._script.exists:
            return (
                'the agent asked the model, but the case has no script. Add "script" with its answers, '
                "or record a real model's with --model record"
            )
        after = ""
        if call := self._recorder.last_call:
            after = f" after {call.name} {'succeeded' if call.ok else 'failed'}"
        return (
            f"no step of the script answers model request {self._request_count}, made in turn "
            f"{self._recorder.turn}{after}. Add a step, or see why the agent asked again"
        )


class BackgroundMarker:
    """Marks the requests that the case's `background` is for, and lets another source answer them all.

    So a live or replayed run counts its model requests as a scripted one does.
    """

    def __init__(
        self, source: ResponseSource, case: Case, state: Callable[[], Any], seconds_left: Callable[[], float]
    ) -> None:
        self.validates_requests = source.validates_requests
        self._source = source
        self._background = BackgroundSteps(case)
        self._state = state
        self._seconds_left = seconds_left

    async def respond(self, exchange: Exchange) -> Response:
        """Return the other source's response."""
        variables = step_variables(exchange, self._state())
        try:
            self._background.match(exchange, variables, self._seconds_left())
        except EvaluationError as error:
            return exchange.fail_case("evaluation_error", str(error), error.source)
        return await self._source.respond(exchange)

    def finish(self) -> None:
        """Let the other source record what it has left."""
        self._source.finish()


class Script:
    """Tracks which steps of a case's scripts have been used.

    A turn's script has the number of its turn, and the case's own script is number 0.
    """

    def __init__(self, case: Case) -> None:
        self._case = case
        self._scripts = [case.config.script, *turn_scripts(case)]
        self._uses: Counter[tuple[int, int]] = Counter()
        # The used-up steps at the start of a script are skipped, so that a long one isn't quadratic.
        self._first_open = [0] * len(self._scripts)

    @property
    def exists(self) -> bool:
        """Whether the case or any of its turns has a script."""
        return any(self._scripts)

    def applicable(self, turn: int, variables: Mapping[str, Any]) -> Iterator[_Place]:
        """Yield the steps that apply, in the turn's script and then the case's. Raises EvaluationError."""
        for script in (turn, _CASE_SCRIPT):
            steps = self._scripts[script]
            for index in range(self._first_open[script], len(steps)):
                step = steps[index]
                if self._uses[script, index] == step.times:
                    if index == self._first_open[script]:
                        self._first_open[script] += 1
                elif step.when is None or evaluate(step.when, variables, step.at("when")):
                    yield _Place(script, index)

    def step(self, place: _Place) -> ScriptStep:
        """Return the step at a place."""
        return self._scripts[place.script][place.position]

    def use(self, place: _Place) -> ScriptStep:
        """Count one use of a step, and return it."""
        self._uses[place] += 1
        return self.step(place)

    def is_for_later_turn(self, place: _Place, turn: int, texts_per_turn: int) -> bool:
        """Say whether the turns after this one would run short of the case's steps without this one."""
        step = self.step(place)
        later_turns = sum(not steps for steps in self._scripts[turn + 1 :])
        if place.script != _CASE_SCRIPT or step.times is None or not later_turns:
            return False
        if step.when:
            return not expression_variables(step.when) & _REQUEST_VARIABLES
        texts_left = 0
        for index, other in enumerate(self._scripts[_CASE_SCRIPT]):
            if other.times and other.when is None and _is_final_text(other):
                texts_left += other.times - self._uses[_CASE_SCRIPT, index]
        return texts_left <= later_turns * texts_per_turn

    def unused(
        self, used_background: bool = False, was_refused: bool = False
    ) -> Iterator[tuple[str, Source]]:
        """Yield a message and a place for each script that the agent left unfinished.

        An agent that quit early has proved nothing, unless the case says how many requests it makes.
        """
        counted = {
            turn or _CASE_SCRIPT for turn, expected in self._case.expectations if expected.has("model_calls")
        }
        if _CASE_SCRIPT in counted or not self.exists:
            return
        if not self._uses and not counted:
            yield from self._explain_no_use(used_background, was_refused)
            return
        for script in range(len(self._scripts)):
            if script not in counted and (unused := self._first_unused(script)):
                yield unused

    def _explain_no_use(self, used_background: bool, was_refused: bool) -> Iterator[tuple[str, Source]]:
        """Yield the reason why no step at all was used, if that is a problem."""
        steps = [step for script in self._scripts for step in script]
        if was_refused:
            if "invalid_request" in self._case.config.tolerate:  # Otherwise that finding reports it.
                yield "the provider refused the agent's requests, so the script was never used", steps[0].at()
        elif not used_background:
            message = (
                "the agent never asked the model anything. Does it read the provider's base URL from the "
                'environment? If it needs no model here, expect "model_calls: 0"'
            )
            yield message, steps[0].at()
        elif required := [step for step in steps if not step.optional]:
            message = f'"background" answered every request, so the script was never used. {_UNUSED_HINT}'
            yield message, required[0].at()

    def _first_unused(self, script: int) -> tuple[str, Source] | None:
        steps = self._scripts[script]
        uses = [self._uses[script, index] for index in range(len(steps))]
        if script != _CASE_SCRIPT and not any(uses) and not all(step.optional for step in steps):
            return f"the script of turn {script} was never used. {_UNUSED_HINT}", steps[0].at()
        for step, used in zip(steps, uses, strict=True):
            is_required = step.call and step.when is None and not step.optional
            if is_required and used < (step.times or 1):
                names = " and ".join(call.name for call in step.call)
                message = f"the agent stopped before the script's step that calls {names}. {_UNUSED_HINT}"
                return message, step.at()
        return None


def _is_final_text(step: ScriptStep) -> bool:
    """Whether an agent could reply with the step's answer, and ask no more."""
    return not (step.call or step.error or step.fault)
