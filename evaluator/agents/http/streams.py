"""Reads the reply from a streamed answer: by its format, by the `stream` key, or as pieces of plain text."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text, shorten
from evaluator.agents.base import AgentError, AgentWarning
from evaluator.agents.error_bodies import holds_only_error
from evaluator.agents.http.bodies import texts_by_path
from evaluator.agents.http.client import Response
from evaluator.agents.http.event_kinds import (
    describe_error,
    has_unlabelled_text,
    is_bare_error,
    is_bare_text,
    is_error_event,
)
from evaluator.agents.http.events import Event, Stream, split_stream
from evaluator.agents.http.formats import FORMATS
from evaluator.agents.http.formats.adk import Adk
from evaluator.agents.http.formats.base import Answer, Chat, join_pieces
from evaluator.protocols.common import text_at
from evaluator.suite.config.agent import WHOLE_BODY, Service
from evaluator.suite.matchers import MISSING, value_at_path
from evaluator.trace.stop_reasons import is_cut_off

_EVENTS_SHOWN = 3
_CHARACTERS_SHOWN = 150
# Names of events that are no part of a plain text.
_CONTROL_NAMES = ("start", "open", "ping", "heartbeat", "keepalive", "end", "done", "close", "complete")
# The usual keys of a reply's pieces.
TEXT_KEYS = (
    "delta",
    "token",
    "chunk",
    "text",
    "content",
    "answer",
    "response",
    "reply",
    "message",
    "output",
)
# The keys whose text only describes an event.
_METADATA_KEYS = ("type", "kind", "event", "role", "name", "status", "object", "model")
# So many words in a row with no space between them earn a warning.
_WORDS_WITHOUT_SPACES = 3


def find_stream(response: Response, config: Service) -> Stream | None:
    """Return the events of a response, or None if it is to be read as one body."""
    if response.status >= 400 or config.reply == WHOLE_BODY:
        return None
    data = json_or_text(response.body)
    media_type = response.headers.get("content-type", "")
    if isinstance(data, str):
        return split_stream(response.content, media_type)
    # One JSON value may be a stream of one event, or the whole answer of a protocol.
    has_reply = config.reply or value_at_path(data, "reply") is not MISSING
    if not config.protocol and has_reply:
        return None
    if holds_only_error(data):
        return None
    stream = Stream([Event(item) for item in (data if isinstance(data, list) else [data])])
    if config.protocol or (config.stream and config.stream.text) or Adk.recognises(stream):
        return stream
    if "ndjson" in media_type and any(each.recognises(stream) for each in FORMATS):
        return stream
    return None


def read_stream(stream: Stream, config: Service, chat: Chat | None) -> Answer:
    """Join a stream into an answer, and add it to the chat if there is one. Raises AgentError."""
    is_error = [is_error_event(event, config.stream) for event in stream.events]
    errors = [event for event, failed in zip(stream.events, is_error, strict=True) if failed]
    others = [event for event, failed in zip(stream.events, is_error, strict=True) if not failed]
    answer = _read_format(stream, chat, has_errors=bool(errors))
    has_format = answer is not None
    path = config.stream.text if config.stream else None
    if path:
        text = text_in_events(others, path)
        may_have_no_text = bool(errors) or (answer is not None and not answer.text)
        answer = answer or Answer()
        if text is not None:
            answer = replace(answer, text=text)
        elif not may_have_no_text:
            raise AgentError(_explain_unread(stream, path))
    elif answer is None:
        text = _plain_text(others)
        if text is None:
            raise AgentError(_explain_unread(stream, path))
        answer = Answer(text=text, warnings=_spacing_warnings(others, text))
    skipped = _skipped_events(others, path) if path or has_format else []
    errors += filter(is_bare_error, skipped)
    warnings = [*answer.warnings, *_answer_warnings(answer, skipped), *_dropped_text_warnings(stream, answer)]
    answer = replace(answer, text=_join_surrogates(answer.text), warnings=warnings)
    if errors and answer.error is None:
        return replace(answer, error=describe_error(errors[0].data))
    if stream.objects and (broken := next((event for event in others if event.is_broken), None)):
        return replace(answer, missing_end=f"the rest of the event {_show(broken)}", is_cut=True)
    return answer


def _skipped_events(events: list[Event], path: str | None) -> list[Event]:
    """List the events with words that were not read, and that don't say what else they are."""
    # Beside `stream.text`, other keys are the service's own. `detail` is how its framework reports an error.
    keys = ("detail",) if path else (*TEXT_KEYS, "detail", "msg")
    unread = [event for event in events if not path or _value_in(event, path) is MISSING]
    return [event for event in unread if is_bare_text(event) or has_unlabelled_text(event, keys)]


def _answer_warnings(answer: Answer, skipped: list[Event]) -> Iterator[AgentWarning]:
    """Warn of events that were not read, and of an answer that the service itself calls cut off."""
    if skipped:
        message = (
            f"the service's stream holds {_show(skipped[0])}, which is no part of its format and was not "
            'judged. It may be an error, or text that users see. If it is neither, give it an "event:" name'
        )
        yield AgentWarning("unclear_reply", f'{message}, or add "tolerate: unclear_reply"')
    if is_cut_off(answer.stop_reason):
        message = (
            f"the service's answer ended with {brief(answer.stop_reason)}, so it was cut off. Have the "
            "agent finish it or report an error. If its client tells the user"
        )
        yield AgentWarning("unreported_error", f'{message}, add "tolerate: unreported_error"')


