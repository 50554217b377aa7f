"""The SpanStep: what one span records."""

from dataclasses import dataclass, field
from typing import Literal

from evaluator.importers.otel.parts import SpanMessage
from evaluator.trace.messages import RequestedCall, ToolOffer, Usage

StepKind = Literal["model", "tool", "agent", "guardrail"]


@dataclass(eq=False, kw_only=True, slots=True)
class SpanStep:
    """What one span records: a request to a model, or the run of a tool, an agent or a guardrail.

    `name` is the model's or the tool's. `error` is None unless the span failed. `origin` tells one
    instrumentation's spans from another's. `unread` describes the content that wasn't understood.
    """

    kind: StepKind
    trace_id: str
    span_id: str
    start: int
    end: int
    name: str = ""
    error: str | None = None
    origin: str = ""
    unread: list[str] = field(default_factory=list)

    # Of a model or an agent. `wants_tool` means that its finish reason names a tool call.
    inputs: list[SpanMessage] = field(default_factory=list)
    outputs: list[SpanMessage] = field(default_factory=list)
    tools: list[ToolOffer] = field(default_factory=list)
    usage: Usage | None = None
    wants_tool: bool = False
    prompts: list[str] = field(default_factory=list)  # An agent's system prompts, which outlive its inputs.

    # Of a tool. One that is `paused` stopped to wait for approval, and runs anew if that is given.
    paused: bool = False
    call_id: str = ""
    arguments: str = ""
    result: str | None = None

    # Set by `tree`. `owner` is the nearest step above it that is not a model's.
    # An `internal` step works for an agent, and the user doesn't see its text.
    parent: "SpanStep | None" = None
    owner: "SpanStep | None" = None
    internal: bool = False

    def calls(self) -> list[RequestedCall]:
        """Return the calls in its outputs."""
        return [call for message in self.outputs for call in message.calls]

    def text(self) -> str:
        """Return all that the assistant says in its outputs."""
        return "\n".join(
            message.text for message in self.outputs if message.role == "assistant" and message.text
        )

    def system_prompts(self) -> list[str]:
        """Return the system prompts that it was given."""
        given = [message.text for message in self.inputs if message.role == "system" and message.text]
        return [*self.prompts, *given]

    def has_user_input(self) -> bool:
        """Say whether its inputs have any of the user's words."""
        return any(message.role == "user" and message.text for message in self.inputs)

    def replies(self) -> list[str]:
        """Return the texts after the last call, result or user's turn in its outputs.

        A model's text is no reply while one of its calls awaits a result. An agent has run its calls.
        """
        replies: list[str] = []
        open_calls = 0
        for message in self.outputs:
            if message.calls or message.role in ("tool", "user"):
                replies = []
                open_calls = max(open_calls + len(message.calls) - (message.role == "tool"), 0)
            elif message.role == "assistant" and (self.kind == "agent" or not open_calls):
                replies.append(message.text or "")
        return replies


def merge_into(step: SpanStep, other: SpanStep) -> None:
    """Complete a step from another record of the same thing."""
    step.name = step.name or other.name
    if all(message.role == "system" for message in step.inputs):
        step.inputs = other.inputs
    if not step.outputs:
        step.unread = other.unread or ([] if other.outputs else step.unread)
    step.outputs = max(step.outputs, other.outputs, key=_completeness)
    step.tools = other.tools or step.tools
    step.usage = other.usage or step.usage
    step.wants_tool = step.wants_tool or other.wants_tool
    step.paused = step.paused or other.paused
    step.call_id = step.call_id or other.call_id
    step.arguments = step.arguments or other.arguments
    if step.result is None:
        step.result = other.result
    if step.error is None:
        step.error = other.error


def _completeness(outputs: list[SpanMessage]) -> tuple[int, bool]:
    return sum(len(message.calls) for message in outputs), bool(outputs)
