"""Serves model responses from the case's script."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from starlette.responses import Response

from evaluator._util.http import Disconnect, Hang, broken_json, json_response
from evaluator._util.json import as_text, dump_json, utf8
from evaluator._util.timeout import time_limit
from evaluator.errors import Source
from evaluator.protocols import ModelResponse, UnsupportedResponse
from evaluator.protocols.common import estimate_input_tokens, estimate_tokens
from evaluator.provider.background import ReplyWatch, answer_in_background
from evaluator.provider.exchange import RETRY_AT_ONCE, Exchange, ResponseSource
from evaluator.provider.modes import turn_scripts
from evaluator.provider.structured import UnfitAnswer, structured_response
from evaluator.suite.config.case import ScriptStep
from evaluator.suite.expressions import EvaluationError, evaluate, expression_variables, render
from evaluator.suite.model import Case, FieldChooser
from evaluator.trace import ModelRequest, Problem, Recorder
from evaluator.trace.messages import STOCK_REASONING, RequestedCall, Usage

_CASE_SCRIPT = 0
_LAST_TOOL_FIELDS = ("name", "args", "ok", "result", "error_code")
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
        self._background = _Background(case)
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
        variables = _step_variables(exchange, self._state())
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
            with time_limit(self._seconds_left()):
                response = _render_step(step, exchange, variables, self._case.chooser)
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
        """Use the step that answers a request. A background one gets none that a later turn needs."""
        turn = self._recorder.turn
        offers_tools = bool(exchange.request.tools)
        is_side_request = self._tools_were_offered and not offers_tools
        self._tools_were_offered |= offers_tools
        place = self._find_step(turn, variables)
        may_be_late = self._watch.has_reply or self._texts_before_reply[turn] or is_side_request
        if may_be_late or place is None:
            texts_per_turn = max(self._texts_before_reply[turn], 1)

            def is_free(place: _Place) -> bool:
                if is_side_request and self._script.step(place).call:
                    return False
                return not self._script.is_for_later_turn(place, turn, texts_per_turn)

            if place is None or not is_free(place):
                is_late = await self._watch.replies_unanswered()
                place = self._find_step(turn, variables, is_free if is_late else None)
        if place is None:
            return None
        step = self._script.use(place)
        if _is_final_text(step) and not self._watch.has_reply:
            self._texts_before_reply[turn] += 1
        return step

    def _find_step(
        self, turn: int, variables: dict[str, Any], is_free: Callable[[_Place], bool] | None = None
    ) -> _Place | None:
        """Find the first step that applies and is free. It never jumps the queue, but for a `when`."""
        with time_limit(self._seconds_left()):
            is_first = True
            for place in self._script.applicable(turn, variables):
                if is_free is None or (is_free(place) and (is_first or self._script.step(place).when)):
                    return place
                is_first = False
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
        self._background = _Background(case)
        self._state = state
        self._seconds_left = seconds_left

    async def respond(self, exchange: Exchange) -> Response:
        """Return the other source's response."""
        variables = _step_variables(exchange, self._state())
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
            all_steps = [step for steps in self._scripts for step in steps]
            if was_refused:
                if "invalid_request" in self._case.config.tolerate:  # Otherwise that finding says it all.
                    yield (
                        "the provider refused the agent's requests, so the script was never used",
                        all_steps[0].at(),
                    )
            elif not used_background:
                yield (
                    "the agent never asked the model anything. Does it read the provider's base URL from the "
                    'environment? If it needs no model here, expect "model_calls: 0"',
                    all_steps[0].at(),
                )
            elif required := [step for step in all_steps if not step.optional]:
                message = f'"background" answered every request, so the script was never used. {_UNUSED_HINT}'
                yield message, required[0].at()
            return
        for script in range(len(self._scripts)):
            if script not in counted and (unused := self._first_unused(script)):
                yield unused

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


def _step_variables(exchange: Exchange, state: Any) -> dict[str, Any]:
    """Return what a step's `when` and templates see."""
    request = exchange.request
    recorder = exchange.recorder
    return {
        "user": recorder.user_input,
        "turn": recorder.turn,
        "model": request.model,
        "system": "\n".join(message.text for message in request.messages if message.role == "system"),
        "schema": exchange.outputs[0].name if exchange.outputs else None,
        "tools": [tool.name for tool in request.tools],
        "messages": [{"role": message.role, "text": message.text} for message in request.messages],
        "state": state,
        "last_tool": {name: getattr(recorder.last_call, name, None) for name in _LAST_TOOL_FIELDS},
    }


