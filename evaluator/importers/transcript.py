"""A recorded conversation in no format's own shape: what each format is read into."""

from dataclasses import dataclass, field

from evaluator.conversation import Message, ToolOffer, Usage


class UnreadableLog(Exception):
    """Holds a sentence that says what is wrong with a conversation, and the cure."""


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """`usage` and `resultless` go by a message's place. A resultless tool message had no content recorded.

    A call whose arguments weren't recorded has empty `arguments`. `seconds` is 0 if it is unknown.
    """

    format: str
    messages: tuple[Message, ...]
    tools: tuple[ToolOffer, ...] = ()
    model: str = ""
    seconds: float = 0.0
    usage: dict[int, Usage] = field(default_factory=dict)
    resultless: frozenset[int] = frozenset()
