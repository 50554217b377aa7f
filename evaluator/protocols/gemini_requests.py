"""Reads and validates requests to Gemini's generateContent API.

The readers accept any input. The validators yield what the real API would reject with a 400.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text
from evaluator.protocols.common import RuleError, as_object, get_field, join_lines, objects_in, text_at
from evaluator.protocols.tool_schemas import walk_schema
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

# A function response must be an object, so each client puts a tool's value under a key of its choice.
_RESULT_WRAPPERS = ("output", "result", "return_value", "content", "error")
# The last two are older spellings for a turn of function responses.
_ROLES = (None, "", "user", "model", "function", "tool")
_TOOL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}")
_NEEDS_SIGNATURES = re.compile(r"gemini-(?:[3-9]|[1-9][0-9])\b")


@dataclass(frozen=True, slots=True)
class _Turn:
    """Neighbouring contents from one side. Clients keep a streamed response as one content per chunk."""

    by_model: bool
    parts: dict[str, dict[str, Any]]
    """In order, by their place in the request."""

    def places_with(self, key: str) -> list[str]:
        return [place for place, part in self.parts.items() if get_field(part, key) is not None]

    def objects_at(self, key: str) -> list[dict[str, Any]]:
        return objects_in([get_field(part, key) for part in self.parts.values()])

    def texts(self) -> list[str]:
        return [read_text(part) for part in self.parts.values()]


@dataclass(frozen=True, slots=True)
class _PendingCall:
    """A call that has no response yet: as the agent sent it, and its id in the trace."""

    sent: RequestedCall
    id: str


def as_repeated_field(value: Any) -> Any:
    """Wrap a lone object in a list, since the API takes it for a list of one."""
    return [value] if isinstance(value, dict) else value


def read_messages(
    contents: Any, system: Any = None, issued: Sequence[RequestedCall] = ()
) -> tuple[Message, ...]:
    """Read a request's system instruction and contents in neutral form.

    Call ids are optional here. A call that lost its id gets it back from `issued`, or else a made-up one.
    """
    history = []
    if prompt := _read_system(system):
        history.append(Message("system", prompt))
    turns = _group_turns(contents)
    sent_calls = [call for turn in turns for call in _read_calls(turn)]
    restored_calls = iter(_restore_ids(sent_calls, issued))
    pending: list[_PendingCall] = []
    for turn in turns:
        if turn.by_model:
            pending = [_PendingCall(sent, next(restored_calls).id) for sent in _read_calls(turn)]
            calls = tuple(replace(call.sent, id=call.id) for call in pending)
            history.append(Message("assistant", "".join(turn.texts()), calls))
        else:
            history += _read_user_turn(turn, pending)
    return tuple(history)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """Read a request's tools in neutral form. A built-in one, such as googleSearch, is named by its key."""
    offers: list[ToolOffer] = []
    for tool in objects_in(as_repeated_field(tools)):
        for function in objects_in(as_repeated_field(get_field(tool, "functionDeclarations"))):
            schema = get_field(function, "parametersJsonSchema") or function.get("parameters")
            offers.append(ToolOffer(text_at(function, "name"), text_at(function, "description"), schema))
        offers += [ToolOffer(key) for key in tool if not key.startswith("function") and tool[key] is not None]
    return tuple(offers)


def read_parts(content: Any) -> list[dict[str, Any]]:
    """Return the parts of one content."""
    return objects_in(as_repeated_field(as_object(content).get("parts")))


def read_text(part: dict[str, Any]) -> str:
    """Return a part's text, unless it is a thought."""
    if part.get("thought") is True:
        return ""
    return text_at(part, "text")


def read_call(call: dict[str, Any]) -> RequestedCall:
    """Read a `functionCall` in neutral form. Its id may be empty."""
    return RequestedCall(text_at(call, "id"), text_at(call, "name"), as_text(call.get("args") or {}))


def _group_turns(contents: Any) -> list[_Turn]:
    turns: list[_Turn] = []
    for index, content in enumerate(objects_in(as_repeated_field(contents))):
        by_model = content.get("role") == "model"
        if not turns or turns[-1].by_model != by_model:
            turns.append(_Turn(by_model, {}))
        for number, part in enumerate(read_parts(content)):
            turns[-1].parts[f"contents.{index}.parts.{number}"] = part
    return turns


def _read_system(system: Any) -> str:
    if isinstance(system, str):
        return system
    return join_lines(read_text(part) for part in read_parts(system))


def _read_calls(turn: _Turn) -> list[RequestedCall]:
    if not turn.by_model:
        return []
    return [read_call(call) for call in turn.objects_at("functionCall")]