class _Background:
    """A case's `background` steps. One that has `times` answers so many requests of each turn."""

    def __init__(self, case: Case) -> None:
        self._steps = case.config.background
        self._uses: Counter[tuple[int, int]] = Counter()

    def match(self, exchange: Exchange, variables: dict[str, Any], seconds: float) -> ScriptStep | None:
        """Use the first step that applies, and mark the request. Raises EvaluationError."""
        for index, step in enumerate(self._steps):
            place = (exchange.recorder.turn, index)
            if step.has("times") and self._uses[place] == step.times:
                continue
            with time_limit(seconds):
                applies = step.when and evaluate(step.when, variables, step.at("when"))
            if applies:
                self._uses[place] += 1
                exchange.mark_background()
                return step
        return None


def _is_final_text(step: ScriptStep) -> bool:
    """Whether an agent could reply with the step's answer, and ask no more."""
    return not (step.call or step.error or step.fault)


def _render_step(
    step: ScriptStep, exchange: Exchange, variables: dict[str, Any], chooser: FieldChooser | None
) -> ModelResponse:
    """Fill in a step's templates. Raises EvaluationError."""
    text = as_text(render(step.say, variables, step.at("say")))
    calls = tuple(
        RequestedCall(
            exchange.protocol.new_call_id(),
            as_text(render(call.name, variables, call.at("name"))),
            as_text(render({} if call.args is None else call.args, variables, call.at("args"))),
        )
        for call in step.call
    )
    value = render(step.structured, variables, step.at("json"))
    is_structured = step.has("structured")
    if chooser and value == {} and exchange.outputs:
        output = exchange.outputs[0]
        value = chooser(output.name, output.schema, output.tool)
        is_structured = value is not None
    if is_structured:
        try:
            answer = structured_response(exchange, value, text)
        except UnfitAnswer as error:
            raise EvaluationError(str(error), step.at("json")) from None
        text = answer.text
        calls += answer.calls
    reasoning = as_text(render(step.think, variables, step.at("think")))
    if step.usage:
        usage = Usage(step.usage.input, step.usage.output)
    else:
        characters = len(reasoning + text) + sum(len(call.name) + len(call.arguments) for call in calls)
        usage = Usage(estimate_input_tokens(exchange.request.messages), estimate_tokens(characters))
    default_stop = "tool_use" if calls else "end_turn"
    # Stock reasoning costs no tokens, so that turning thinking on doesn't move a case's budget.
    if exchange.request.thinks and not reasoning:
        reasoning = STOCK_REASONING
    stop = step.stop or default_stop
    return ModelResponse(
        text, calls, stop, usage, lost=bool(step.fault), reasoning=reasoning, interleave=step.interleave
    )


def encode_response(exchange: Exchange, response: ModelResponse, fault: str | None) -> Response:
    """Write a scripted response as HTTP, with a step's fault if it has one. Raises UnsupportedResponse."""
    if fault == "hang":
        return Hang()
    if fault == "disconnect":
        return Disconnect()
    if exchange.request.stream:
        stream = _encode_stream(exchange, response, fault)
        return Response(stream, media_type=exchange.request.codec.media_type)
    if fault == "stream_error":
        return json_response(exchange.protocol.build_error(500), 500, RETRY_AT_ONCE)
    body = exchange.protocol.build_body(exchange.request, response)
    if fault == "cut_stream":
        return Disconnect(utf8(dump_json(body)), media_type="application/json")
    if fault == "malformed":
        return Response(utf8(broken_json(body)), media_type="application/json")
    return json_response(body)


def _encode_stream(exchange: Exchange, response: ModelResponse, fault: str | None) -> bytes:
    codec = exchange.request.codec
    preamble = exchange.protocol.build_preamble()
    if not fault:
        return codec.encode(preamble + exchange.protocol.build_stream(exchange.request, response))
    events = preamble + exchange.protocol.build_cut_stream(exchange.request, response)
    if fault == "malformed":
        return codec.encode_malformed(events)
    if fault == "cut_stream":
        return codec.encode_cut(events)
    return codec.encode_failed(events, exchange.protocol.build_error_event())
