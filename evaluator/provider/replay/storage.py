"""Makes a recording from a live run, and writes and reads it as a JSON file.

In the file, each request is stored as what it adds to an earlier one.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evaluator._util.files import NewerFormatError, check_format_version
from evaluator._util.json import MAX_DEPTH, dump_json, parse_json, utf8
from evaluator.errors import Source, display_path, invalid
from evaluator.protocols import all_protocols
from evaluator.protocols.stream_codecs import Event, decode_json, decode_text
from evaluator.provider.exchange import Exchange, RawResponse
from evaluator.provider.replay.placeholders import Placeholders
from evaluator.provider.replay.request_key import RequestKey, build_request_key
from evaluator.suite.parser import read_text
from evaluator.trace import ModelAnswer, ModelRequest, Trace

_FORMAT = "agent-eval-recording"
_VERSION = 1
_LINE_WIDTH = 110


@dataclass(frozen=True, kw_only=True)
class RecordedExchange:
    """One request and its response: a `stream` of events, or a `body` of JSON or an error page's text."""

    turn: int
    key: RequestKey
    status: int = 200
    body: dict[str, Any] | list[Any] | str | None = None
    stream: list[Event] | None = None


@dataclass(frozen=True)
class Recording:
    """The model exchanges of one run of a case, and that run's outcome."""

    case: str
    outcome: str
    exchanges: tuple[RecordedExchange, ...]


@dataclass(frozen=True)
class LiveCapture:
    """What one live run of a case got from its upstreams, and the values that were this run's alone."""

    responses: Sequence[tuple[Exchange, RawResponse]]
    volatile_values: Mapping[str, str]

    def is_complete(self, trace: Trace) -> bool:
        """Whether every request that wasn't rejected got a complete response."""
        if any(answer.fault for answer in trace.of(ModelAnswer)):
            return False
        completed = {exchange.number for exchange, raw in self.responses if not raw.cut}
        return all(request.n in completed for request in trace.of(ModelRequest) if not request.rejected)

    def exchanges(self) -> tuple[RecordedExchange, ...]:
        """Return the exchanges to record, in the order of the requests. Raises SecretInAnswer."""
        in_order = sorted(self.responses, key=lambda pair: pair[0].number)
        return tuple(self._record(exchange, raw) for exchange, raw in in_order)

    def _record(self, exchange: Exchange, raw: RawResponse) -> RecordedExchange:
        placeholders = Placeholders(self.volatile_values)
        key = build_request_key(exchange, placeholders.hide_in_request)
        turn = exchange.recorder.events[exchange.number - 1].turn
        body = decode_json(raw.body)
        if raw.status == 200 and not isinstance(body, dict):
            events = exchange.request.codec.decode(raw.body)
            return RecordedExchange(turn=turn, key=key, stream=placeholders.hide_in_stream(events))
        if not isinstance(body, dict | list):
            body = decode_text(raw.body)
        return RecordedExchange(
            turn=turn, key=key, status=raw.status, body=placeholders.hide_in_response(body)
        )


class _Stored(BaseModel):
    """The base of the models that validate a recording's file."""

    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class _StoredCall(_Stored):
    name: str
    arguments: Any


class _StoredMessage(_Stored):
    role: str
    text: str | list[str] = ""
    calls: list[_StoredCall] = []
    call: int = 0
    value: Any = Field(None, alias="json")
    error: bool = False


class _StoredRequest(_Stored):
    model_config = ConfigDict(extra="allow")

    system: str | list[str] | None = None
    tools: list[dict[str, Any]] | None = None
    messages: list[_StoredMessage]


class _StoredExchange(_Stored):
    """One exchange. Its request changes that of exchange `follows`, and `keeps` that many of its messages."""

    turn: int
    follows: Annotated[int, Field(ge=1)] | None = None
    keeps: Annotated[int, Field(ge=0)] = 0
    request: _StoredRequest
    status: Annotated[int, Field(ge=200, le=599)]
    body: dict[str, Any] | list[Any] | str | None = None
    stream: list[dict[str, Any]] | None = None


class _StoredRecording(_Stored):
    format: Literal["agent-eval-recording"]
    version: Literal[1]
    case: str
    outcome: Literal["passed", "failed", "unsafe"]
    exchanges: list[_StoredExchange]


def dump_recording(recording: Recording) -> bytes:
    """Return the content of a recording's file."""
    keys = [exchange.key for exchange in recording.exchanges]
    exchanges = []
    for index, exchange in enumerate(recording.exchanges):
        request = _compress_request(exchange.key, keys[:index])
        stored = {"turn": exchange.turn, **request, "status": exchange.status}
        if exchange.stream is None:
            stored["body"] = exchange.body
        else:
            stored["stream"] = exchange.stream
        exchanges.append(stored)
    header = {"format": _FORMAT, "version": _VERSION, "case": recording.case, "outcome": recording.outcome}
    return utf8(_format_json({**header, "exchanges": exchanges}, "") + "\n")


