"""Reads the attributes of a model's or an agent's span, under the names of any instrumentation or version."""

import re
from dataclasses import replace
from typing import Any

from evaluator.importers.otel.exports import Span, SpanEvent, first_text, first_value
from evaluator.importers.otel.messages import broken_messages, read_messages, read_tools
from evaluator.importers.otel.parts import UNREAD, SpanMessage, is_part, unread
from evaluator.importers.otel.payloads import SEVERAL_CHOICES, read_payload
from evaluator.importers.otel.steps import SpanStep, StepKind
from evaluator.importers.otel.values import captured_text, decode, indexed_objects, looks_like_json
from evaluator.protocols.common import as_object, objects_in
from evaluator.trace.messages import ToolOffer, Usage

Attributes = dict[str, Any]

# The attributes of Google's ADK start with this.
ADK = "gcp.vertex.agent."
# After a hand-off, ADK repeats the other agent's work in the user's role.
_ADK_HAND_OFF_PREFIXES = ("For context:\n[", "For context:[")

MODEL_NAME_KEYS = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
INPUT_KEYS = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
OUTPUT_KEYS = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_TOOL_LIST_KEYS = ("gen_ai.tool.definitions", "llm.tools", "llm.request.functions", "ai.prompt.tools")
_FINISH_REASON_KEYS = (
    "gen_ai.response.finish_reasons",
    "gen_ai.completion.0.finish_reason",
    "llm.finish_reason",
)
_INPUT_TOKEN_KEYS = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_OUTPUT_TOKEN_KEYS = (
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
)
_CACHED_TOKEN_KEYS = (
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
)

_RAW_INPUT_KEYS = ("input.value", "traceloop.entity.input")
_RAW_OUTPUT_KEYS = ("output.value", "traceloop.entity.output", "final_result")
# An attribute that we don't know, and that by its name may hold the answer.
_POSSIBLE_OUTPUT_KEY = re.compile(
    r"(?:^|[._])(?:outputs?|completions?|response|reply|answer)(?:[._](?:text|content|messages?))?$"
)
_KNOWN_OUTPUT_KEYS = (*OUTPUT_KEYS, *_RAW_OUTPUT_KEYS, ADK + "llm_response", "langfuse.observation.output")
_OUTPUT_ROLES = ("assistant", "tool", "user", "system", "thinking", "reasoning", UNREAD)


def fill_model_step(step: SpanStep, span: Span, attributes: Attributes) -> None:
    """Fill in the step of a model or an agent. Its messages come from the first place that has any."""
    adk_request = _adk_object(attributes, "llm_request")
    adk_response = _adk_object(attributes, "llm_response")
    adk_config = as_object(adk_request.get("config"))
    event_inputs, event_outputs = _messages_in_events(span)
    inputs = (
        messages_at(attributes, INPUT_KEYS, "user")
        or event_inputs
        or read_messages(adk_request.get("contents"), "user")
    )
    outputs = (
        messages_at(attributes, OUTPUT_KEYS, "assistant")
        or event_outputs
        or read_messages(adk_response.get("content"), "assistant")
        or _vercel_outputs(attributes)
        or _any_agent_outputs(attributes)
    )
    inputs = inputs or _raw_inputs(attributes)
    outputs = _complete_outputs(outputs, step.kind, attributes)
    step.unread = [message.text or "" for message in inputs + outputs if message.role == UNREAD]
    inputs = _join_text_to_calls(list(filter(_is_real_input, _understood(inputs))))
    step.inputs = _system_prompt(attributes, adk_config, inputs) + inputs
    step.outputs = _join_text_to_calls(list(filter(_has_content, _understood(outputs))))
    step.tools = _offered_tools(attributes) or read_tools(adk_config.get("tools"))
    step.name = first_text(attributes, *MODEL_NAME_KEYS)
    step.usage = _read_usage(attributes)
    step.wants_tool = "tool" in str(first_value(attributes, *_FINISH_REASON_KEYS)).lower()


