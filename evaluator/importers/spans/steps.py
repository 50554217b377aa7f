"""What one span tells of: a request to a model, a tool's run or an agent's."""

from dataclasses import dataclass, field

from evaluator.conversation import ToolOffer, Usage
from evaluator.importers.spans.messages import (
    SpanMessage,
)


@dataclass(eq=False, kw_only=True, slots=True)
class SpanStep:
    """`name` is the tool's or the model's. An `inner` step works for an agent, out of the user's sight.

    `thread` is the agent's or tool's step that it belongs to.
    """

    kind: str
    trace: str
    start: int
    end: int
    name: str = ""
    inputs: list[SpanMessage] = field(default_factory=list)
    outputs: list[SpanMessage] = field(default_factory=list)
    tools: list[ToolOffer] = field(default_factory=list)
    usage: Usage | None = None
    wants_tool: bool = False
    call_id: str = ""
    arguments: str = ""
    result: str | None = None
    error: str | None = None
    above: "SpanStep | None" = None
    thread: "SpanStep | None" = None
    inner: bool = False