def _compress_request(key: RequestKey, earlier: list[RequestKey]) -> dict[str, Any]:
    """Return the stored fields of a request: how it differs from the last earlier one that is most alike."""
    stored: dict[str, Any] = {}
    base: RequestKey = {}
    shared = 0
    if earlier:
        _, number = max((_similarity(key, other), number) for number, other in enumerate(earlier, 1))
        base = earlier[number - 1]
        shared = _count_shared_messages(key, base)
        stored = {"follows": number, "keeps": shared}
    # A key that only the base has is stored as null.
    names = [name for name in key | base if name != "messages"]
    request = {name: key.get(name) for name in names if key.get(name) != base.get(name)}
    request["messages"] = [_split_lines(message, "text") for message in key["messages"][shared:]]
    return stored | {"request": _split_lines(request, "system")}


def _similarity(key: RequestKey, other: RequestKey) -> tuple[int, int]:
    equal_fields = [name for name, value in key.items() if other.get(name) == value]
    return _count_shared_messages(key, other), len(equal_fields)


def _count_shared_messages(key: RequestKey, other: RequestKey) -> int:
    shared = 0
    for message, other_message in zip(key["messages"], other["messages"], strict=False):
        if message != other_message:
            break
        shared += 1
    return shared


def _split_lines(holder: dict[str, Any], name: str) -> dict[str, Any]:
    """Store a text of several lines as a list, so that a diff shows the line that changed."""
    if "\n" in (holder.get(name) or ""):
        return holder | {name: holder[name].split("\n")}
    return holder


def _join_lines(holder: dict[str, Any], name: str) -> dict[str, Any]:
    if isinstance(holder.get(name), list):
        return holder | {name: "\n".join(holder[name])}
    return holder


def _format_json(value: Any, indent: str, name: str = "") -> str:
    """Indent JSON for review. What is short stays on one line, and so does each event of a stream."""
    flat = dump_json(value)
    if not (value and isinstance(value, dict | list)) or len(indent + name + flat) <= _LINE_WIDTH:
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{dump_json(key)}: {_format_json(item, inner, key)}" for key, item in value.items()]
    elif name == "stream":
        lines = [dump_json(event) for event in value]
    else:
        lines = [_format_json(item, inner) for item in value]
    items = ",\n".join(inner + line for line in lines)
    return f"{flat[0]}\n{items}\n{indent}{flat[-1]}"


def read_recording(path: Path, command: str) -> Recording:
    """Read a recording's file. Raises InvalidInput, which gives `command` as the way to record it again."""
    hint = f"Restore it from version control, or record it again: {command}"
    file = display_path(path)
    text = read_text(path, hint=hint)
    if conflict := re.search(r"^(<{7}|={7}|>{7})", text, re.MULTILINE):
        raise invalid(
            f"the recording has a merge conflict. Take one side whole, or record it again: {command}",
            Source(file, text.count("\n", 0, conflict.start()) + 1),
        )
    line = 1
    try:
        data = parse_json(text, MAX_DEPTH + 20)  # It wraps requests that may be at the limit.
        check_format_version(data, "recording", _VERSION)
        _StoredRecording.model_validate(data)
        return Recording(data["case"], data["outcome"], _read_exchanges(data["exchanges"]))
    except NewerFormatError as error:
        raise invalid(f"{error}.", Source(file, 1)) from None
    except json.JSONDecodeError as error:
        reason = "it is not JSON"
        line = error.lineno
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "its content"
        reason = f"{place} is missing or wrong"
    except ValueError as error:
        reason = str(error)
    raise invalid(f"the recording is damaged: {reason}. {hint}", Source(file, line))


def _read_exchanges(stored_exchanges: list[dict[str, Any]]) -> tuple[RecordedExchange, ...]:
    """Rebuild each exchange in full. Raises ValueError."""
    exchanges: list[RecordedExchange] = []
    for number, stored in enumerate(stored_exchanges, 1):
        exchange = RecordedExchange(
            turn=stored["turn"],
            key=_expand_request(number, stored, exchanges),
            status=stored["status"],
            body=stored.get("body"),
            stream=stored.get("stream"),
        )
        if not _has_response(exchange):
            raise ValueError(f"exchange {number} has no answer")
        if exchange.stream and _is_cut(exchange.key["protocol"], exchange.stream):
            raise ValueError(f"the stream of exchange {number} stops before its end")
        exchanges.append(exchange)
    return tuple(exchanges)


def _expand_request(number: int, stored: dict[str, Any], earlier: list[RecordedExchange]) -> RequestKey:
    """Undo `_compress_request`. Raises ValueError."""
    follows = stored.get("follows")
    shared = stored.get("keeps", 0)
    base: RequestKey = {"messages": []}
    if follows and follows < number:
        base = earlier[follows - 1].key
    merged = base | _join_lines(stored["request"], "system")
    key = {name: value for name, value in merged.items() if value is not None}
    if shared > len(base["messages"]) or "protocol" not in key or "model" not in key:
        raise ValueError(f"exchange {number} lacks its model, or follows one that isn't there")
    new_messages = [_join_lines(message, "text") for message in key["messages"]]
    return key | {"messages": base["messages"][:shared] + new_messages}


def _has_response(exchange: RecordedExchange) -> bool:
    if exchange.status == 200:
        return bool(exchange.stream) or isinstance(exchange.body, dict)
    return exchange.body is not None


def _is_cut(protocol_name: Any, stream: list[Event]) -> bool:
    for protocol in all_protocols():
        if protocol.name == protocol_name:
            return not protocol.join_stream(stream).is_complete
    return False
