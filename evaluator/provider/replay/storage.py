"""A recording as a JSON file. Each request is stored as what it adds to an earlier one."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evaluator._util.format_version import NewerFormatError, check_format_version
from evaluator._util.json import MAX_DEPTH, dump_json, json_or_text, parse_json, utf8
from evaluator.errors import Source, display_path, invalid
from evaluator.protocols import PROTOCOLS
from evaluator.protocols.sse import events_in
from evaluator.provider.exchange import Exchange, RawResponse
from evaluator.provider.replay.placeholders import Placeholders
from evaluator.provider.replay.request_key import RequestKey, request_key
from evaluator.suite.parser import read_text
from evaluator.trace import ModelAnswer, ModelRequest, Trace

# A recording as a JSON file. Each request is stored as what it adds to an earlier one.


FORMAT, VERSION = "agent-eval-recording", 1
_WIDTH = 110


@dataclass(frozen=True, kw_only=True)
class Recorded:
    """One exchange. It has the events of a `stream`, or else a `body`: JSON, or an error page's text."""

    turn: int
    question: RequestKey
    status: int = 200
    body: dict[str, Any] | list[Any] | str | None = None
    stream: list[dict[str, Any]] | None = None


@dataclass(frozen=True)
class Recording:
    case: str
    outcome: str
    exchanges: tuple[Recorded, ...]


