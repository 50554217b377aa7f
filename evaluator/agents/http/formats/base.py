"""What every format of stream and every chat protocol implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar
from uuid import uuid4

from evaluator.agents.http.events import Stream
from evaluator.trace import PausedCall


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a stream shows its user.

    `missing_end` names the closing event, if it never came. The stream then `is_cut` if it clearly stops in
    the middle. Any other may only borrow the format's text events, whose path is `text_path`.
    """

    text: str = ""
    error: str | None = None
    paused: Sequence[PausedCall] = ()
    missing_end: str | None = None
    is_cut: bool = False
    text_path: str = ""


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


def paragraphs(texts: Iterable[str]) -> str:
    """Join the separate texts of an answer, such as those before and after a tool call."""
    return "\n\n".join(filter(None, texts))
