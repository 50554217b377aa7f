"""What the Responses API remembers between requests: responses, their items, and conversations."""

from dataclasses import dataclass
from itertools import count
from typing import Any

from evaluator._util.json import brief
from evaluator.protocols.base import InvalidRequest
from evaluator.protocols.common import text_at
from evaluator.protocols.openai_responses_requests import item_type, items_in

Item = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Stored:
    history: list[Item]
    response: dict[str, Any]


class Store:
    def __init__(self) -> None:
        self.responses: dict[str, Stored] = {}
        self.conversations: dict[str, list[Item]] = {}
        self._items: dict[str, Item] = {}
        self._numbers = count(1)

    def new_id(self, prefix: str) -> str:
        return f"{prefix}_{next(self._numbers):024d}"

    def history(self, body: dict[str, Any]) -> list[Item]:
        """All that the model would read, but for the instructions. Raises InvalidRequest."""
        # A conversation that we don't know was begun before the case, so it reads as empty.
        earlier = self.conversations.get(conversation_of(body), [])
        if previous := text_at(body, "previous_response_id"):
            if previous not in self.responses:
                raise InvalidRequest(
                    f"previous_response_id: no response {brief(previous)} is stored. "
                    "Give the id of an earlier response that was not made with store: false.",
                    code="previous_response_not_found",
                )
            stored = self.responses[previous]
            earlier = stored.history + stored.response["output"]
        return earlier + self.resolve(body.get("input"))

    def resolve(self, given: Any) -> list[Item]:
        """Items, with each reference replaced by what it names. Raises InvalidRequest."""
        items = items_in(given)
        for index, item in enumerate(items):
            if item_type(item) == "item_reference":
                if text_at(item, "id") not in self._items:
                    raise InvalidRequest(
                        f"input.{index}: no item {brief(item.get('id'))} is stored. "
                        "With store: false, send the item itself.",
                        status=404,
                    )
                items[index] = self._items[item["id"]]
        return items

    def keep(self, body: dict[str, Any], response: dict[str, Any]) -> None:
        if body.get("store") is not False:
            self.responses[response["id"]] = Stored(self.history(body), response)
            self._items.update((item["id"], item) for item in response["output"])
        if conversation := conversation_of(body):
            self.add(conversation, self.resolve(body.get("input")) + response["output"])

    def add(self, conversation: str, items: list[Item]) -> list[Item]:
        added = [self.as_listed(item) for item in items]
        self.conversations.setdefault(conversation, []).extend(added)
        self._items.update((item["id"], item) for item in added)
        return added

    def as_listed(self, item: Item) -> Item:
        """The full form in which the provider gives an item back."""
        kind = item_type(item)
        item_id = text_at(item, "id") or self.new_id("msg" if kind == "message" else "fc")
        full = {"status": "completed", **item, "type": kind, "id": item_id}
        if kind == "message" and isinstance(text := item.get("content"), str):
            said = item.get("role") == "assistant"
            part = {"type": "output_text", "annotations": []} if said else {"type": "input_text"}
            full["content"] = [{**part, "text": text}]
        return full


def conversation_of(body: dict[str, Any]) -> str:
    return text_at(body, "conversation") or text_at(body.get("conversation"), "id")
