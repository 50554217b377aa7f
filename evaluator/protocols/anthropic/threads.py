"""Anthropic's server-held threads, in which a request carries only what is new."""

from typing import Any

from evaluator.jsontext import brief
from evaluator.protocols.base import InvalidRequest
from evaluator.protocols.shapes import text_at

_HELD = ("system", "tools")


class Threads:
    def __init__(self) -> None:
        self._after: dict[str, dict[str, Any]] = {}

    def whole(self, body: dict[str, Any]) -> dict[str, Any]:
        """The request as it would be without a thread. Raises InvalidRequest."""
        thread, messages = body.get("thread"), body.get("messages")
        if thread is None or text_at(thread, "type") == "create":
            return body
        previous = text_at(thread, "previous_message_id")
        if text_at(thread, "type") != "continue" or not previous:
            raise InvalidRequest("thread: needs the type create, or continue with a previous_message_id.")
        if previous not in self._after:
            raise InvalidRequest(
                f"thread.previous_message_id: no thread holds {brief(previous)}. "
                "Give the id of an answer to a request that had `thread`.",
                status=404,
                code="thread_not_found",
            )
        held = self._after[previous]
        return (
            held
            | body
            | {"messages": held["messages"] + messages if isinstance(messages, list) else messages}
        )

    def keep(self, body: dict[str, Any], message_id: str, content: list[dict[str, Any]]) -> None:
        if body.get("thread") is not None:
            whole = self.whole(body)
            messages = [*whole["messages"], {"role": "assistant", "content": content}]
            self._after[message_id] = {key: whole.get(key) for key in _HELD} | {"messages": messages}
