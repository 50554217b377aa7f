"""Answers that come from the case's script."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from starlette.responses import Response

from evaluator._util.http import Disconnect, Hang, broken_json, json_response
from evaluator._util.json import as_text, dump_json, utf8
from evaluator._util.timeout import time_limit
from evaluator.errors import Source
from evaluator.protocols import ModelResponse, UnsupportedResponse
from evaluator.protocols.common import input_tokens, tokens_in
from evaluator.provider.exchange import RETRY_AT_ONCE, Exchange
from evaluator.suite.config.case import ScriptStep
from evaluator.suite.expressions import EvaluationError, evaluate, render
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, Problem, Recorder
from evaluator.trace.messages import RequestedCall, Usage

# Which step of a script answers a request, and which were left over.


_CASE = 0


class Script:
    """Scripts are numbered by their turn; the case's own is 0."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._scripts = [case.config.script, *(turn.script for turn in case.turns)]
        self._uses: Counter[tuple[int, int]] = Counter()
        self._first_left = [0] * len(self._scripts)

    @property
    def exists(self) -> bool:
        return any(self._scripts)

    def _used_up(self, script: int, index: int) -> bool:
        return self._uses[script, index] == self._scripts[script][index].times

    def take(self, turn: int, variables: Mapping[str, Any]) -> ScriptStep | None:
        """Raises EvaluationError."""
        for script in (turn, _CASE):
            steps = self._scripts[script]
            while self._first_left[script] < len(steps) and self._used_up(script, self._first_left[script]):
                self._first_left[script] += 1
            for index in range(self._first_left[script], len(steps)):
                step = steps[index]
                if self._used_up(script, index):
                    continue
                if step.when is None or evaluate(step.when, variables, step.at("when")):
                    self._uses[script, index] += 1
                    return step
        return None

    def unused(self) -> Iterator[tuple[str, Source]]:
        """An agent that quit early has proved nothing, unless the case says how many requests it makes."""
        counted = {turn or _CASE for turn, expected in self._case.expectations if expected.has("model_calls")}
        if _CASE in counted or not self.exists:
            return
        if not self._uses and not counted:
            yield (
                "the agent never asked the model anything. Does it read the provider's base URL from the "
                'environment? If it needs no model here, expect "model_calls: 0"',
                next(filter(None, self._scripts))[0].at(),
            )
            return
        for script, steps in enumerate(self._scripts):
            if script not in counted:
                yield from self._left_over(script, steps)

    def _left_over(self, script: int, steps: tuple[ScriptStep, ...]) -> Iterator[tuple[str, Source]]:
        advice = 'If that is right, mark the step "optional: true" or expect "model_calls"'
        uses = [self._uses[script, index] for index in range(len(steps))]
        if script != _CASE and not any(uses) and not all(step.optional for step in steps):
            yield f"the script of turn {script} was never used. {advice}", steps[0].at()
            return
        for step, used in zip(steps, uses, strict=True):
            if step.call and step.when is None and not step.optional and used < (step.times or 1):
                names = " and ".join(call.name for call in step.call)
                yield f"the agent stopped before the script's step that calls {names}. {advice}", step.at()
                return


# Answers that come from the case's script.


_LAST_TOOL = ("name", "args", "ok", "result", "error_code")


