"""The events of Google's Agent Development Kit, as `/run_sse` streams them and `/run` lists them."""

from collections import defaultdict
from typing import Any

from pydantic.alias_generators import to_snake

from evaluator.agents.http.events import Stream
from evaluator.agents.http.formats.base import Answer, StreamFormat, final_with_pieces, paragraphs
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace import PausedCall


class Adk(StreamFormat):
    """Reads ADK's events. An agent's partial events are followed by a final one that repeats their text."""

    name = "adk"

    @staticmethod
    def recognises(stream: Stream) -> bool:
        return any("author" in event and _get(event, "invocationId") is not None for event in stream.objects)

    def read(self, stream: Stream) -> Answer:
        texts = []
        partial: dict[str, list[str]] = defaultdict(list)  # By author, since agents may run in parallel.
        paused = []
        error = None
        stop_reason = ""
        awaits_tool = False
        for event in stream.objects:
            parts = objects_in(as_object(event.get("content")).get("parts"))
            author = text_at(event, "author")
            text = "".join(text_at(part, "text") for part in parts if not part.get("thought"))
            if author == "user":
                continue
            if event.get("partial"):
                partial[author].append(text)
            elif parts:
                texts.append(final_with_pieces(text, partial.pop(author, [])))
                stop_reason = str(_get(event, "finishReason") or _get(event, "errorCode") or "")
                calls = objects_in([_get(part, "functionCall") for part in parts])
                paused += _confirmations(calls)
                awaits_tool = bool(calls) and not _get(event, "longRunningToolIds")
            if not text and _get(event, "errorCode") not in (None, "STOP"):
                error = str(_get(event, "errorMessage") or _get(event, "errorCode"))
            elif text:
                error = None  # The agent went on, as after a retry.
        unfinished = ["".join(pieces) for pieces in partial.values()]
        is_cut = any(unfinished) or awaits_tool
        return Answer(
            text=paragraphs([*texts, *unfinished]),
            error=error,
            paused=paused,
            missing_end="a final event" if is_cut else None,
            is_cut=is_cut,
            stop_reason=stop_reason,
        )


def _confirmations(calls: list[dict[str, Any]]) -> list[PausedCall]:
    originals = objects_in([as_object(call.get("args")).get("originalFunctionCall") for call in calls])
    return [PausedCall(text_at(call, "name"), call.get("args")) for call in originals]


def _get(holder: dict[str, Any], key: str) -> Any:
    """Return a field by its name in camel case. A service of the user's own may write it in snake case."""
    return holder.get(key, holder.get(to_snake(key)))
