"""What every format of stream and every chat protocol implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar
from uuid import uuid4

from evaluator._util.json import json_or_text
from evaluator._util.text import alphanumeric
from evaluator.agents.base import AgentWarning
from evaluator.agents.http.events import Stream
from evaluator.protocols.common import text_at
from evaluator.trace import PausedCall

FINISHED_WITH_ERROR = "the answer finished with an error"


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a stream shows its user."""

    text: str = ""
    error: str | None = None
    paused: Sequence[PausedCall] = ()
    missing_end: str | None = None
    """The closing event, in words, if it never came."""
    is_cut: bool = False
    """The stream clearly stops in the middle. A service that only borrows a format may never send its end."""
    text_path: str = ""
    """The value of `stream.text` that would read this format's text events."""
    stop_reason: str = ""
    """The service's own word for why it ended."""
    warnings: Sequence[AgentWarning] = ()


class StreamFormat(ABC):
    """Reads the streams of one format."""

    name: ClassVar[str]

    @staticmethod
    @abstractmethod
    def recognises(stream: Stream) -> bool:
        """Whether the stream has this format."""

    @abstractmethod
    def read(self, stream: Stream) -> Answer:
        """Join the stream's events. Thoughts and the events of tools are left out."""


class Chat(StreamFormat):
    """The client of a protocol for one case. It keeps the messages that it sends and reads, as a UI does."""

    def __init__(self) -> None:
        self.messages: list[dict[str, Any]] = []

    @abstractmethod
    def request(self, message: dict[str, Any], url_path: str) -> dict[str, Any]:
        """Add a turn to the conversation, and return the body that sends it. Raises AgentError."""

    @abstractmethod
    def add_text(self, text: str) -> None:
        """Add a reply that came as plain text."""


def new_id() -> str:
    """Make up the id of a message or a run."""
    return str(uuid4())


def paused_function_call(function: Any) -> PausedCall:
    """Read a call that has a `name`, and its `arguments` as JSON text."""
    return PausedCall(text_at(function, "name"), json_or_text(text_at(function, "arguments") or "{}"))


def paragraphs(texts: Iterable[str]) -> str:
    """Join the separate texts of an answer, such as those before and after a tool call."""
    return "\n\n".join(filter(None, texts))


def join_pieces(texts: Iterable[str]) -> str:
    """Join the pieces of one text. Some services repeat the text so far, in each piece or in the last."""
    pieces = list(filter(None, texts))
    if len(pieces) > 2:
        each_repeats_all = all(later.startswith(earlier) for earlier, later in pairwise(pieces))
        last_repeats_all = pieces[-1] == "".join(pieces[:-1])
        if last_repeats_all or (each_repeats_all and pieces[0] != pieces[-1]):
            return pieces[-1]
    return "".join(pieces)


def final_with_pieces(final: str, pieces: Sequence[str]) -> str:
    """Return a message's final text, after its pieces if they said something else: the user saw them too."""
    streamed = join_pieces(pieces)
    return final if final and _repeats(final, streamed) else paragraphs([streamed, final])


def streamed_with_finals(streamed: str, finals: Iterable[str]) -> str:
    """Return the text that was streamed, and then each whole message that says something more."""
    unstreamed = [final for final in finals if not (streamed and _repeats(streamed, final))]
    if any(_repeats(final, streamed) for final in unstreamed):
        return paragraphs(unstreamed)
    return paragraphs([streamed, *unstreamed])


def _repeats(text: str, part: str) -> bool:
    """Whether the text holds the part, whatever the spacing and punctuation."""
    return part in text or alphanumeric(part) in alphanumeric(text)
