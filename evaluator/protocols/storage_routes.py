"""Serves the calls about what a vendor stores: OpenAI's responses and conversations, and Gemini's caches."""

from contextlib import suppress
from itertools import count
from typing import Any

from evaluator._util.json import brief, json_or_text
from evaluator.protocols import gemini_requests
from evaluator.protocols.auxiliary import AuxiliaryCall, Handler, Routes, single_page
from evaluator.protocols.base import InvalidRequest
from evaluator.protocols.common import (
    CREATED_AT,
    as_object,
    estimate_input_tokens,
    get_field,
    objects_in,
    text_at,
)


def mirror_call(handler: Handler, call: AuxiliaryCall, upstream_body: bytes) -> None:
    """Repeat in our store a change that the upstream made, under the upstream's ids.

    The trace learns from our store what the model read.
    """
    response = as_object(json_or_text(upstream_body.decode("utf-8", "replace")))
    with suppress(InvalidRequest):
        if handler is _create_conversation:
            call.store.add_items(text_at(response, "id"), call.store.resolve_items(call.body.get("items")))
        elif handler is _add_items:
            call.store.add_items(call.ids[0], objects_in(response.get("data")))
        elif handler is _create_cache:
            call.caches[text_at(response, "name")] = call.body
        else:
            handler(call)


def _get_response(call: AuxiliaryCall) -> dict[str, Any]:
    if call.ids[0] not in call.store.responses:
        raise InvalidRequest(f"No response {brief(call.ids[0])} is stored.", status=404)
    return call.store.responses[call.ids[0]].response


def _delete_response(call: AuxiliaryCall) -> dict[str, Any]:
    del call.store.responses[_get_response(call)["id"]]
    return {"id": call.ids[0], "object": "response", "deleted": True}


def _conversation_body(conversation_id: str) -> dict[str, Any]:
    return {"id": conversation_id, "object": "conversation", "created_at": CREATED_AT, "metadata": {}}


def _create_conversation(call: AuxiliaryCall) -> dict[str, Any]:
    conversation_id = call.store.new_id("conv")
    call.store.add_items(conversation_id, call.store.resolve_items(call.body.get("items")))
    return _conversation_body(conversation_id)


def _delete_conversation(call: AuxiliaryCall) -> dict[str, Any]:
    call.store.conversations.pop(call.ids[0], None)
    return {"id": call.ids[0], "object": "conversation.deleted", "deleted": True}


def _list_items(call: AuxiliaryCall) -> dict[str, Any]:
    items = call.store.conversations.get(call.ids[0], [])
    if call.query.get("order") != "asc":
        items = items[::-1]
    return single_page(items)


def _add_items(call: AuxiliaryCall) -> dict[str, Any]:
    items = call.store.resolve_items(call.body.get("items"))
    return single_page(call.store.add_items(call.ids[0], items))


def _delete_item(call: AuxiliaryCall) -> dict[str, Any]:
    conversation_id, item_id = call.ids
    items = call.store.conversations.get(conversation_id, [])
    items[:] = [item for item in items if item["id"] != item_id]
    return _conversation_body(conversation_id)


OPENAI_STORAGE_ROUTES: Routes = {
    "GET /responses/([^/]+)": _get_response,
    "DELETE /responses/([^/]+)": _delete_response,
    "POST /conversations": _create_conversation,
    "GET /conversations/([^/]+)": lambda call: _conversation_body(call.ids[0]),
    "DELETE /conversations/([^/]+)": _delete_conversation,
    "GET /conversations/([^/]+)/items": _list_items,
    "POST /conversations/([^/]+)/items": _add_items,
    "DELETE /conversations/([^/]+)/items/([^/]+)": _delete_item,
}


def _describe_cache(name: str, cache: dict[str, Any]) -> dict[str, Any]:
    messages = gemini_requests.read_messages(cache.get("contents"), get_field(cache, "systemInstruction"))
    return {
        "name": name,
        "model": text_at(cache, "model"),
        "displayName": get_field(cache, "displayName") or "",
        "createTime": "2023-11-14T22:13:20Z",
        "updateTime": "2023-11-14T22:13:20Z",
        "expireTime": "2100-01-01T00:00:00Z",
        "usageMetadata": {"totalTokenCount": estimate_input_tokens(messages)},
    }


def _create_cache(call: AuxiliaryCall) -> dict[str, Any]:
    if not text_at(call.body, "model"):
        raise InvalidRequest("model: required. Give the model's name as text.")
    names = (f"cachedContents/cache{number}" for number in count(1))
    name = next(name for name in names if name not in call.caches)
    call.caches[name] = call.body
    return _describe_cache(name, call.body)


def _get_cache(call: AuxiliaryCall) -> dict[str, Any]:
    """Describe a cache. One that we don't know was made before the case, so it reads as empty."""
    return _describe_cache(call.ids[0], call.caches.get(call.ids[0], {}))


def _list_caches(call: AuxiliaryCall) -> dict[str, Any]:
    return {"cachedContents": [_describe_cache(name, cache) for name, cache in call.caches.items()]}


def _delete_cache(call: AuxiliaryCall) -> dict[str, Any]:
    call.caches.pop(call.ids[0], None)
    return {}


GEMINI_STORAGE_ROUTES: Routes = {
    "POST /cachedContents": _create_cache,
    "GET /cachedContents": _list_caches,
    "GET /(cachedContents/[^/]+)": _get_cache,
    "PATCH /(cachedContents/[^/]+)": _get_cache,
    "DELETE /(cachedContents/[^/]+)": _delete_cache,
}