def _complete_outputs(
    outputs: list[SpanMessage], kind: StepKind, attributes: Attributes
) -> list[SpanMessage]:
    """Return one answer's messages, with an UNREAD one for each thing that wasn't understood.

    If none of `outputs` was understood, the raw output is read in their place.
    """
    outputs = list(filter(_has_content, outputs))
    if not _understood(outputs):
        outputs = read_payload(first_value(attributes, *_RAW_OUTPUT_KEYS), "assistant") or outputs
    elif kind == "model":
        outputs = _first_choice(outputs, attributes)
    outputs = outputs or _unknown_outputs(attributes)
    unknown_roles = [message.role for message in outputs if message.role not in _OUTPUT_ROLES]
    return outputs + [unread("the role", role) for role in unknown_roles]


def _understood(messages: list[SpanMessage]) -> list[SpanMessage]:
    return [message for message in messages if message.role != UNREAD]


def _raw_inputs(attributes: Attributes) -> list[SpanMessage]:
    """Return the messages in the raw input. The rest, often a function's arguments, is ignored."""
    return _understood(read_payload(first_value(attributes, *_RAW_INPUT_KEYS), "user"))


def _first_choice(outputs: list[SpanMessage], attributes: Attributes) -> list[SpanMessage]:
    """Return a model's outputs without the alternatives that a request for several choices gave."""
    answers = [index for index, message in enumerate(outputs) if message.role == "assistant"]
    if len(answers) < 2:
        return outputs
    if _choice_count(attributes) > 1:
        return [*outputs[: answers[1]], SEVERAL_CHOICES]
    raw = as_object(decode(attributes.get("output.value")))
    if any(message.calls for message in outputs) or "output" in raw or "content" in raw:
        return outputs  # They are the items of one answer.
    return [*outputs, SpanMessage(UNREAD, "a response has several messages, which were read as one reply")]


def _choice_count(attributes: Attributes) -> int:
    """Return how many choices a response had: the highest count that any attribute shows."""
    parameters = as_object(decode(attributes.get("llm.invocation_parameters")))
    requested = first_text(attributes, "gen_ai.request.choice.count") or first_text(parameters, "n")
    reasons = decode(attributes.get("gen_ai.response.finish_reasons"))
    listed = objects_in(decode(attributes.get("gen_ai.output.messages")))
    listed += indexed_objects(attributes, "gen_ai.completion")
    stopped = [
        item for item in listed if item.get("finish_reason") in ("stop", "length") and _is_only_text(item)
    ]
    raw = as_object(decode(attributes.get("output.value")))
    return max(
        int(requested) if requested.isdecimal() and len(requested) < 4 else 0,
        len(reasons) if isinstance(reasons, list) else 0,
        len(stopped),
        len(objects_in(raw.get("choices") or raw.get("candidates"))),
    )


def _is_only_text(item: dict[str, Any]) -> bool:
    messages = read_messages(item, "assistant")
    return all(message.role == "assistant" and message.text and not message.calls for message in messages)


def _unknown_outputs(attributes: Attributes) -> list[SpanMessage]:
    return [
        unread("the attribute", key)
        for key, value in attributes.items()
        if key not in _KNOWN_OUTPUT_KEYS and _POSSIBLE_OUTPUT_KEY.search(key) and _holds_words(value)
    ]


def _holds_words(value: Any) -> bool:
    return (
        isinstance(value, (str, list, dict))
        and bool(decode(value))
        and bool(captured_text(value))
        and not str(value).isdecimal()
    )


def _join_text_to_calls(messages: list[SpanMessage]) -> list[SpanMessage]:
    """Put a text that stands right before calls into their message, so that it is never taken for a reply."""
    joined: list[SpanMessage] = []
    for message in messages:
        last = joined[-1] if joined else None
        if last and message.calls and not message.text and last.role == "assistant" and not last.calls:
            joined[-1] = replace(message, text=last.text)
        else:
            joined.append(message)
    return joined


