"""Reads and validates requests to Gemini's generateContent API."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

# Gemini's contents and tools in neutral form. Nothing here refuses its input.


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


# The requests that Gemini's generateContent answers with a 400.


# The last two are older spellings for a turn of function responses.
_ROLES = (None, "", "user", "model", "function", "tool")
_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}")
_NEEDS_SIGNATURES = re.compile(r"gemini-(?:[3-9]|[1-9][0-9])\b")


def validate_request(body: Any, model: str, sent_empty_answer: bool) -> Iterator[str]:
    """An agent that was sent an empty answer isn't blamed for sending it back without parts."""
    if not isinstance(body, dict):
        yield "The request body must be a JSON object with `contents`."
    contents = repeated(body.get("contents"))
    if not isinstance(contents, list) or not contents:
        yield "contents: required. Give a list of at least one object with `role` and `parts`."
    if not isinstance(field(body, "systemInstruction"), dict | None):
        yield 'systemInstruction: must have the form {"parts": [{"text": ...}]}.'
    yield from _tool_faults(repeated(body.get("tools")))
    for index, content in enumerate(contents):
        yield from _content_faults(f"contents.{index}", content, sent_empty_answer)
    spoken = list(turns(contents))
    yield from _pairing_faults(spoken)
    if _NEEDS_SIGNATURES.match(model):
        yield from _signature_faults(spoken)


def _tool_faults(tools: Any) -> Iterator[str]:
    if not isinstance(tools, list | None):
        yield "tools: must be a list of tools."
    names: set[str] = set()
    for index, tool in enumerate(tools or []):
        declared = repeated(field(tool, "functionDeclarations"))
        if (
            not isinstance(tool, dict)
            or tool.keys() & {"type", "name"}
            or not isinstance(declared, list | None)
        ):
            yield f'tools.{index}: must have the form {{"functionDeclarations": [{{"name": ...}}]}}.'
        for number, declaration in enumerate(declared or []):
            place, name = f"tools.{index}.functionDeclarations.{number}.name", text_at(declaration, "name")
            if not _TOOL_NAME.fullmatch(name):
                yield (
                    f"{place}: {brief(name)} is not a tool name. Begin with an ASCII letter or _, "
                    "and use up to 128 letters, digits, _, ., : or -."
                )
            if name in names:
                yield f"{place}: {brief(name)} is used twice. Give each tool its own name."
            names.add(name)


def _content_faults(place: str, content: Any, sent_empty_answer: bool) -> Iterator[str]:
    if not isinstance(content, dict):
        yield f"{place}: must be an object with `role` and `parts`."
    role, parts = content.get("role"), repeated(content.get("parts"))
    if role not in _ROLES:
        yield f"{place}.role: {brief(role)} is not a role here. Use user or model."
    if not parts and role == "model" and sent_empty_answer:
        return
    if not isinstance(parts, list) or not parts:
        yield f'{place}.parts: required. Give a list of at least one part, such as {{"text": ...}}.'
    for number, part in enumerate(parts):
        yield from _part_faults(f"{place}.parts.{number}", part, role == "model")


def _part_faults(place: str, part: Any, by_model: bool) -> Iterator[str]:
    """Unknown kinds of part pass: the provider keeps adding them. `type` marks another API's part."""
    if not isinstance(part, dict) or not part or "type" in part:
        yield f"{place}: must be an object with text, functionCall, functionResponse or media, and no `type`."
    if not isinstance(part.get("text"), str | None):
        yield f"{place}.text: must be text. Send data as JSON text."
    if (call := field(part, "functionCall")) is not None:
        if not by_model:
            yield f"{place}: a functionCall belongs in a content with role model."
        if not text_at(call, "name") or not isinstance(call.get("args"), dict | None):
            yield f"{place}.functionCall: needs a name, and args as an object. Send the call back as it came."
    if (response := field(part, "functionResponse")) is not None:
        if by_model:
            yield f"{place}: a functionResponse belongs in a content with role user."
        if not text_at(response, "name"):
            yield f"{place}.functionResponse.name: required. Give the name of the call that this answers."
        if not isinstance(response.get("response"), dict):
            yield f'{place}.functionResponse.response: must be an object, such as {{"output": ...}}.'


def _having(key: str, parts: Parts) -> Parts:
    return [(place, part) for place, part in parts if field(part, key) is not None]


def _pairing_faults(spoken: list[tuple[bool, Parts]]) -> Iterator[str]:
    calls: Parts = []
    # The empty turn at the end finds calls that nothing follows.
    for by_model, parts in [*spoken, (False, [])]:
        responses = _having("functionResponse", parts)
        if responses and not calls:
            yield (
                f"{responses[0][0]}: this functionResponse follows no functionCall. "
                "Send the model's content back, then the responses straight after it."
            )
        if not by_model and len(responses) != len(calls):
            yield (
                f"{calls[0][0]}: the turn has {len(calls)} functionCall parts, and the next has "
                f"{len(responses)} functionResponse parts. Answer every call once, even one that failed "
                "or was not run."
            )
        calls = _having("functionCall", parts)


def _signature_faults(spoken: list[tuple[bool, Parts]]) -> Iterator[str]:
    """Only the first call of each answer has one, and only answers since the user last spoke are checked."""
    for by_model, parts in reversed(spoken):
        if not by_model and len(_having("functionResponse", parts)) < len(parts):
            return
        for place, part in _having("functionCall", parts)[:1]:
            if not field(part, "thoughtSignature"):
                yield f"{place}: the functionCall has no thoughtSignature. Send the part back as it came."
