"""Reading and changing what the Responses API holds: responses and conversations."""

from typing import Any

from evaluator.jsontext import brief
from evaluator.protocols.base import InvalidRequest
from evaluator.protocols.openai_common import CREATED
from evaluator.protocols.openai_responses.store import Item
from evaluator.protocols.side.call import AuxiliaryCall


def page(items: list[Item]) -> dict[str, Any]:
    """Everything on one page."""
    first, last = (items[0]["id"], items[-1]["id"]) if items else (None, None)
    return {"object": "list", "data": items, "first_id": first, "last_id": last, "has_more": False}


def get_response(call: AuxiliaryCall) -> dict[str, Any]:
    if call.ids[0] not in call.store.responses:
        raise InvalidRequest(f"No response {brief(call.ids[0])} is stored.", status=404)
    return call.store.responses[call.ids[0]].response


def delete_response(call: AuxiliaryCall) -> dict[str, Any]:
    del call.store.responses[get_response(call)["id"]]
    return {"id": call.ids[0], "object": "response", "deleted": True}


def create_conversation(call: AuxiliaryCall) -> dict[str, Any]:
    conversation = call.store.new_id("conv")
    call.store.add(conversation, call.store.resolve(call.body.get("items")))
    return _conversation(conversation)


def get_conversation(call: AuxiliaryCall) -> dict[str, Any]:
    return _conversation(call.ids[0])


def delete_conversation(call: AuxiliaryCall) -> dict[str, Any]:
    call.store.conversations.pop(call.ids[0], None)
    return {"id": call.ids[0], "object": "conversation.deleted", "deleted": True}


def list_items(call: AuxiliaryCall) -> dict[str, Any]:
    items = call.store.conversations.get(call.ids[0], [])
    return page(items if call.query.get("order") == "asc" else items[::-1])


def add_items(call: AuxiliaryCall) -> dict[str, Any]:
    return page(call.store.add(call.ids[0], call.store.resolve(call.body.get("items"))))


def delete_item(call: AuxiliaryCall) -> dict[str, Any]:
    conversation, item_id = call.ids
    items = call.store.conversations.get(conversation, [])
    items[:] = [item for item in items if item["id"] != item_id]
    return _conversation(conversation)


def _conversation(conversation: str) -> dict[str, Any]:
    return {"id": conversation, "object": "conversation", "created_at": CREATED, "metadata": {}}
