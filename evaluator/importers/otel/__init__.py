"""Reads OpenTelemetry GenAI and OpenInference spans into transcripts.

`collector` runs these stages in order:

1. `exports` turns any export's JSON into spans of one shape.
2. `attributes` turns each span into a step: a model's request, a tool's run or an agent's run.
   It reads their content with `messages`.
3. `tree` removes the steps that repeat others, and marks the work of sub-agents.
4. `transcript` turns the steps into messages, in time order.
"""

from evaluator.importers.otel.collector import SpanCollector
from evaluator.importers.otel.exports import is_spans

__all__ = ["SpanCollector", "is_spans"]
