"""Makes steps of the spans that have no kind, where they record what no other span does.

Langfuse and LangSmith trace any function as such a span, so one may be a tool's run. The root span
may hold the user's words and the reply.
"""

from contextlib import suppress

from evaluator.importers.otel.agents import ends_with_reply, final_tool_reply, is_unsaid
from evaluator.importers.otel.attributes import read_step_as
from evaluator.importers.otel.exports import PLATFORM_KEY, Span
from evaluator.importers.otel.parts import SpanMessage
from evaluator.importers.otel.steps import SpanStep
from evaluator.importers.to_trace import UnreadableLog

_OTHER_REPLY = "the root span's output has words that no model said, and is read only if its kind is agent"
_VALUE_KEYS = ("input.value", "output.value", "traceloop.entity.input", "traceloop.entity.output")


def may_be_needed(span: Span) -> bool:
    """Say whether a span without a kind is worth keeping until its trace is whole."""
    if PLATFORM_KEY in span.attributes:
        return True
    return not span.parent_id and any(key in span.attributes for key in _VALUE_KEYS)


def unmarked_tools(spans: list[Span], steps: list[SpanStep]) -> list[SpanStep]:
    """Return a tool's step for each span that has the name of a requested tool without a span of its own."""
    if not spans:
        return []
    names = {call.name for step in steps for call in step.calls()}
    names -= {step.name for step in steps if step.kind == "tool"}
    named = [span for span in spans if span.name in names and span.parent_id]
    # A graph's node may have the name of the tool that it runs.
    wrappers = {(span.parent_id, span.name) for span in named}
    return [read_step_as("tool", span) for span in named if (span.id, span.name) not in wrappers]


def outer_step(spans: list[Span], steps: list[SpanStep]) -> SpanStep | None:
    """Return an agent's step with the user's words or the reply, if one trace's steps lack them."""
    if not steps:
        return None
    start = min(step.start for step in steps)
    end = max(step.end for step in steps)
    outer = SpanStep(
        kind="agent", trace_id=steps[0].trace_id, span_id="", start=max(start - 1, 0), end=end + 1
    )
    needs_input = not any(step.has_user_input() for step in steps if not step.internal)
    needs_reply = not ends_with_reply(steps)
    if not needs_reply and _root_has_other_reply(spans, steps):
        outer.unread = [_OTHER_REPLY]
    if not needs_input and not needs_reply:
        return outer if outer.unread else None
    roots = [read_step_as("agent", span) for span in spans if not span.parent_id]
    if needs_input:
        outer.inputs = next((root.inputs for root in roots if root.has_user_input()), [])
    if needs_reply:
        replies = [SpanMessage("assistant", root.replies()[-1]) for root in roots if any(root.replies())]
        outer.outputs = replies[:1] or final_tool_reply(steps)
        outer.unread = [] if outer.outputs else [text for root in roots for text in root.unread]
    return outer if outer.inputs or outer.outputs or outer.unread else None


def _root_has_other_reply(spans: list[Span], steps: list[SpanStep]) -> bool:
    """Say whether the root's output may be a reply that the agent's code wrote, or added to."""
    with suppress(UnreadableLog):  # It may be any function's value.
        roots = [read_step_as("agent", span) for span in spans if not span.parent_id]
        return any(is_unsaid(reply.strip(), steps) for root in roots for reply in root.replies()[-1:])
    return False
