"""What goes to and from a model, in no provider's own form."""

from dataclasses import dataclass
from typing import Any, Literal

from evaluator._util.json import json_or_text

Role = Literal["system", "user", "assistant", "tool"]
STOCK_REASONING = "Mulling this over, privately."
"""What a scripted model thinks if the request turns thinking on and the step has no `think`."""


@dataclass(frozen=True, slots=True)
class RequestedCall:
    """A tool call that a model asks for. `arguments` is JSON text, which may be broken."""

    id: str
    name: str
    arguments: str

    @property
    def args(self) -> Any:
        """The arguments as data, or as text if they are broken. None at all read as an empty object."""
        return json_or_text(self.arguments or "{}")


@dataclass(frozen=True, slots=True)
class Message:
    """One message. Each tool result is a `tool` message of its own, whatever the protocol."""

    role: Role
    text: str = ""
    calls: tuple[RequestedCall, ...] = ()
    call_id: str = ""
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class ToolOffer:
    """A tool as it is offered to a model. `parameters` is a JSON Schema."""

    name: str
    description: str = ""
    parameters: Any = None


@dataclass(frozen=True, slots=True)
class Usage:
    """Token counts. `input` includes the `cached` ones."""

    input: int = 0
    output: int = 0
    cached: int = 0