def _read_user_turn(turn: _Turn, pending: list[_PendingCall]) -> list[Message]:
    """Read a turn as its tool results, followed by a user message if it holds anything else."""
    responses = turn.objects_at("functionResponse")
    results = [_read_result(response, _pop_call_id(response, pending)) for response in responses]
    if results and len(results) == len(turn.parts):
        return results
    return [*results, Message("user", join_lines(turn.texts()))]


def _restore_ids(calls: list[RequestedCall], issued: Sequence[RequestedCall]) -> list[RequestedCall]:
    """Give each call the id that we issued it with.

    Matches from the end, since an agent that shortens its history drops the start.
    """
    intact_ids = {call.id for call in calls} & {call.id for call in issued}
    unmatched = [call for call in reversed(issued) if call.id not in intact_ids]
    restored = list(calls)
    pending = {index: call for index, call in enumerate(calls) if call.id not in intact_ids}
    # Equal arguments go first, so that a call of the agent's own doesn't take the id of an issued one.
    for any_arguments in (False, True):
        for index, call in reversed(list(pending.items())):
            if original := _find_original(call, unmatched, any_arguments):
                unmatched.remove(original)
                del pending[index]
                restored[index] = replace(call, id=original.id)
    for index, call in pending.items():
        restored[index] = replace(call, id=call.id or f"{call.name}-{index + 1}")
    return restored


def _find_original(
    call: RequestedCall, issued: list[RequestedCall], any_arguments: bool
) -> RequestedCall | None:
    """Find the first issued call with the same name, and the same arguments unless any will do."""
    same_name = [candidate for candidate in issued if candidate.name == call.name]
    args = json_or_text(call.arguments)
    for candidate in same_name:
        if any_arguments or candidate.args == args:
            return candidate
    return None


def _pop_call_id(response: dict[str, Any], pending: list[_PendingCall]) -> str:
    """Take a response's call from `pending`: the one with its id, or else its name, or else the first."""
    response_id = text_at(response, "id")
    name = text_at(response, "name")
    if not pending:
        return response_id or name

    def rank(call: _PendingCall) -> tuple[bool, bool]:
        has_id = bool(response_id) and response_id in (call.sent.id, call.id)
        return has_id, call.sent.name == name

    best = max(pending, key=rank)
    pending.remove(best)
    return best.id


def _read_result(response: dict[str, Any], call_id: str) -> Message:
    value = response.get("response", {})
    fields = as_object(value)
    # The Vercel AI SDK repeats the tool's name beside its value.
    keys = [key for key, item in fields.items() if (key, item) != ("name", response.get("name"))]
    if len(keys) == 1 and keys[0] in _RESULT_WRAPPERS:
        value = fields[keys[0]]
    return Message("tool", as_text(value), call_id=call_id, is_error=bool(fields.get("error")))


def validate_request(body: Any, model: str, sent_empty_response: bool) -> Iterator[str]:
    """Yield the errors in a request. If we sent an empty response, it may come back without parts."""
    if not isinstance(body, dict):
        yield "The request body must be a JSON object with `contents`."
    contents = as_repeated_field(body.get("contents"))
    if not isinstance(contents, list) or not contents:
        yield "contents: required. Give a list of at least one object with `role` and `parts`."
    if not isinstance(get_field(body, "systemInstruction"), dict | None):
        yield 'systemInstruction: must have the form {"parts": [{"text": ...}]}.'
    yield from _validate_tools(as_repeated_field(body.get("tools")))
    for index, content in enumerate(contents):
        yield from _validate_content(f"contents.{index}", content, sent_empty_response)
    turns = _group_turns(contents)
    yield from _validate_pairing(turns)
    if _NEEDS_SIGNATURES.match(model):
        yield from _validate_signatures(turns)


def validate_schemas(tools: Any, unknown_keys: Sequence[str]) -> Iterator[str]:
    """Yield an error for each key of JSON Schema in a tool's `parameters`, which take only a subset of it."""
    for index, tool in enumerate(objects_in(as_repeated_field(tools))):
        declarations = objects_in(as_repeated_field(get_field(tool, "functionDeclarations")))
        for number, declaration in enumerate(declarations):
            root = f"tools.{index}.functionDeclarations.{number}.parameters"
            for place, schema in walk_schema(root, declaration.get("parameters")):
                for key in unknown_keys:
                    if get_field(schema, key) is not None:
                        yield RuleError(
                            "tool_schema",
                            f"{place}: can't hold {key}. Remove it, or use parametersJsonSchema instead.",
                        )


