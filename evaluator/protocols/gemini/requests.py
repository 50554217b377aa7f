"""Gemini's contents and tools in neutral form. Nothing here refuses its input."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

from evaluator.conversation import Message, RequestedCall, ToolOffer
from evaluator.jsontext import as_text, json_or_text
from evaluator.protocols.shapes import as_object, objects_in, text_at

Parts = list[tuple[str, dict[str, Any]]]
"""Parts, each with its place in the request."""
# A response must be an object, so each client puts a tool's value under a key of its choice.
_WRAPPERS = ("output", "result", "return_value", "content", "error")


@cache
def _snake_case(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


def field(holder: Any, key: str) -> Any:
    """The API takes each key in camelCase or in snake_case."""
    fields = as_object(holder)
    return fields.get(key, fields.get(_snake_case(key)))


def repeated(value: Any) -> Any:
    """The API takes a lone object for a list of one."""
    return [value] if isinstance(value, dict) else value


def turns(contents: Any) -> Iterator[tuple[bool, Parts]]:
    """Whether the model spoke, and the parts. Clients keep a streamed answer as one content a chunk."""
    numbered = enumerate(objects_in(repeated(contents)))
    for by_model, run in groupby(numbered, key=lambda each: each[1].get("role") == "model"):
        parts = [
            (f"contents.{index}.parts.{number}", part)
            for index, content in run
            for number, part in enumerate(_parts(content))
        ]
        yield by_model, parts


def read_messages(
    contents: Any, system: Any = None, issued: Sequence[RequestedCall] = ()
) -> tuple[Message, ...]:
    """Ids are optional here. A call that lost its id gets it back from `issued`, or else a made-up one."""
    prompt = system if isinstance(system, str) else "\n".join(filter(None, map(_text, _parts(system))))
    read = [Message("system", prompt)] if prompt else []
    spoken = [(by_model, [part for _, part in parts]) for by_model, parts in turns(contents)]
    sent = [_calls(parts) if by_model else [] for by_model, parts in spoken]
    identified = iter(_identified([call for calls in sent for call in calls], issued))
    waiting: list[tuple[RequestedCall, str]] = []
    for (by_model, parts), calls in zip(spoken, sent, strict=True):
        if by_model:
            known = tuple(next(identified) for _ in calls)
            waiting = [(call, own.id) for call, own in zip(calls, known, strict=True)]
            read.append(Message("assistant", "".join(map(_text, parts)), known))
            continue
        responses = objects_in([field(part, "functionResponse") for part in parts])
        read += [_result(response, _take_id(response, waiting)) for response in responses]
        if not responses or len(responses) < len(parts):
            read.append(Message("user", "\n".join(filter(None, map(_text, parts)))))
    return tuple(read)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """A built-in tool, such as googleSearch, has no name, so it goes by its key."""
    offers: list[ToolOffer] = []
    for tool in objects_in(repeated(tools)):
        for declared in objects_in(repeated(field(tool, "functionDeclarations"))):
            schema = field(declared, "parametersJsonSchema") or declared.get("parameters")
            offers.append(ToolOffer(text_at(declared, "name"), text_at(declared, "description"), schema))
        offers += [ToolOffer(key) for key in tool if not key.startswith("function") and tool[key] is not None]
    return tuple(offers)


def _parts(content: Any) -> list[dict[str, Any]]:
    return objects_in(repeated(as_object(content).get("parts")))


def _text(part: dict[str, Any]) -> str:
    return "" if part.get("thought") is True else text_at(part, "text")


def _calls(parts: list[dict[str, Any]]) -> list[RequestedCall]:
    return [
        RequestedCall(text_at(call, "id"), text_at(call, "name"), as_text(call.get("args") or {}))
        for call in objects_in([field(part, "functionCall") for part in parts])
    ]


def _identified(calls: list[RequestedCall], issued: Sequence[RequestedCall]) -> list[RequestedCall]:
    """Matches from the end, since an agent that shortens its history drops the start."""
    kept = {call.id for call in calls} & {call.id for call in issued}
    free = [call for call in reversed(issued) if call.id not in kept]
    known = list(calls)
    for index, call in reversed(list(enumerate(calls))):
        if call.id in kept:
            continue
        named, args = [each for each in free if each.name == call.name], json_or_text(call.arguments)
        same = (each for each in named if json_or_text(each.arguments or "{}") == args)
        if origin := next(same, named[0] if named else None):
            free.remove(origin)
        known[index] = replace(call, id=origin.id if origin else call.id or f"{call.name}-{index + 1}")
    return known


def _take_id(response: dict[str, Any], waiting: list[tuple[RequestedCall, str]]) -> str:
    """A response answers the call with its id, or else the first with its name, or else the first."""
    given, name = text_at(response, "id"), text_at(response, "name")
    if not waiting:
        return given or name
    best = max(
        waiting, key=lambda each: (bool(given) and given in (each[0].id, each[1]), each[0].name == name)
    )
    waiting.remove(best)
    return best[1]


def _result(response: dict[str, Any], call_id: str) -> Message:
    value = response.get("response", {})
    failed = bool(as_object(value).get("error"))
    # The Vercel AI SDK repeats the tool's name beside its value.
    keys = [key for key, item in as_object(value).items() if (key, item) != ("name", response.get("name"))]
    if len(keys) == 1 and keys[0] in _WRAPPERS:
        value = value[keys[0]]
    return Message("tool", as_text(value), call_id=call_id, is_error=failed)
