"""What surrounds the messages: nothing, an object, or a logged request with its response."""

from typing import Any

from evaluator.importers.formats.recording import Json, not_understood
from evaluator.importers.transcript import UnreadableLog
from evaluator.protocols.shapes import as_object, content_text, text_at

_ROLES = ("system", "developer", "user", "assistant", "tool", "function", "model")
_SENT = ("messages", "contents", "input")
_RECEIVED = ("choices", "candidates", "output", "response", "completion")


def is_message(data: Any) -> bool:
    if not isinstance(data, dict) or "messages" in data:
        return False
    kind = text_at(data, "type")
    is_item = kind.endswith(("_call", "_call_output")) and ("call_id" in data or "id" in data)
    return data.get("role") in _ROLES or is_item or (kind == "reasoning" and "summary" in data)


def sent_and_received(data: Any) -> tuple[Any, Any]:
    """Where messages may be. Nothing is checked."""
    if not isinstance(data, dict):
        return data, None
    request = _request(data)
    sent = _first(request, _SENT)
    if sent is None or is_message(data):
        return None, None
    if "contents" in request and isinstance(sent, list):
        sent = [{"role": "user", **each} if "parts" in as_object(each) else each for each in sent]
    return sent, _first(_response(data), _RECEIVED) if isinstance(sent, str) else None


def open_envelope(data: Any) -> tuple[Json, list[Any], Json]:
    """The request, the messages with the response's at their end, and the response."""
    sent = sent_and_received(data)[0]
    if not isinstance(sent, (str, list)):
        raise not_understood("the list of messages", sent)
    messages = [{"role": "user", "content": sent}] if isinstance(sent, str) else sent
    holder = as_object(data)
    response = _response(holder)
    answer = _answer(response)
    # Some logs keep the answer both in the history and beside it.
    repeated = messages[-len(answer) :] == answer or (
        len(answer) == 1 and _reply(answer[0]) is not None and _reply(answer[0]) == _reply(messages[-1])
    )
    return _request(holder), messages if repeated else messages + answer, response


def _first(holder: Json, keys: tuple[str, ...]) -> Any:
    return next((holder[key] for key in keys if holder.get(key)), None)


def _request(holder: Json) -> Json:
    request = as_object(holder.get("request"))
    return holder if _first(holder, _SENT) else {**holder, **(as_object(request.get("body")) or request)}


def _response(holder: Json) -> Json:
    inner = as_object(_first(holder, _RECEIVED))
    return as_object(inner.get("body")) or inner or holder


def _answer(response: Json) -> list[Any]:
    if is_message(response):
        return [response]
    given = _first(response, _RECEIVED)
    for key, inner in (("choices", "message"), ("candidates", "content")):
        if given and given is response.get(key):
            if not isinstance(given, list) or len(given) > 1:
                raise UnreadableLog(f'the response has several "{key}". Keep the one that the agent used')
            return [as_object(given[0]).get(inner) or given[0]]
    if isinstance(given, str):
        return [{"role": "assistant", "content": given}]
    if given:
        return given if isinstance(given, list) else [given]
    is_bare = any(key in response for key in (*_SENT, *_RECEIVED, "request", "error"))
    return [] if is_bare or not response else [response]


def _reply(message: Any) -> str | None:
    fields = as_object(message)
    content = fields.get("content")
    parts = content if isinstance(content, list) else []
    if fields.get("role") != "assistant" or fields.get("tool_calls") or fields.get("function_call"):
        return None
    return content_text(content) or None if all(text_at(part, "text") for part in parts) else None