def _is_real_input(message: SpanMessage) -> bool:
    return not (message.text or "").startswith(_ADK_HAND_OFF_PREFIXES)


def _has_content(message: SpanMessage) -> bool:
    return message.text is not None or bool(message.calls) or message.role == "tool"


def _system_prompt(
    attributes: Attributes, adk_config: dict[str, Any], inputs: list[SpanMessage]
) -> list[SpanMessage]:
    """Return the system prompt that is recorded beside the inputs, unless they start with one."""
    prompt = decode(attributes.get("gen_ai.system_instructions") or adk_config.get("system_instruction"))
    if not prompt or (inputs and inputs[0].role == "system"):
        return []
    return read_messages({"content": prompt}, "system")


def _offered_tools(attributes: Attributes) -> list[ToolOffer]:
    for key in _TOOL_LIST_KEYS:
        if tools := read_tools(indexed_objects(attributes, key) or attributes.get(key)):
            return tools
    return []


def messages_at(attributes: Attributes, keys: tuple[str, ...], default_role: str) -> list[SpanMessage]:
    """Return the messages under the first of these keys that has any."""
    for key in keys:
        value = indexed_objects(attributes, key) or decode(attributes.get(key))
        # LangSmith and others put the whole request or response there.
        is_payload = isinstance(value, dict) and not value.keys() & {"role", "content", "parts", "message"}
        read = read_payload if is_payload else read_messages
        if messages := read(value, default_role):
            return messages
    return []


def _adk_object(attributes: Attributes, name: str) -> dict[str, Any]:
    value = decode(attributes.get(ADK + name))
    if isinstance(value, str) and value.startswith("{"):
        raise broken_messages(value)
    return as_object(value)


def _messages_in_events(span: Span) -> tuple[list[SpanMessage], list[SpanMessage]]:
    """Return the inputs and the outputs that are recorded as events, on the span or in one attribute."""
    events = list(span.events)
    for fields in objects_in(decode(span.attributes.get("events"))):
        events.append(SpanEvent(first_text(fields, "event.name"), fields))
    inputs: list[SpanMessage] = []
    outputs: list[SpanMessage] = []
    for name, fields in events:
        body = as_object(decode(first_value(fields, "gen_ai.event.content", "body"))) or fields
        if name == "gen_ai.choice" and not body.get("index"):
            outputs += read_messages(body, "assistant")
        elif name == "gen_ai.choice":
            outputs.append(SEVERAL_CHOICES)
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            inputs += read_messages(body, default_role=name.split(".")[1])
    return inputs, outputs


def _vercel_outputs(attributes: Attributes) -> list[SpanMessage]:
    calls = attributes.get("ai.response.toolCalls")
    if looks_like_json(decode(calls)):
        raise broken_messages(calls)
    text = first_value(attributes, "ai.response.text", "ai.response.object", "ai.result.text")
    if not calls and not text:
        return []
    return read_messages({"content": text, "tool_calls": calls}, "assistant")


def _any_agent_outputs(attributes: Attributes) -> list[SpanMessage]:
    """Read any-agent's one attribute, which is a list of calls or else the reply."""
    output = attributes.get("gen_ai.output")
    if not output:
        return []
    is_calls = any(map(is_part, objects_in(decode(output))))
    return read_messages({"content": decode(output) if is_calls else captured_text(output)}, "assistant")


def _read_usage(attributes: Attributes) -> Usage | None:
    usage = Usage(
        input=_token_count(attributes, _INPUT_TOKEN_KEYS),
        output=_token_count(attributes, _OUTPUT_TOKEN_KEYS),
        cached=_token_count(attributes, _CACHED_TOKEN_KEYS),
    )
    if usage.input or usage.output:
        return usage
    return None


def _token_count(attributes: Attributes, keys: tuple[str, ...]) -> int:
    text = first_text(attributes, *keys)
    if text.isdecimal() and len(text) < 16:
        return int(text)
    return 0