def _validate_tools(tools: Any) -> Iterator[str]:
    if not isinstance(tools, list | None):
        yield "tools: must be a list of tools."
    names: set[str] = set()
    for index, tool in enumerate(tools or []):
        declarations = as_repeated_field(get_field(tool, "functionDeclarations"))
        has_gemini_form = isinstance(tool, dict) and not tool.keys() & {"type", "name"}
        if not has_gemini_form or not isinstance(declarations, list | None):
            yield f'tools.{index}: must have the form {{"functionDeclarations": [{{"name": ...}}]}}.'
        for number, declaration in enumerate(declarations or []):
            place = f"tools.{index}.functionDeclarations.{number}.name"
            name = text_at(declaration, "name")
            if not _TOOL_NAME.fullmatch(name):
                yield (
                    f"{place}: {brief(name)} is not a tool name. Begin with an ASCII letter or _, "
                    "and use up to 128 letters, digits, _, ., : or -."
                )
            if name in names:
                yield f"{place}: {brief(name)} is used twice. Give each tool its own name."
            names.add(name)


def _validate_content(place: str, content: Any, sent_empty_response: bool) -> Iterator[str]:
    if not isinstance(content, dict):
        yield f"{place}: must be an object with `role` and `parts`."
    role = content.get("role")
    parts = as_repeated_field(content.get("parts"))
    if role not in _ROLES:
        yield f"{place}.role: {brief(role)} is not a role here. Use user or model."
    if not parts and role == "model" and sent_empty_response:
        return
    if not isinstance(parts, list) or not parts:
        yield f'{place}.parts: required. Give a list of at least one part, such as {{"text": ...}}.'
    for number, part in enumerate(parts):
        yield from _validate_part(f"{place}.parts.{number}", part, role == "model")


def _validate_part(place: str, part: Any, by_model: bool) -> Iterator[str]:
    """Validate one part. Unknown kinds pass, but a `type` key marks another API's part."""
    if not isinstance(part, dict) or not part or "type" in part:
        yield f"{place}: must be an object with text, functionCall, functionResponse or media, and no `type`."
    if not isinstance(part.get("text"), str | None):
        yield f"{place}.text: must be text. Send data as JSON text."
    if (call := get_field(part, "functionCall")) is not None:
        if not by_model:
            yield f"{place}: a functionCall belongs in a content with role model."
        if not text_at(call, "name") or not isinstance(call.get("args"), dict | None):
            yield f"{place}.functionCall: needs a name, and args as an object. Send the call back as it came."
    if (response := get_field(part, "functionResponse")) is not None:
        if by_model:
            yield f"{place}: a functionResponse belongs in a content with role user."
        if not text_at(response, "name"):
            yield f"{place}.functionResponse.name: required. Give the name of the call that this answers."
        if not isinstance(response.get("response"), dict):
            yield f'{place}.functionResponse.response: must be an object, such as {{"output": ...}}.'


def _validate_pairing(turns: list[_Turn]) -> Iterator[str]:
    """Check that each turn of calls is followed by as many responses."""
    calls: list[str] = []
    # The empty turn at the end finds calls that nothing follows.
    for turn in [*turns, _Turn(by_model=False, parts={})]:
        responses = turn.places_with("functionResponse")
        if responses and not calls:
            yield (
                f"{responses[0]}: this functionResponse follows no functionCall. "
                "Send the model's content back, then the responses straight after it."
            )
        if not turn.by_model and len(responses) != len(calls):
            yield (
                f"{calls[0]}: the turn has {len(calls)} functionCall parts, and the next has "
                f"{len(responses)} functionResponse parts. Answer every call once, even one that failed "
                "or was not run."
            )
        if _count_contents(calls) == 1 and _count_contents(responses) > 1:
            yield RuleError(
                "split_results",
                f"{responses[-1]}: parallel calls are answered in separate contents. Use only one.",
            )
        calls = turn.places_with("functionCall")


def _count_contents(places: list[str]) -> int:
    return len({place.partition(".parts.")[0] for place in places})


def _validate_signatures(turns: list[_Turn]) -> Iterator[str]:
    """Check that the first call of each turn since the user last wrote has its thought signature."""
    for turn in reversed(turns):
        if not turn.by_model and len(turn.places_with("functionResponse")) < len(turn.parts):
            return
        calls = turn.places_with("functionCall")
        if calls and not get_field(turn.parts[calls[0]], "thoughtSignature"):
            yield RuleError(
                "reasoning",
                f"{calls[0]}: the functionCall has no thoughtSignature. Send the part back as it came.",
            )
