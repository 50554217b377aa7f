"""OpenTelemetry GenAI and OpenInference spans, pieced together into transcripts."""

from evaluator.importers.otel.collector import SpanCollector
from evaluator.importers.otel.exports import is_spans

__all__ = ["SpanCollector", "is_spans"]
