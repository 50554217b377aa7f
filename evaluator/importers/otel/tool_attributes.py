"""Reads the attributes of a tool's span, under the names of any instrumentation or version."""

import re
from typing import Any

from evaluator.importers.formats import langchain
from evaluator.importers.otel.exports import Span, first_text, first_value
from evaluator.importers.otel.failures import is_paused, unflagged_exception
from evaluator.importers.otel.model_attributes import ADK, INPUT_KEYS, OUTPUT_KEYS, Attributes, messages_at
from evaluator.importers.otel.parts import describe_unread
from evaluator.importers.otel.reprs import is_printed, parse_printed
from evaluator.importers.otel.steps import SpanStep
from evaluator.importers.otel.values import captured_text, decode, result_text
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object
from evaluator.trace.result_values import parse_result_value

TOOL_NAME_KEYS = ("gen_ai.tool.name", "tool.name", "mcp.tool.name", "ai.toolCall.name")
_CALL_ID_KEYS = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_ARGUMENT_KEYS = (
    "gen_ai.tool.call.arguments",
    ADK + "tool_call_args",
    "tool_arguments",
    "ai.toolCall.args",
    "gen_ai.tool.input",
    "gen_ai.tool.args",
    "input.value",
    "traceloop.entity.input",
    "tool.input",
    "tool.arguments",
)
_RESULT_KEYS = (
    "gen_ai.tool.call.result",
    ADK + "tool_response",
    "tool_response",
    "ai.toolCall.result",
    "gen_ai.tool.output",
    "gen_ai.output",
    "output.value",
    "traceloop.entity.output",
    "tool.output",
    "tool.result",
)
# Attributes that we don't know, and that by their names may hold the arguments or the result.
_POSSIBLE_ARGUMENT_KEY = re.compile(r"(?:^|[._])(?:args|arguments|inputs?|params)$")
_POSSIBLE_RESULT_KEY = re.compile(r"(?:^|[._])(?:result|outputs?|response|return_value)$")


def fill_tool_step(step: SpanStep, span: Span, attributes: Attributes) -> None:
    """Fill in the step of a tool. Raises UnreadableLog."""
    step.name = _tool_name(span, attributes)
    step.call_id = first_text(attributes, *_CALL_ID_KEYS)
    step.paused = is_paused(span)
    arguments, result = _raw_arguments_and_result(span, attributes)
    if tool_message := _langchain_tool_message(result):
        result = tool_message["content"]
        step.call_id = step.call_id or first_text(tool_message, "tool_call_id")
        if tool_message.get("status") == "error" and step.error is None:
            step.error = ""
    arguments = _unwrap_kwargs(_parse_python(arguments), attributes)
    step.arguments = captured_text(arguments) or _arguments_in_messages(attributes)
    step.result = result_text(result)
    if step.result is None and (outputs := messages_at(attributes, OUTPUT_KEYS, "tool")):
        step.result = outputs[0].text
    if step.result in (None, "", "null", "None") and step.error is None:
        step.error = unflagged_exception(span)
    if not step.arguments:
        step.unread += _unknown_attributes(attributes, _POSSIBLE_ARGUMENT_KEY, _ARGUMENT_KEYS)
    if step.result is None:
        step.unread += _unknown_attributes(attributes, _POSSIBLE_RESULT_KEY, _RESULT_KEYS)


def _unknown_attributes(
    attributes: Attributes, pattern: re.Pattern[str], known: tuple[str, ...]
) -> list[str]:
    keys = [
        key
        for key in attributes
        if key not in known and not key.startswith("langfuse.") and pattern.search(key)
    ]
    return [describe_unread("the attribute", key) for key in keys if decode(captured_text(attributes[key]))]


def _parse_python(arguments: Any) -> Any:
    """Parse arguments that LangChain logged with `str`, alone or as the only `input`."""
    fields = as_object(decode(arguments))
    text = fields["input"] if fields.keys() == {"input"} else arguments
    if text == "{}":
        return {}
    if isinstance(text, str) and text.startswith("{'"):
        return as_object(parse_result_value(text)) or arguments
    return arguments


def _tool_name(span: Span, attributes: Attributes) -> str:
    from_span = span.name.removeprefix("execute_tool").removeprefix("tools/call").removesuffix(".tool")
    name = first_text(attributes, *TOOL_NAME_KEYS, "traceloop.entity.name") or from_span.strip()
    if not name:
        raise UnreadableLog("it ran a tool without naming it. Record gen_ai.tool.name")
    return name


def _raw_arguments_and_result(span: Span, attributes: Attributes) -> tuple[Any, Any]:
    """Return a tool's arguments and result from the attributes, or else from the events."""
    arguments = first_value(attributes, *_ARGUMENT_KEYS)
    result = first_value(attributes, *_RESULT_KEYS)
    # ADK writes "{}" for whatever it was told not to capture.
    if attributes.get(ADK + "tool_response") == arguments == result == "{}":
        arguments = result = None
    for event in span.events:
        if event.name == "gen_ai.tool.message" and arguments is None:
            arguments = event.fields.get("content")
        elif event.name == "gen_ai.choice" and result is None:
            result = event.fields.get("message")
    return arguments, result


def _unwrap_kwargs(arguments: Any, attributes: Attributes) -> Any:
    """Return a tool's own arguments, where a Python call's `args` and `kwargs` were recorded."""
    call = as_object(decode(arguments))
    if "kwargs" not in call or not call.keys() & {"args", "input_str"}:
        return arguments
    if call.get("inputs"):
        return call["inputs"]
    if not call.get("args"):
        return call["kwargs"]
    # Positional arguments have no names, unless the span lists the parameters in order, as smolagents does.
    parameters = as_object(decode(attributes.get("tool.parameters")))
    if "type" in parameters or not isinstance(call["args"], list) or len(call["args"]) > len(parameters):
        return None
    return dict(zip(parameters, call["args"], strict=False)) | as_object(call["kwargs"])


def _langchain_tool_message(result: Any) -> dict[str, Any] | None:
    """Return the fields of a result that is LangChain's ToolMessage."""
    is_repr = isinstance(result, str) and is_printed(result)
    fields = as_object(parse_printed(result) if is_repr else decode(result))
    if fields.keys() == {"output", "kwargs"}:  # OpenLLMetry's wrapper.
        fields = as_object(fields["output"])
    fields = langchain.as_chat_message(fields)
    if "tool_call_id" in fields and "content" in fields:
        return fields
    return None


def _arguments_in_messages(attributes: Attributes) -> str:
    for message in messages_at(attributes, INPUT_KEYS, "user"):
        if message.calls:
            return message.calls[0].arguments
    return ""
