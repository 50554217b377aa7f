"""Turns one step of a script into a model's response, and writes that as HTTP."""

from typing import Any

from starlette.responses import Response

from evaluator._util.http import Disconnect, Hang, broken_json, json_response
from evaluator._util.json import as_text, dump_json, utf8
from evaluator.protocols import ModelResponse
from evaluator.protocols.common import estimate_input_tokens, estimate_tokens
from evaluator.provider.exchange import RETRY_AT_ONCE, Exchange
from evaluator.provider.structured import UnfitAnswer, structured_response
from evaluator.suite.config.case import ScriptStep
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import FieldChooser
from evaluator.trace.messages import STOCK_REASONING, RequestedCall, Usage

_LAST_TOOL_FIELDS = ("name", "args", "ok", "result", "error_code")


def step_variables(exchange: Exchange, state: Any) -> dict[str, Any]:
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


def render_step(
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