class ScriptedSource:
    checks_requests = True

    def __init__(self, case: Case, recorder: Recorder, state: Callable[[], Any], deadline: float) -> None:
        self._case = case
        self._script = Script(case)
        self._recorder = recorder
        self._state = state
        self._deadline = deadline
        self._requests = 0

    async def answer(self, exchange: Exchange) -> Response:
        self._requests += 1
        variables = self._variables(exchange)
        try:
            with time_limit(self._deadline - time.monotonic()):
                step = self._script.take(self._recorder.turn, variables)
                if step is None:
                    return exchange.give_up(
                        "script_exhausted", self._why_exhausted(), self._case.config.at("script")
                    )
                answer = _answer_of(step, exchange, variables)
        except EvaluationError as error:
            return exchange.give_up("evaluation_error", str(error), error.source)
        if step.delay:
            await asyncio.sleep(step.delay)
        if step.error:
            return exchange.error(step.error)
        try:
            response = _faulty(step.fault, exchange, answer) if step.fault else _whole(exchange, answer)
        except UnsupportedResponse as error:
            return exchange.give_up("evaluation_error", f"{step.at('stop')}: {error}", step.at("stop"))
        self._recorder.add(
            ModelAnswer(
                request=exchange.number,
                text=answer.text,
                calls=answer.calls,
                stop=None if step.fault else answer.stop,
                fault=step.fault,
                usage=answer.usage,
            )
        )
        return response

    def finish(self) -> None:
        for message, (file, line) in self._script.unused():
            self._recorder.add(Problem(check="script_unused", message=message, file=file, line=line))

    def _variables(self, exchange: Exchange) -> dict[str, Any]:
        recorder, messages = self._recorder, exchange.request.messages
        return {
            "user": recorder.user,
            "turn": recorder.turn,
            "model": exchange.request.model,
            "system": "\n".join(message.text for message in messages if message.role == "system"),
            "state": self._state(),
            "last_tool": {key: getattr(recorder.last_call, key, None) for key in _LAST_TOOL},
        }

    def _why_exhausted(self) -> str:
        if not self._script.exists:
            return (
                'the agent asked the model, but the case has no script. Add "script" with its answers, '
                "or record a real model's with --model record"
            )
        last = self._recorder.last_call
        after = f" after {last.name} {'succeeded' if last.ok else 'failed'}" if last else ""
        return (
            f"no step of the script answers model request {self._requests}, made in turn "
            f"{self._recorder.turn}{after}. Add a step, or see why the agent asked again"
        )


def _answer_of(step: ScriptStep, exchange: Exchange, variables: dict[str, Any]) -> ModelResponse:
    text = as_text(render(step.say, variables, step.at("say")))
    calls = tuple(
        RequestedCall(
            exchange.protocol.new_call_id(),
            as_text(render(call.name, variables, call.at("name"))),
            as_text(render({} if call.args is None else call.args, variables, call.at("args"))),
        )
        for call in step.call
    )
    if step.usage:
        usage = Usage(step.usage.input, step.usage.output)
    else:
        written = len(text) + sum(len(call.name) + len(call.arguments) for call in calls)
        usage = Usage(input_tokens(exchange.request.messages), tokens_in(written))
    return ModelResponse(
        text, calls, step.stop or ("tool_use" if calls else "end_turn"), usage, lost=bool(step.fault)
    )


def _stream(exchange: Exchange, frames: list[bytes], cut: bool = False) -> Response:
    body, media_type = exchange.protocol.stream_body(exchange.request, frames, cut)
    return Response(body, media_type=media_type)


def _whole(exchange: Exchange, answer: ModelResponse) -> Response:
    if exchange.request.stream:
        return _stream(exchange, exchange.protocol.answer_frames(exchange.request, answer))
    return json_response(exchange.protocol.answer_body(exchange.request, answer))


def _faulty(fault: str, exchange: Exchange, answer: ModelResponse) -> Response:
    protocol, request = exchange.protocol, exchange.request
    if fault == "hang":
        return Hang()
    if fault == "disconnect":
        return Disconnect()
    if request.stream:
        start = protocol.cut_frames(request, answer)
        if fault == "malformed":
            # A client may skip a frame whose event it doesn't know, so a real frame is cut short.
            return _stream(exchange, [*start[:-1], start[-1].rstrip()[:-2] + b"\n\n"])
        if fault == "cut_stream":
            return _stream(exchange, start, cut=True)
        return _stream(exchange, [*start, protocol.error_frame()])
    if fault == "stream_error":
        return json_response(protocol.error_body(500), 500, RETRY_AT_ONCE)
    body = protocol.answer_body(request, answer)
    if fault == "cut_stream":
        return Disconnect(utf8(dump_json(body)), media_type="application/json")
    return Response(utf8(broken_json(body)), media_type="application/json")
