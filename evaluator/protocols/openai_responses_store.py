"""Holds what the Responses API remembers between requests: responses, their items, and conversations."""

from dataclasses import dataclass
from itertools import count
from typing import Any

from evaluator._util.json import brief
from evaluator.protocols.base import InvalidRequest
from evaluator.protocols.common import text_at
from evaluator.protocols.openai_responses_requests import item_type, read_items

Item = dict[str, Any]


@dataclass(frozen=True, slots=True)
class StoredResponse:
    """A response, and all that the model read before it."""

    history: list[Item]
    response: dict[str, Any]


class Store:
    """The server-side state of the Responses API for one case."""

    def __init__(self) -> None:
        self.responses: dict[str, StoredResponse] = {}
        self.conversations: dict[str, list[Item]] = {}
        self._items: dict[str, Item] = {}
        self._id_numbers = count(1)

    def new_id(self, prefix: str) -> str:
        """Return an id that is unique in the case, and the same on every run."""
        return f"{prefix}_{next(self._id_numbers):024d}"

    def history(self, request_body: dict[str, Any]) -> list[Item]:
        """Return all that the model would read, except the instructions. Raises InvalidRequest."""
        # A conversation that we don't know began before the case, so it reads as empty.
        earlier = self.conversations.get(read_conversation_id(request_body), [])
        if previous_id := text_at(request_body, "previous_response_id"):
            if previous_id not in self.responses:
                raise InvalidRequest(
                    f"previous_response_id: no response {brief(previous_id)} is stored. "
                    "Give the id of an earlier response that was not made with store: false.",
                    code="previous_response_not_found",
                )
            stored = self.responses[previous_id]
            earlier = stored.history + stored.response["output"]
        return earlier + self.resolve_items(request_body.get("input"))

    def resolve_items(self, value: Any) -> list[Item]:
        """Read a list of items, replacing each reference by the item that it names. Raises InvalidRequest."""
        items = read_items(value)
        for index, item in enumerate(items):
            if item_type(item) != "item_reference":
                continue
            if text_at(item, "id") not in self._items:
                raise InvalidRequest(
                    f"input.{index}: no item {brief(item.get('id'))} is stored. "
                    "With store: false, send the item itself.",
                    status=404,
                )
            items[index] = self._items[item["id"]]
        return items

    def save(self, request_body: dict[str, Any], response: dict[str, Any]) -> None:
        """Store a response and add it to its conversation, as the request asks. Raises InvalidRequest."""
        if request_body.get("store") is not False:
            self.responses[response["id"]] = StoredResponse(self.history(request_body), response)
            self._items.update((item["id"], item) for item in response["output"])
        if conversation_id := read_conversation_id(request_body):
            new_items = self.resolve_items(request_body.get("input")) + response["output"]
            self.add_items(conversation_id, new_items)

    def add_items(self, conversation_id: str, items: list[Item]) -> list[Item]:
        """Append items to a conversation, and return them as they are stored."""
        added = [self.complete_item(item) for item in items]
        self.conversations.setdefault(conversation_id, []).extend(added)
        self._items.update((item["id"], item) for item in added)
        return added

    def complete_item(self, item: Item) -> Item:
        """Return an item in the full form in which the provider lists it."""
        kind = item_type(item)
        item_id = text_at(item, "id") or self.new_id("msg" if kind == "message" else "fc")
        complete = {"status": "completed", **item, "type": kind, "id": item_id}
        content = item.get("content")
        if kind == "message" and isinstance(content, str):
            if item.get("role") == "assistant":
                complete["content"] = [{"type": "output_text", "annotations": [], "text": content}]
            else:
                complete["content"] = [{"type": "input_text", "text": content}]
        return complete


def read_conversation_id(request_body: dict[str, Any]) -> str:
    """Return the id of a request's conversation, which is given as text or as an object with `id`."""
    return text_at(request_body, "conversation") or text_at(request_body.get("conversation"), "id")
