"""Turns LangSmith's runs into plain spans, from its API, its exports and its SDK's batches."""

from collections.abc import Iterator
from typing import Any

from evaluator.importers.formats.common import Json
from evaluator.importers.otel.exports import PLATFORM_KEY, first_text, first_value, holds_record
from evaluator.importers.otel.failures import without_traceback
from evaluator.importers.otel.values import decode
from evaluator.protocols.common import as_object

_CONTAINER_KEYS = ("runs", "post", "patch")
# A run's own `session_id` is its project. The conversation is in the metadata.
_THREAD_KEYS = ("thread_id", "session_id", "conversation_id")
_MAX_DEPTH = 4


def is_export(value: Any) -> bool:
    """Say whether this is a run, or holds some."""
    return holds_record(value, _is_run, _CONTAINER_KEYS, _MAX_DEPTH)


class RunCollector:
    """Collects a file's runs. One may come in two halves on any lines: a post and a patch."""

    def __init__(self) -> None:
        self._runs: dict[str, Json] = {}
        self._lines: dict[str, int] = {}
        self._invalid_lines: list[int] = []

    def add(self, value: Any, line: int, parent_id: str = "") -> None:
        """Add the runs of a JSON value that starts on `line`."""
        if isinstance(value, list):
            for item in value:
                self.add(item, line, parent_id)
        elif _is_run(as_object(value)):
            run_id = first_text(value, "id", "run_id")
            self._lines.setdefault(run_id, line)
            run = self._runs.setdefault(run_id, {"parent_run_id": parent_id})
            for key, item in value.items():
                # An empty field of one half must not erase what the other half has.
                if item or (item is not None and key not in run):
                    run[key] = item
            self.add(run.pop("child_runs", []), line, run_id)
        elif keys := [key for key in _CONTAINER_KEYS if key in as_object(value)]:
            for key in keys:
                self.add(value[key] or [], line)
        else:
            self._invalid_lines.append(line)

    def spans(self) -> Iterator[tuple[Json | None, int]]:
        """Yield each run as a plain span, with its line. None stands for something that is no run."""
        trace_ids: dict[str, str] = {}
        for run_id, run in self._runs.items():
            yield _as_span(run, run_id, self._trace_id(run_id, trace_ids)), self._lines[run_id]
        for line in self._invalid_lines:
            yield None, line

    def _trace_id(self, run_id: str, known: dict[str, str]) -> str:
        """Return a run's trace id. Older runs have none, and take that of their topmost ancestor."""
        path = []
        while run_id not in known:
            run = self._runs.get(run_id, {})
            known[run_id] = first_text(run, "trace_id") or run_id
            path.append(run_id)
            if not run.get("trace_id"):
                run_id = first_text(run, "parent_run_id") or run_id
        known.update(dict.fromkeys(path, known[run_id]))
        return known[run_id]


def _is_run(value: Json) -> bool:
    return ("run_type" in value or "dotted_order" in value) and bool(first_text(value, "id", "run_id"))


def _as_span(run: Json, run_id: str, trace_id: str) -> Json:
    return {
        "trace_id": trace_id,
        "span_id": run_id,
        "parent_id": run.get("parent_run_id"),
        "name": run.get("name"),
        "start_time": run.get("start_time"),
        "end_time": run.get("end_time"),
        "status": {"code": "ERROR" if _has_failed(run) else "OK", "message": _error_text(run)},
        "attributes": {key: value for key, value in _attributes(run).items() if value is not None},
    }


def _has_failed(run: Json) -> bool:
    return bool(run.get("error")) or run.get("status") == "error"


def _error_text(run: Json) -> str:
    """Return a run's exception, without the traceback that follows it."""
    return without_traceback(first_text(run, "error"))


def _attributes(run: Json) -> Json:
    extra = as_object(decode(run.get("extra")))
    metadata = as_object(extra.get("metadata") or run.get("metadata"))
    inputs = decode(run.get("inputs"))
    outputs = decode(run.get("outputs"))
    attributes = {
        PLATFORM_KEY: "LangSmith",
        "openinference.span.kind": first_text(run, "run_type") or "chain",
        "session.id": first_value(metadata, *_THREAD_KEYS),
        "tool_call.id": extra.get("tool_call_id"),
        "input.value": inputs,
        "output.value": _returned_value(outputs),
    }
    if run.get("run_type") != "llm":
        return attributes
    usage = as_object(as_object(outputs).get("usage_metadata") or metadata.get("usage_metadata"))
    tools = as_object(extra.get("invocation_params")).get("tools") or as_object(inputs).get("tools")
    return attributes | {
        "llm.model_name": metadata.get("ls_model_name"),
        "llm.token_count.prompt": run.get("prompt_tokens") or usage.get("input_tokens"),
        "llm.token_count.completion": run.get("completion_tokens") or usage.get("output_tokens"),
        "gen_ai.tool.definitions": tools,
    }


def _returned_value(outputs: Any) -> Any:
    """Return what a function returned. LangSmith wraps whatever is no object."""
    if as_object(outputs).keys() == {"output"}:
        return outputs["output"]
    return outputs or None
