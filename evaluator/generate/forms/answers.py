"""Finds the reply, and the conversation's id, in a service's raw answer."""

from dataclasses import dataclass
from typing import Any

from evaluator._util.json import json_or_text, utf8
from evaluator.agents.http.bodies import texts_by_path
from evaluator.agents.http.events import Event, Stream, split_stream
from evaluator.agents.http.formats import FORMATS
from evaluator.agents.http.formats.adk import Adk
from evaluator.agents.http.formats.base import Chat
from evaluator.agents.http.streams import TEXT_KEYS, guess_text_path, text_in_events
from evaluator.generate.detect import ANSWER
from evaluator.generate.forms.requests import is_conversation_id
from evaluator.suite.config.agent import WHOLE_BODY
from evaluator.suite.matchers import value_at_path


@dataclass(frozen=True)
class RawAnswer:
    """An answer in which the model said ANSWER. One body of JSON counts as a stream of one event."""

    stream: Stream
    is_streamed: bool

    @classmethod
    def parse(cls, body: str) -> "RawAnswer":
        data = json_or_text(body)
        if isinstance(data, (dict, list)):
            events = Stream([Event(item) for item in data]) if isinstance(data, list) else None
            if events and Adk.recognises(events):
                return cls(events, is_streamed=True)
            return cls(Stream([Event(data)]), is_streamed=False)
        stream = split_stream(utf8(body), "text/event-stream")
        return cls(stream or Stream([]), is_streamed=stream is not None)

    @property
    def protocol(self) -> str | None:
        """The protocol that answers like this, if any does."""
        known = (each for each in FORMATS if issubclass(each, Chat) and each.recognises(self.stream))
        return None if self.stream.is_data_stream else next((each.name for each in known), None)

    @property
    def is_plain_text(self) -> bool:
        return not (self.stream.events or self.is_streamed)

    def reading(self) -> dict[str, Any]:
        """Return the keys of `http` that read the reply."""
        if self.is_plain_text:
            return {}
        if not self.is_streamed:
            path = _reply_path(self.stream.events[0].data)
            return {"reply": path} if path else {}
        if any(each.recognises(self.stream) for each in FORMATS):
            return {}
        path = self._stream_path()
        return {"stream": {"text": path}} if path else {}

    def conversation_id(self) -> tuple[str, str, str] | None:
        """Return the path of the conversation's id, the key under which to send it back, and its value."""
        for event in self.stream.events:
            for path, text in texts_by_path(event.data):
                *parents, key = path.split(".")
                if key == "id" and parents and is_conversation_id(parents[-1]):
                    return path, f"{parents[-1]}_id", text
                if is_conversation_id(key) and " " not in text:
                    return path, key, text
        return None

    def _stream_path(self) -> str | None:
        """Return the path whose pieces make up the model's text and little else. None for plain text."""
        events = self.stream.events
        has_names = len({event.name for event in events}) > 1
        if not (self.stream.objects or has_names):
            return None
        paths: dict[str, None] = {}
        for event in events:
            inner = [WHOLE_BODY] if isinstance(event.data, str) else dict(texts_by_path(event.data))
            for path in inner:
                if has_names and event.name:
                    paths[event.name if path == WHOLE_BODY else f"{event.name}.{path}"] = None
                paths[path] = None
        texts = {path: text for path in paths if ANSWER in (text := text_in_events(events, path) or "")}
        if not texts:
            return guess_text_path(self.stream).strip("'") if self.stream.objects else None
        return min(texts, key=lambda path: len(texts[path]))


def _reply_path(data: Any) -> str | None:
    """Return the path of the model's text, or else of a text with a reply's usual name."""
    texts = dict(texts_by_path(data))
    holders = [path for path, text in texts.items() if ANSWER in text]
    usual = [path for path in holders or texts if path.rpartition(".")[2].lower() in TEXT_KEYS]
    path = next(iter(usual or holders), None)
    if path is None:
        return None
    keys = path.split(".")
    for index, key in enumerate(keys):
        holder = value_at_path(data, ".".join(keys[:index])) if index else data
        # A list that ends with the reply, as the whole conversation does, grows from turn to turn.
        if isinstance(holder, list) and int(key) == len(holder) - 1 and keys[index - 1] != "choices":
            keys[index] = "-1"
    return ".".join(keys)
