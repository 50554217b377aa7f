"""The requests that Gemini's generateContent answers with a 400."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator.jsontext import brief
from evaluator.protocols.gemini.requests import Parts, field, repeated, turns
from evaluator.protocols.shapes import text_at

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
