"""A neutral model request and answer, and what every wire protocol does with them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage


@dataclass(frozen=True, slots=True)
class ParsedRequest:
    """`messages` is the whole history, system prompt first. `body` is the JSON as it was sent.

    Without `sse`, a stream is one JSON array.
    """

    model: str
    messages: tuple[Message, ...]
    tools: tuple[ToolOffer, ...] = ()
    stream: bool = False
    body: dict[str, Any] = field(default_factory=dict)
    sse: bool = True


@dataclass(frozen=True, slots=True)
class ModelResponse:
    """`stop` is end_turn, tool_use, pause_turn, max_tokens, refusal, or a word to send as it is.

    A `lost` answer is spoilt on its way to the agent, so the provider remembers nothing of it.
    """

    text: str = ""
    calls: tuple[RequestedCall, ...] = ()
    stop: str = "end_turn"
    usage: Usage = field(default_factory=Usage)
    lost: bool = False


class InvalidRequest(Exception):
    """The real provider would refuse it. `request` is what could be read all the same."""

    def __init__(
        self,
        message: str,
        request: ParsedRequest | None = None,
        *,
        status: int = 400,
        code: str | None = None,
    ) -> None:
        super().__init__(message)
        self.request = request
        self.status = status
        self.code = code


class UnsupportedResponse(Exception):
    """The protocol has no way to give this answer, such as `pause_turn` in Chat Completions."""


class WireProtocol(ABC):
    """One provider API. An instance lasts for one case, so it may hold server-side state."""

    name: ClassVar[str]

    @classmethod
    @abstractmethod
    def serves(cls, path: str) -> bool:
        """Whether a POST to this path, below the provider's base URL, asks the model for an answer."""

    @abstractmethod
    def read_request(self, path: str, body: Any) -> ParsedRequest:
        """Raises InvalidRequest, and nothing else, whatever JSON `body` holds. `path` may have a query."""

    @abstractmethod
    def new_call_id(self) -> str:
        """An id in the provider's style: unique in the case, and the same on every run."""

    @abstractmethod
    def answer_body(self, request: ParsedRequest, answer: ModelResponse) -> dict[str, Any]:
        """The answer when it isn't streamed. Raises UnsupportedResponse."""

    @abstractmethod
    def answer_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        """The answer as server-sent events. Raises UnsupportedResponse."""

    @abstractmethod
    def cut_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        """The start of a stream: part of the content, and no stop reason or final event."""

    @abstractmethod
    def error_frame(self) -> bytes:
        """The event by which the provider reports an error in mid-stream."""

    @abstractmethod
    def hear(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        """A real provider's answer. Unless it is `lost`, later requests may refer to it."""

    @abstractmethod
    def join_stream(self, events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
        """A real stream as the answer would be unstreamed, and whether it reached its end."""

    @abstractmethod
    def must_buffer(self, event: dict[str, Any]) -> bool:
        """Whether an agent may act on this event of a real stream: it holds part of a call, or the ending."""

    def asking_for_usage(self, request: ParsedRequest) -> dict[str, Any]:
        """The request's body, changed if need be so that a real provider counts the tokens."""
        return request.body

    def stream_body(self, request: ParsedRequest, frames: list[bytes], cut: bool) -> tuple[bytes, str]:
        """The frames as one body, and its media type. A `cut` stream never reached its end."""
        return b"".join(frames), "text/event-stream"

    @abstractmethod
    def error_body(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        """The provider's own error body, by default with a message that suits the status."""
