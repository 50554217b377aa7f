"""Finds a conversation's messages in what surrounds them, such as a request with its response."""

from typing import Any

from evaluator.importers.formats import adk, langchain, vercel_ai
from evaluator.importers.formats.common import Json, unknown_content
from evaluator.importers.formats.registry import is_message
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, content_text, objects_in, text_at

_INPUT_KEYS = ("messages", "contents", "input")
_OUTPUT_KEYS = ("choices", "candidates", "output", "response", "completion")
# Keys of an object that holds the request's fields. The last three are LangGraph's, around a thread's state.
_REQUEST_KEYS = ("request", "input", "values", "channel_values", "state")


def has_messages(data: Any) -> bool:
    """Say whether this holds messages in a known format."""
    messages = _input(data)
    if isinstance(data, dict) and isinstance(messages, str):
        # A plain prompt could be anything, so the response decides.
        response = response_fields(data)
        messages = _first_filled(response, _OUTPUT_KEYS)
        if not isinstance(messages, list):
            messages = _framework_output(data, response)
    return isinstance(messages, list) and any(map(is_message, messages))


def request_fields(envelope: Json) -> Json:
    """Return the request's fields. They are at the top, or under a key such as `request`, or its `body`."""
    messages = _first_filled(envelope, _INPUT_KEYS)
    if messages and not isinstance(messages, dict):
        return envelope
    if any(map(adk.is_item, objects_in(envelope.get("events")))):
        return envelope | {"messages": envelope["events"]}
    holder = as_object(_first_filled(envelope, _REQUEST_KEYS))
    request = envelope | (as_object(_first_filled(holder, ("body", "inputBodyJson"))) or holder)
    if request.get("prompt") and not (request.get("messages") or request.get("contents")):
        return request | {"messages": request["prompt"]}
    return request


def response_fields(envelope: Json) -> Json:
    """Return the response's fields. They are at the top, under an output key, or under its `body`."""
    response = as_object(_first_filled(envelope, _OUTPUT_KEYS))
    if "messages" in response:  # The Vercel AI SDK keeps the provider's last body beside them.
        return response
    return as_object(_first_filled(response, ("body", "outputBodyJson"))) or response or envelope


def all_messages(data: Any, response: Json) -> list[Json]:
    """Return the request's messages, followed by the response's. Raises UnreadableLog."""
    messages = _input(data)
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list):
        raise unknown_content("the list of messages", messages)
    envelope = as_object(data)
    output = _framework_output(envelope, response)
    if vercel_ai.step_messages(envelope) and text_at(messages[-1], "role") == "assistant":
        output = []  # The messages beside the steps already have them.
    elif not output and (response is not envelope or _first_filled(envelope, _OUTPUT_KEYS)):
        output = _output(response)
    messages = _join(messages, output)
    for message in messages:
        if not isinstance(message, dict):
            raise unknown_content("the message", message)
    return messages


def _first_filled(fields: Json, keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key)), None)


def _input(data: Any) -> Any:
    """Return what stands in the place of the request's messages, unchecked."""
    if not isinstance(data, dict):
        return data
    request = request_fields(data)
    messages = _first_filled(request, _INPUT_KEYS)
    if messages is None or is_message(data):
        return None
    if "contents" in request and isinstance(messages, list):
        # Gemini lets a user's message leave out its role.
        return [{"role": "user", **item} if "parts" in as_object(item) else item for item in messages]
    return messages


def _framework_output(envelope: Json, response: Json) -> list[Any]:
    """Return the messages that a framework's run returned, unchecked."""
    if steps := vercel_ai.step_messages(response) or vercel_ai.step_messages(envelope):
        return steps
    if response is envelope:
        return []
    messages = response.get("messages") or as_object(response.get("response")).get("messages")
    return messages if isinstance(messages, list) else []


def _output(response: Json) -> list[Any]:
    """Return the response's messages, unchecked."""
    if is_message(response):
        return [response]
    output = _first_filled(response, _OUTPUT_KEYS)
    if not output:
        known_keys = (*_INPUT_KEYS, *_OUTPUT_KEYS, "request", "error")
        if not response or any(key in response for key in known_keys):
            return []
        # It may be a reply in an unknown shape, which the format's reader must see and refuse.
        output = response
    for key, message_key in (("choices", "message"), ("candidates", "content")):
        if output is response.get(key):
            if not isinstance(output, list) or len(output) > 1:
                raise UnreadableLog(f'the response has several "{key}". Keep the one that the agent used')
            return [as_object(output[0]).get(message_key) or output[0]]
    if isinstance(output, str):
        return [{"role": "assistant", "content": output}]
    if isinstance(output, list):
        return output
    if not is_message(output) and is_message(as_object(output).get("message")):
        return [output["message"]]
    return [output]


def _join(messages: list[Any], output: list[Any]) -> list[Any]:
    """Return the history with the output, which may repeat some or all of it, as a graph's does."""
    if _ends_with(messages, output):
        return messages
    if output[: len(messages)] == messages:
        return output
    # The output may repeat the user's last message in another form, so look for it by its text.
    question = _user_text(messages[-1]) if len(output) > 1 else ""
    repeats = [index for index, message in enumerate(output) if question and _user_text(message) == question]
    if not repeats:
        return messages + output
    output_has_whole_history = repeats[-1] >= len(messages) - 1
    if output_has_whole_history:
        return output
    return messages + output[repeats[-1] + 1 :]


def _user_text(message: Any) -> str:
    fields = langchain.as_chat_message(as_object(message))
    return content_text(fields.get("content")) if fields.get("role") == "user" else ""


def _ends_with(messages: list[Any], output: list[Any]) -> bool:
    """Say whether the history already has the output. Some logs keep it in both places."""
    if messages[-len(output) :] == output:
        return True
    if len(output) != 1:
        return False
    reply = _plain_reply(output[0])
    return reply is not None and reply == _plain_reply(messages[-1])


def _plain_reply(message: Any) -> str | None:
    """Return the text of an assistant's message that holds nothing but text."""
    fields = langchain.as_chat_message(as_object(message))
    if fields.get("role") != "assistant" or fields.get("tool_calls") or fields.get("function_call"):
        return None
    content = fields.get("content")
    if isinstance(content, list) and not all(text_at(part, "text") for part in content):
        return None
    return content_text(content) or None
