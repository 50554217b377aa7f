"""OpenTelemetry GenAI and OpenInference spans, pieced together into transcripts."""

from evaluator.importers.spans.exports import is_spans
from evaluator.importers.spans.gatherer import SpanCollector

__all__ = ["SpanCollector", "is_spans"]