class _Stored(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class _Call(_Stored):
    name: str
    arguments: Any


class _Message(_Stored):
    role: str
    text: str | list[str] = ""
    calls: list[_Call] = []
    call: int = 0
    value: Any = Field(None, alias="json")
    error: bool = False


class _Request(_Stored):
    model_config = ConfigDict(extra="allow")

    system: str | list[str] | None = None
    tools: list[dict[str, Any]] | None = None
    messages: list[_Message]


class _Exchange(_Stored):
    turn: int
    follows: Annotated[int, Field(ge=1)] | None = None
    keeps: Annotated[int, Field(ge=0)] = 0
    request: _Request
    status: Annotated[int, Field(ge=200, le=599)]
    body: dict[str, Any] | list[Any] | str | None = None
    stream: list[dict[str, Any]] | None = None


class _File(_Stored):
    format: Literal["agent-eval-recording"]
    version: Literal[1]
    case: str
    outcome: Literal["passed", "failed", "unsafe"]
    exchanges: list[_Exchange]


def dump_recording(recording: Recording) -> bytes:
    exchanges, questions = [], [each.question for each in recording.exchanges]
    for index, each in enumerate(recording.exchanges):
        answer = {"body": each.body} if each.stream is None else {"stream": each.stream}
        asked = _folded(each.question, questions[:index])
        exchanges.append({"turn": each.turn, **asked, "status": each.status, **answer})
    head = {"format": FORMAT, "version": VERSION, "case": recording.case, "outcome": recording.outcome}
    return utf8(_laid_out({**head, "exchanges": exchanges}, "") + "\n")


def _folded(question: RequestKey, earlier: list[RequestKey]) -> dict[str, Any]:
    def likeness(other: RequestKey) -> tuple[int, int]:
        pairs = list(zip(question["messages"], other["messages"], strict=False))
        shared = next((n for n, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
        return shared, sum(other.get(key) == value for key, value in question.items())

    (keeps, _), follows = max(((likeness(q), n) for n, q in enumerate(earlier, 1)), default=((0, 0), 0))
    base = earlier[follows - 1] if follows else {}
    request = {
        key: question.get(key)
        for key in {**question, **base}
        if key != "messages" and question.get(key) != base.get(key)
    }
    request["messages"] = [_split(message, "text") for message in question["messages"][keeps:]]
    return {**({"follows": follows, "keeps": keeps} if follows else {}), "request": _split(request, "system")}


def _split(holder: dict[str, Any], key: str) -> dict[str, Any]:
    """Text as its lines, so that a diff shows the one that changed."""
    return holder | {key: holder[key].split("\n")} if "\n" in (holder.get(key) or "") else holder


def _joined(holder: dict[str, Any], key: str) -> dict[str, Any]:
    return holder | {key: "\n".join(holder[key])} if isinstance(holder.get(key), list) else holder


def _laid_out(value: Any, indent: str, key: str = "") -> str:
    """What is short stays on one line, and so does each event of a stream."""
    flat, inner = dump_json(value), indent + "  "
    if not (value and isinstance(value, (dict, list))) or len(indent + key + flat) <= _WIDTH:
        return flat
    if isinstance(value, dict):
        lines = [f"{dump_json(name)}: {_laid_out(item, inner, name)}" for name, item in value.items()]
    else:
        lines = [dump_json(item) if key == "stream" else _laid_out(item, inner) for item in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"


def read_recording(path: Path, command: str) -> Recording:
    """`command` records it again. Raises InvalidInput."""
    hint, file = f"Restore it from version control, or record it again: {command}", display_path(path)
    text = read_text(path, hint=hint)
    if conflict := re.search(r"^(<{7}|={7}|>{7})", text, re.MULTILINE):
        raise invalid(
            f"the recording has a merge conflict. Take one side whole, or record it again: {command}",
            Source(file, text.count("\n", 0, conflict.start()) + 1),
        )
    line = 1
    try:
        data = parse_json(text, MAX_DEPTH + 20)  # It wraps requests that may be at the limit.
        check_format_version(data, "recording", VERSION)
        _File.model_validate(data)
        return Recording(data["case"], data["outcome"], _unfolded(data["exchanges"]))
    except NewerFormatError as error:
        raise invalid(f"{error}.", Source(file, 1)) from None
    except json.JSONDecodeError as error:
        why, line = "it is not JSON", error.lineno
    except ValidationError as error:
        why = f"{'.'.join(map(str, error.errors()[0]['loc'])) or 'its content'} is missing or wrong"
    except ValueError as error:
        why = str(error)
    raise invalid(f"the recording is damaged: {why}. {hint}", Source(file, line))


def _is_cut(protocol: Any, stream: list[dict[str, Any]]) -> bool:
    return any(not kind().join_stream(stream)[1] for kind in PROTOCOLS if kind.name == protocol)


def _unfolded(stored: list[dict[str, Any]]) -> tuple[Recorded, ...]:
    """Raises ValueError."""
    exchanges: list[Recorded] = []
    for number, each in enumerate(stored, 1):
        follows, keeps = each.get("follows"), each.get("keeps", 0)
        base = exchanges[follows - 1].question if follows and follows < number else {"messages": []}
        question = {k: v for k, v in (base | _joined(each["request"], "system")).items() if v is not None}
        if keeps > len(base["messages"]) or not question.keys() >= {"protocol", "model"}:
            raise ValueError(f"exchange {number} lacks its model, or follows one that isn't there")
        question["messages"] = base["messages"][:keeps] + [_joined(m, "text") for m in question["messages"]]
        status, body, stream = each["status"], each.get("body"), each.get("stream")
        if not (stream or isinstance(body, dict) if status == 200 else body is not None):
            raise ValueError(f"exchange {number} has no answer")
        if stream and _is_cut(question["protocol"], stream):
            raise ValueError(f"the stream of exchange {number} stops before its end")
        exchanges.append(
            Recorded(turn=each["turn"], question=question, status=status, body=body, stream=stream)
        )
    return tuple(exchanges)


# What a live run heard, as the exchanges of a recording.


@dataclass(frozen=True)
class LiveCapture:
    """One live run of a case. `own` holds the values that were this run's alone, by name."""

    heard: Sequence[tuple[Exchange, RawResponse]]
    own: Mapping[str, str]

    def is_whole(self, trace: Trace) -> bool:
        answered = {exchange.number for exchange, relayed in self.heard if not relayed.cut}
        return not any(answer.fault for answer in trace.of(ModelAnswer)) and all(
            request.n in answered for request in trace.of(ModelRequest) if not request.rejected
        )

    def exchanges(self) -> tuple[Recorded, ...]:
        """In the order of the requests. Raises SecretInAnswer."""
        return tuple(self._recorded(*each) for each in sorted(self.heard, key=lambda each: each[0].number))

    def _recorded(self, exchange: Exchange, relayed: RawResponse) -> Recorded:
        placeholders = Placeholders(self.own)
        question = request_key(exchange, placeholders.hide_in_request)
        turn = exchange.recorder.events[exchange.number - 1].turn
        text = relayed.body.decode("utf-8-sig", "replace")
        value = json_or_text(text)
        if relayed.status != 200 or isinstance(value, dict):
            body = placeholders.hide_in_answer(value if isinstance(value, (dict, list)) else text)
            return Recorded(turn=turn, question=question, status=relayed.status, body=body)
        events = [e for e in (value if isinstance(value, list) else events_in(text)) if isinstance(e, dict)]
        return Recorded(turn=turn, question=question, stream=placeholders.hide_in_stream(events))
