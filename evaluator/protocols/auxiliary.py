"""Requests that ask no model for an answer: token counts, model lists, embeddings and stored items."""

import math
import re
import struct
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from evaluator._util.json import as_text, brief, utf8
from evaluator.protocols import anthropic_requests, gemini_requests, openai_responses_requests
from evaluator.protocols.base import InvalidRequest
from evaluator.protocols.common import CREATED, as_object, input_tokens, objects_in, text_at
from evaluator.protocols.gemini import VERSION
from evaluator.protocols.gemini_requests import field
from evaluator.protocols.openai_responses_store import Item, Store
from evaluator.trace.messages import Message

# A request that asks no model for an answer.


@dataclass(frozen=True, slots=True)
class AuxiliaryCall:
    """`ids` come from the path. `store` is what the Responses API holds for this case."""

    ids: tuple[str, ...]
    query: Mapping[str, str]
    body: dict[str, Any]
    store: Store


# Reading and changing what the Responses API holds: responses and conversations.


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


# Embeddings without a model: the same on every run, and closer for texts that share words.


# Chinese has no spaces, so each of its characters is a word.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def embed(text: str, size: int) -> list[float]:
    """A vector of length 1."""
    vector = [0.0] * size
    for word in _WORD.findall(text.casefold()) or [text]:
        vector[crc32(utf8(word)) % size] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


# Requests that ask no model for an answer: token counts, model lists, embeddings and stored items.


Handler = Callable[[AuxiliaryCall], dict[str, Any]]
LISTED_MODEL = "scripted-model"
_MAX_DIMENSIONS = 4096
_MAX_INPUTS = 2048


def find_auxiliary_call(vendor: str, method: str, path: str) -> tuple[Handler, tuple[str, ...]] | None:
    """What answers a route, and the ids in its path."""
    for route, handler in _ROUTES.get(vendor, {}).items():
        verb, pattern = route.split()
        if verb == method and (found := re.fullmatch(f"{VERSION}{pattern}/?", path)):
            return handler, found.groups()
    return None


def _model_id(call: AuxiliaryCall) -> str:
    return call.ids[0] if call.ids else LISTED_MODEL


def _count(key: str, messages: Iterable[Message]) -> dict[str, Any]:
    return {key: input_tokens(messages)}


def _size(key: str, given: Any, default: int) -> int:
    if given is not None and not (type(given) is int and 0 < given <= _MAX_DIMENSIONS):
        raise InvalidRequest(f"{key}: must be a whole number from 1 to {_MAX_DIMENSIONS}.")
    return given or default


def _batch(key: str, given: Any) -> list[Any]:
    if not isinstance(given, list) or not 0 < len(given) <= _MAX_INPUTS:
        raise InvalidRequest(f"{key}: required. Give from 1 to {_MAX_INPUTS} inputs.")
    return given


def _anthropic_model(call: AuxiliaryCall) -> dict[str, Any]:
    about = {"type": "model", "created_at": "2023-11-14T22:13:20Z", "lifecycle": "active"}
    return {"id": _model_id(call), "display_name": _model_id(call), **about}


def _anthropic_count(call: AuxiliaryCall) -> dict[str, Any]:
    messages = anthropic_requests.read_messages(call.body.get("messages"), call.body.get("system"))
    return _count("input_tokens", messages)


def _openai_model(call: AuxiliaryCall) -> dict[str, Any]:
    return {"id": _model_id(call), "object": "model", "created": CREATED, "owned_by": "agent-eval"}


def _openai_count(call: AuxiliaryCall) -> dict[str, Any]:
    history = call.store.history(call.body)
    messages = openai_responses_requests.read_messages(history, call.body.get("instructions"))
    return {"object": "response.input_tokens", **_count("input_tokens", messages)}


def _openai_embeddings(call: AuxiliaryCall) -> dict[str, Any]:
    given, model = call.body.get("input"), text_at(call.body, "model")
    # One input is a text, or a list of token numbers.
    alone = isinstance(given, str) or (isinstance(given, list) and given and type(given[0]) is int)
    texts = [as_text(each) for each in _batch("input", [given] if alone else given)]
    size = _size("dimensions", call.body.get("dimensions"), 3072 if model.endswith("-large") else 1536)
    vectors: list[Any] = [embed(text, size) for text in texts]
    if call.body.get("encoding_format") == "base64":
        vectors = [b64encode(struct.pack(f"<{size}f", *vector)).decode() for vector in vectors]
    data = [{"object": "embedding", "index": index, "embedding": each} for index, each in enumerate(vectors)]
    tokens = input_tokens(Message("user", text) for text in texts)
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return {"object": "list", "model": model, "data": data, "usage": usage}


def _gemini_model(call: AuxiliaryCall) -> dict[str, Any]:
    return {
        "name": f"models/{_model_id(call)}",
        "displayName": _model_id(call),
        "inputTokenLimit": 1_048_576,
        "outputTokenLimit": 65_536,
        "supportedGenerationMethods": ["generateContent", "countTokens", "embedContent"],
    }


def _gemini_count(call: AuxiliaryCall) -> dict[str, Any]:
    body = as_object(field(call.body, "generateContentRequest")) or call.body
    messages = gemini_requests.read_messages(body.get("contents"), field(body, "systemInstruction"))
    return _count("totalTokens", messages)


def _gemini_embedding(request: Any) -> dict[str, Any]:
    parts = objects_in(gemini_requests.repeated(field(field(request, "content"), "parts")))
    if not parts:
        raise InvalidRequest('content: required. Give {"parts": [{"text": ...}]}.')
    key = "outputDimensionality"
    size = _size(key, field(field(request, "embedContentConfig"), key) or field(request, key), 3072)
    return {"values": embed("\n".join(text_at(part, "text") for part in parts), size)}


def _gemini_embeddings(call: AuxiliaryCall) -> dict[str, Any]:
    return {"embeddings": [_gemini_embedding(each) for each in _batch("requests", call.body.get("requests"))]}


_ROUTES: dict[str, dict[str, Handler]] = {
    "anthropic": {
        "POST /messages/count_tokens": _anthropic_count,
        "GET /models": lambda call: page([_anthropic_model(call)]),
        "GET /models/(.+)": _anthropic_model,
    },
    "openai": {
        "POST /responses/input_tokens": _openai_count,
        "GET /models": lambda call: page([_openai_model(call)]),
        "GET /models/(.+)": _openai_model,
        "POST /embeddings": _openai_embeddings,
        "GET /responses/([^/]+)": get_response,
        "DELETE /responses/([^/]+)": delete_response,
        "POST /conversations": create_conversation,
        "GET /conversations/([^/]+)": get_conversation,
        "DELETE /conversations/([^/]+)": delete_conversation,
        "GET /conversations/([^/]+)/items": list_items,
        "POST /conversations/([^/]+)/items": add_items,
        "DELETE /conversations/([^/]+)/items/([^/]+)": delete_item,
    },
    "gemini": {
        "POST /models/.+:countTokens": _gemini_count,
        "GET /models": lambda call: {"models": [_gemini_model(call)]},
        "GET /models/([^:]+)": _gemini_model,
        "POST /models/.+:embedContent": lambda call: {"embedding": _gemini_embedding(call.body)},
        "POST /models/.+:batchEmbedContents": _gemini_embeddings,
    },
}
