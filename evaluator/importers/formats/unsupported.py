"""Recognises the formats that we know and don't read, so that a refusal can name them."""

from itertools import islice
from pathlib import PurePath
from typing import Any

from evaluator.importers.formats.common import KNOWN_FORMATS

# Each format, and the sets of keys that identify it.
_SIGNATURES = {
    "a Claude Code transcript": ("parentUuid sessionId", "leafUuid summary"),
    "the Claude Agent SDK's messages": ("parent_tool_use_id session_id", "subtype session_id"),
    "a Codex session": ("timestamp type payload",),
    "a ChatGPT export": ("mapping current_node",),
    "a ShareGPT data set": ("from value",),
    "an Inspect log": ("eval plan", "epoch target"),
    "an ADK eval set": ("eval_set_id", "evalSetId", "expected_tool_use"),
    "an ATIF trajectory": ("schema_version agent steps",),
    "AutoGen's messages": ("source models_usage",),
    "LlamaIndex's messages": ("block_type",),
    "Semantic Kernel's chat history": ("Role Items", "role items"),
    "an OpenAI Assistants thread": ("thread_id assistant_id",),
    "a trace of the OpenAI Agents SDK": ("span_data",),
    "a Bedrock Agents trace": ("orchestrationTrace",),
    "a list of Langfuse ingestion events": ("id type timestamp body",),
    "an MLflow trace": ("info data",),
    "a Weave call": ("op_name trace_id",),
    "a Braintrust span": ("span_attributes root_span_id",),
    "a Zipkin span": ("traceId localEndpoint",),
    "an export of OpenTelemetry log records": ("resourceLogs", "resource_logs"),
    "an HTTP archive (HAR)": ("creator entries",),
}
_KEY_SETS = [(name, set(keys.split())) for name, choices in _SIGNATURES.items() for keys in choices]
# Files that hold no JSON, by their suffix.
_FILE_KINDS = {
    ".csv": "CSV",
    ".parquet": "Parquet",
    ".pb": "Protocol Buffers",
    ".binpb": "Protocol Buffers",
    ".db": "a database",
    ".sqlite": "a database",
    ".gz": "an archive",
    ".zip": "an archive",
    ".eval": "an Inspect log",
}
# How much of a value is searched.
_MAX_DEPTH = 4
_MAX_ITEMS = 3
_MAX_VALUES = 20


def unsupported_format(data: Any) -> str | None:
    """Return the reason to refuse a value that is in one of these formats, or None."""
    level = [data]
    for _ in range(_MAX_DEPTH):
        objects = [value for value in level if isinstance(value, dict)]
        for name, keys in _KEY_SETS:
            if any(keys <= fields.keys() for fields in objects):
                return f"it looks like {name}, which we don't read. {KNOWN_FORMATS}"
        lists = [value for value in level if isinstance(value, list)]
        level = [item for items in lists for item in items[:_MAX_ITEMS]]
        level += [value for fields in objects for value in islice(fields.values(), _MAX_VALUES)]
    return None


def unsupported_file(file_name: str) -> str | None:
    """Return the reason to refuse a file that nothing was read from, if its name tells its format."""
    kind = _FILE_KINDS.get(PurePath(file_name).suffix.lower())
    return kind and f"it looks like {kind}, which we don't read. Save it as JSON or JSON Lines"
