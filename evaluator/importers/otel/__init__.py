"""Reads OpenTelemetry GenAI and OpenInference spans into transcripts.

`collector` runs these stages in order:

1. `exports` turns any export's JSON into spans of one shape. `langfuse` and `langsmith` first turn those
   platforms' records into spans.
2. `attributes` turns each span into a step: a model's request, a tool's run or an agent's run.
   It reads their content with `messages`, and raw requests and responses with `payloads`.
3. `tree` and `twins` remove the steps that repeat others, and `tree` marks the work of sub-agents.
   `thoughts`, `agents` and `plain_spans` decide which text is the reply.
4. `transcript` turns the steps into messages, in time order.
"""

from evaluator.importers.otel.collector import SpanCollector, is_platform_export, is_spans

__all__ = ["SpanCollector", "is_platform_export", "is_spans"]