def _dropped_text_warnings(stream: Stream, answer: Answer) -> Iterator[AgentWarning]:
    """Warn of a part of the reply that a standard client would not show."""
    cure = 'or if your own client shows it, add "tolerate: unclear_reply"'
    if (line := stream.stray_line) and line in answer.text:
        message = (
            f'the service\'s stream has {brief(line, _CHARACTERS_SHOWN)} on a line without "data:", which '
            f'standard clients drop. Start each line of a text with "data: " or send JSON, {cure}'
        )
        yield AgentWarning("unclear_reply", message)
    late_texts = [text for event in stream.late_events for _, text in texts_by_path([event.data])]
    if any(map(answer.text.rstrip().endswith, late_texts)):
        message = f"the service's stream goes on after [DONE], where clients stop. Send [DONE] last, {cure}"
        yield AgentWarning("unclear_reply", message)


def _spacing_warnings(events: list[Event], text: str) -> list[AgentWarning]:
    """Warn of words that came with no space between them, in a script that has spaces."""
    pieces = [event.text for event in events]
    words = [piece for piece in pieces if piece.isascii() and piece.isalpha() and len(piece) > 1]
    has_chinese = any("一" <= character <= "鿿" for character in text)
    if len(words) < _WORDS_WITHOUT_SPACES or len(text.split()) > 1 or has_chinese or "{" in text:
        return []
    message = (
        f"the pieces of the service's stream join to {brief(text, _CHARACTERS_SHOWN)}, in which no claim can "
        'be read. Send the spaces too, or add "tolerate: unclear_reply"'
    )
    return [AgentWarning("unclear_reply", message)]


def _read_format(stream: Stream, chat: Chat | None, has_errors: bool) -> Answer | None:
    """Read a stream of a known format, or return None. Raises AgentError if it isn't the chat's."""
    if chat and chat.recognises(stream):
        return chat.read(stream)
    known = next((each for each in FORMATS if each.recognises(stream)), None)
    if chat is None:
        return known().read(stream) if known else None
    if has_errors:
        return None
    cure = f'Write "protocol: {known.name}"' if known and issubclass(known, Chat) else 'Remove "protocol"'
    raise AgentError(f"the service's answer isn't {chat.name}. {cure} in http. {_show_first(stream)}")


def _value_in(event: Event, path: str) -> Any:
    """Return the value at a path, which may start with the event's name, or MISSING."""
    data = event.data if isinstance(event.data, (dict, list, str)) else event.text
    if path == WHOLE_BODY:
        return data
    value = value_at_path(data, path)
    if value is MISSING and event.name:
        return value_at_path({event.name: data}, path)
    return value


def text_in_events(events: list[Event], path: str) -> str | None:
    """Join the texts at a path, or return None if no event has one."""
    values = [_value_in(event, path) for event in events]
    # Numbers or records alone mean that the path is wrong.
    if not any(isinstance(value, str) or (isinstance(value, list) and _as_piece(value)) for value in values):
        return None
    return join_pieces(map(_as_piece, values))


def _as_piece(value: Any) -> str:
    """Return the text of a piece, which may also be a number, a block of text or a list of these."""
    if isinstance(value, list):
        return "".join(map(_as_piece, value))
    if isinstance(value, dict):
        is_shown = text_at(value, "type") in ("", "text", "text_delta", "output_text")
        return text_at(value, "text") if is_shown and not value.get("thought") else ""
    return as_text(value) if type(value) in (str, int, float) else ""


def _plain_text(events: list[Event]) -> str | None:
    """Join events that are all pieces of one text, or return None if they are anything else."""
    pieces = [event for event in events if event.name not in _CONTROL_NAMES]
    has_structure = any(isinstance(event.data, (dict, list)) and event.data for event in pieces)
    if has_structure or len({event.name or "message" for event in pieces}) > 1:
        return None
    are_quoted = all(isinstance(event.data, str) and event.data != event.text for event in pieces)
    return "".join(event.data if are_quoted else event.text for event in pieces)


def _join_surrogates(text: str) -> str:
    """Mend characters, such as emoji, that JavaScript split between two events."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _explain_unread(stream: Stream, path: str | None) -> str:
    line = f'"stream: {{text: {guess_text_path(stream)}}}"'
    if path:
        message = f'no event of the service\'s stream has text at "{path}". Write {line} in http'
    else:
        message = (
            f"the service's stream is of no known format. Add {line} to http, or "
            f"'reply: \"{WHOLE_BODY}\"' to judge the raw stream"
        )
    return f"{message}. {_show_first(stream)}"


def guess_text_path(stream: Stream) -> str:
    """Return the path that most likely holds the pieces of the reply."""
    texts: dict[str, set[str]] = defaultdict(set)
    has_names = len({event.name for event in stream.events}) > 1
    for event in stream.events:
        named = {event.name: event.data} if has_names and event.name else event.data
        if isinstance(named, str):
            texts[f"'{WHOLE_BODY}'"].add(named)
        for path, text in texts_by_path(named):
            texts[path].add(text)

    def likelihood(path: str) -> tuple[int, ...]:
        """Prefer a key that is no id or time, then a usual key with many texts, then the most text."""
        key = path.rpartition(".")[2].lower()
        is_metadata = key in _METADATA_KEYS or key.endswith(("id", "_at", "edat")) or "time" in key
        is_usual = key in TEXT_KEYS
        count = len(texts[path])
        return not is_metadata, is_usual and count > 1, count, is_usual, sum(map(len, texts[path]))

    return max(texts, key=likelihood, default="PATH")


def _show_first(stream: Stream) -> str:
    return f"It starts with {', '.join(map(_show, stream.events[:_EVENTS_SHOWN])) or 'no event'}"


def _show(event: Event) -> str:
    data = brief(event.data, _CHARACTERS_SHOWN)
    return f"{shorten(event.name, 40)}: {data}" if event.name else data
