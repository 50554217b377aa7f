"""The neutral model request and response, and the interface that every wire protocol implements."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, ClassVar

from evaluator.protocols.common import RuleError
from evaluator.protocols.request_features import RequestFeatures, read_features
from evaluator.protocols.stream_codecs import Event, ServerSentEvents, StreamCodec
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage


@dataclass(frozen=True, slots=True)
class ParsedRequest:
    """A model request in neutral form."""

    model: str
    messages: tuple[Message, ...]
    """The whole history, system prompt first, including what the provider holds from earlier requests."""
    tools: tuple[ToolOffer, ...] = ()
    stream: bool = False
    body: dict[str, Any] = field(default_factory=dict)
    """The JSON as it was sent."""
    codec: StreamCodec = field(default_factory=ServerSentEvents)
    """How a streamed response to this request is written."""
    thinks: bool = False
    """Whether it turns thinking on, so that a scripted response has reasoning even if its step has none."""


@dataclass(frozen=True, slots=True)
class ModelResponse:
    """A model's response in neutral form."""

    text: str = ""
    calls: tuple[RequestedCall, ...] = ()
    stop: str = "end_turn"
    """end_turn, tool_use, pause_turn, max_tokens, refusal, or any other word, which is sent as it is."""
    usage: Usage = field(default_factory=Usage)
    lost: bool = False
    """Whether a fault keeps it from reaching the agent. The provider then remembers nothing of it."""
    reasoning: str = ""
    """What the model thought before it answered. It is no part of `text`."""
    interleave: bool = False
    """Whether a stream sends the pieces of parallel calls in turns, if its protocol allows that."""


@dataclass(frozen=True, slots=True)
class JoinedStream:
    """A stream's events, put together as the body that an unstreamed response would have."""

    body: dict[str, Any]
    is_complete: bool


class InvalidRequest(Exception):
    """The real provider would reject this request. `request` holds what could still be read of it."""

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
    """The protocol can't express this response, such as `pause_turn` in Chat Completions."""


class WireProtocol(ABC):
    """One provider API. An instance lasts for one case, so it may hold server-side state.

    The `build_` methods write a scripted response. `parse_response` and the methods after it deal
    with a real one, which comes from an upstream or a recording, and never raise on odd input.
    """

    name: ClassVar[str]
    """The protocol's name in traces and recordings."""
    path_pattern: ClassVar[re.Pattern[str]]
    """The paths, below the vendor's base URL, at which a POST asks the model for a response."""
    call_id_format: ClassVar[str]
    """Makes a tool call's id in the provider's style from a number."""
    relaxed: Collection[str] = ()
    """The names of the rules that the suite's server doesn't have. See `RuleError`."""

    def __init__(self) -> None:
        self._call_numbers = count(1)

    @classmethod
    def serves(cls, path: str) -> bool:
        """Whether a POST to this path is a model request in this protocol."""
        return cls.path_pattern.fullmatch(path) is not None

    def new_call_id(self) -> str:
        """Return a tool call id that is unique in the case, and the same on every run."""
        return self.call_id_format.format(next(self._call_numbers))

    @abstractmethod
    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        """Read and validate a request. `target` is its path, perhaps with a query.

        Raises InvalidRequest, and nothing else, whatever JSON `body` holds.
        """

    @abstractmethod
    def build_body(self, request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
        """Build the body of an unstreamed response. Raises UnsupportedResponse."""

    @abstractmethod
    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        """Build the events of a streamed response. Raises UnsupportedResponse."""

    @abstractmethod
    def build_cut_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        """Build the start of a stream: part of the content, and no stop reason or final event."""

    def build_preamble(self) -> list[Event]:
        """Build the events that come before those of a scripted stream, and are no part of the response."""
        return []

    @abstractmethod
    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        """Build the provider's error body, by default with a message that suits the status."""

    def error_headers(self, status: int) -> dict[str, str]:
        """Return the headers that the provider's error with this status has."""
        return {}

    def build_error_event(self) -> Event:
        """Build the event by which the provider reports an error in the middle of a stream."""
        return self.build_error(500)

    @abstractmethod
    def parse_response(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        """Read a real response. Unless it is `lost`, remember it, since later requests may refer to it."""

    @staticmethod
    @abstractmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        """Turn a real stream into the body of an unstreamed response."""

    @staticmethod
    @abstractmethod
    def split_body(body: dict[str, Any]) -> list[Event]:
        """Turn the body of a real, unstreamed response into a stream."""

    @staticmethod
    @abstractmethod
    def must_buffer(event: Event) -> bool:
        """Whether a live stream must hold this event back until the response is in the trace.

        Those are the events that an agent would act on: part of a tool call, or the ending.
        """

    @staticmethod
    def is_error_event(event: Event) -> bool:
        """Whether this event reports that the provider failed."""
        return bool(event.get("error")) or event.get("type") == "error"

    def upstream_body(self, request: ParsedRequest) -> dict[str, Any]:
        """Return the body to send to a real provider, changed if need be so that it counts the tokens."""
        return request.body

    def strip_added_usage(self, request: ParsedRequest, frames: bytes) -> bytes:
        """Remove from a real stream what `upstream_body` asked for and the agent didn't."""
        return frames

    def request_features(self, request: ParsedRequest) -> RequestFeatures:
        """Return what a replay must match besides the model, the messages and the tools."""
        return read_features(request.body)


def raise_first_error(request: ParsedRequest, errors: Iterator[str], relaxed: Collection[str] = ()) -> None:
    """Raise InvalidRequest with the first of a validator's errors, if it has any.

    The validator is resumed only after a `RuleError` that is `relaxed`, so each of its rules may rely
    on the other rules before it.
    """
    for error in errors:
        if not isinstance(error, RuleError):
            raise InvalidRequest(error, request)
        if error.rule not in relaxed:
            hint = f'If your server accepts this, add "provider: {{relax: {error.rule}}}" to suite.yaml.'
            raise InvalidRequest(f"{error} {hint}", request)
