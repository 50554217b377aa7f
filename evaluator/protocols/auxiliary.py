"""Serves the calls that ask no model for a response: token counts, model lists, embeddings and so on.

Calls about what a vendor stores are in `storage_routes`.
"""

import math
import re
import struct
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from evaluator._util.json import as_text, utf8
from evaluator.protocols import anthropic_requests, gemini_requests, openai_responses_requests
from evaluator.protocols.base import InvalidRequest, WireProtocol
from evaluator.protocols.common import (
    CREATED_AT,
    as_object,
    estimate_input_tokens,
    get_field,
    make_signature,
    objects_in,
    text_at,
)
from evaluator.protocols.gemini import VERSION_PREFIX, Gemini
from evaluator.protocols.openai_responses import OpenAIResponses, build_usage
from evaluator.protocols.openai_responses_store import Item, Store
from evaluator.trace.messages import Message, Usage

_LISTED_MODEL = "scripted-model"
_MAX_DIMENSIONS = 4096
_MAX_INPUTS = 2048
_MODERATION_CATEGORIES = (
    "harassment",
    "harassment/threatening",
    "hate",
    "hate/threatening",
    "illicit",
    "illicit/violent",
    "self-harm",
    "self-harm/instructions",
    "self-harm/intent",
    "sexual",
    "sexual/minors",
    "violence",
    "violence/graphic",
)
# Chinese has no spaces, so each of its characters is a word.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


@dataclass(frozen=True, slots=True)
class AuxiliaryCall:
    """One call: the `ids` in its path, its query and body, and the case's instance of the protocol."""

    ids: tuple[str, ...]
    query: Mapping[str, str]
    body: dict[str, Any]
    protocol: WireProtocol

    @property
    def store(self) -> Store:
        """What the Responses API holds for this case. Only OpenAI's routes have it."""
        assert isinstance(self.protocol, OpenAIResponses)
        return self.protocol.store

    @property
    def caches(self) -> dict[str, dict[str, Any]]:
        """The cached contents of this case. Only Gemini's routes have them."""
        assert isinstance(self.protocol, Gemini)
        return self.protocol.caches


Handler = Callable[[AuxiliaryCall], dict[str, Any]]
"""Returns the body of the response. Raises InvalidRequest."""
Routes = Mapping[str, Handler]
"""Handlers by "METHOD pattern". The pattern leaves out the API version, and its groups are the ids."""


@dataclass(frozen=True, slots=True)
class RouteMatch:
    """The handler for a path, and the ids in that path."""

    handler: Handler
    ids: tuple[str, ...]


def match_route(routes: Routes, method: str, path: str) -> RouteMatch | None:
    """Find the route that serves a call, under any API version."""
    for route, handler in routes.items():
        route_method, pattern = route.split()
        if route_method == method and (match := re.fullmatch(f"{VERSION_PREFIX}{pattern}/?", path)):
            return RouteMatch(handler, match.groups())
    return None


def single_page(items: list[Item]) -> dict[str, Any]:
    """Build the body of a list that has all its items on one page."""
    page = {"object": "list", "data": items, "first_id": None, "last_id": None, "has_more": False}
    if items:
        page.update(first_id=items[0]["id"], last_id=items[-1]["id"])
    return page


def _model_id(call: AuxiliaryCall) -> str:
    return call.ids[0] if call.ids else _LISTED_MODEL


def _embed(text: str, dimensions: int) -> list[float]:
    """Make a unit vector that is the same on every run, and closer for texts that share words."""
    vector = [0.0] * dimensions
    for word in _WORD.findall(text.casefold()) or [text]:
        vector[crc32(utf8(word)) % dimensions] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _read_dimensions(key: str, value: Any, default: int) -> int:
    if value is None:
        return default
    if type(value) is not int or not 0 < value <= _MAX_DIMENSIONS:
        raise InvalidRequest(f"{key}: must be a whole number from 1 to {_MAX_DIMENSIONS}.")
    return value


def _read_batch(key: str, value: Any) -> list[Any]:
    if not isinstance(value, list) or not 0 < len(value) <= _MAX_INPUTS:
        raise InvalidRequest(f"{key}: required. Give from 1 to {_MAX_INPUTS} inputs.")
    return value


def _get_anthropic_model(call: AuxiliaryCall) -> dict[str, Any]:
    return {
        "id": _model_id(call),
        "display_name": _model_id(call),
        "type": "model",
        "created_at": "2023-11-14T22:13:20Z",
        "lifecycle": "active",
    }


def _count_anthropic_tokens(call: AuxiliaryCall) -> dict[str, Any]:
    messages = anthropic_requests.read_messages(call.body.get("messages"), call.body.get("system"))
    return {"input_tokens": estimate_input_tokens(messages)}


ANTHROPIC_ROUTES: Routes = {
    "POST /messages/count_tokens": _count_anthropic_tokens,
    "GET /models": lambda call: single_page([_get_anthropic_model(call)]),
    "GET /models/(.+)": _get_anthropic_model,
}


def _get_openai_model(call: AuxiliaryCall) -> dict[str, Any]:
    return {"id": _model_id(call), "object": "model", "created": CREATED_AT, "owned_by": "agent-eval"}


def _count_openai_tokens(call: AuxiliaryCall) -> dict[str, Any]:
    history = call.store.history(call.body)
    messages = openai_responses_requests.read_messages(history, call.body.get("instructions"))
    return {"object": "response.input_tokens", "input_tokens": estimate_input_tokens(messages)}


def _create_openai_embeddings(call: AuxiliaryCall) -> dict[str, Any]:
    inputs = call.body.get("input")
    # One input is a text, or a list of token numbers.
    if isinstance(inputs, str) or (isinstance(inputs, list) and inputs and type(inputs[0]) is int):
        inputs = [inputs]
    texts = [as_text(item) for item in _read_batch("input", inputs)]
    model = text_at(call.body, "model")
    default_dimensions = 3072 if model.endswith("-large") else 1536
    dimensions = _read_dimensions("dimensions", call.body.get("dimensions"), default_dimensions)
    vectors: list[Any] = [_embed(text, dimensions) for text in texts]
    if call.body.get("encoding_format") == "base64":
        vectors = [b64encode(struct.pack(f"<{dimensions}f", *vector)).decode() for vector in vectors]
    tokens = estimate_input_tokens(Message("user", text) for text in texts)
    return {
        "object": "list",
        "model": model,
        "data": [
            {"object": "embedding", "index": index, "embedding": vector}
            for index, vector in enumerate(vectors)
        ],
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }


def _moderate(call: AuxiliaryCall) -> dict[str, Any]:
    """Flag nothing. Each text of a list gets a result, while a list of parts is one input."""
    inputs = call.body.get("input")
    inputs = _read_batch("input", [inputs] if isinstance(inputs, str) else inputs)
    result = {
        "flagged": False,
        "categories": dict.fromkeys(_MODERATION_CATEGORIES, False),
        "category_scores": dict.fromkeys(_MODERATION_CATEGORIES, 0.0),
        "category_applied_input_types": dict.fromkeys(_MODERATION_CATEGORIES, ("text",)),
    }
    return {
        "id": call.store.new_id("modr"),
        "model": text_at(call.body, "model") or "omni-moderation-latest",
        "results": [result] * (1 if objects_in(inputs) else len(inputs)),
    }


def _compact(call: AuxiliaryCall) -> dict[str, Any]:
    """Keep the user's messages, and put one opaque item in place of the rest."""
    history = call.store.history(call.body)
    kept = [call.store.complete_item(item) for item in history if item.get("role") == "user"]
    item_id = call.store.new_id("cmp")
    tokens = estimate_input_tokens(openai_responses_requests.read_messages(history))
    return {
        "id": call.store.new_id("resp"),
        "object": "response.compaction",
        "created_at": CREATED_AT,
        "output": [
            *kept,
            {"id": item_id, "type": "compaction", "encrypted_content": make_signature(item_id)},
        ],
        "usage": build_usage(Usage(tokens)),
    }


OPENAI_ROUTES: Routes = {
    "POST /responses/input_tokens": _count_openai_tokens,
    "GET /models": lambda call: single_page([_get_openai_model(call)]),
    "GET /models/(.+)": _get_openai_model,
    "POST /embeddings": _create_openai_embeddings,
    "POST /moderations": _moderate,
    "POST /responses/compact": _compact,
}


def _get_gemini_model(call: AuxiliaryCall) -> dict[str, Any]:
    return {
        "name": f"models/{_model_id(call)}",
        "displayName": _model_id(call),
        "inputTokenLimit": 1_048_576,
        "outputTokenLimit": 65_536,
        "supportedGenerationMethods": ["generateContent", "countTokens", "embedContent"],
    }


def _count_gemini_tokens(call: AuxiliaryCall) -> dict[str, Any]:
    body = as_object(get_field(call.body, "generateContentRequest")) or call.body
    messages = gemini_requests.read_messages(body.get("contents"), get_field(body, "systemInstruction"))
    return {"totalTokens": estimate_input_tokens(messages)}


def _gemini_embedding(request: Any) -> dict[str, Any]:
    parts = gemini_requests.read_parts(get_field(request, "content"))
    if not parts:
        raise InvalidRequest('content: required. Give {"parts": [{"text": ...}]}.')
    key = "outputDimensionality"
    requested = get_field(get_field(request, "embedContentConfig"), key) or get_field(request, key)
    text = "\n".join(text_at(part, "text") for part in parts)
    return {"values": _embed(text, _read_dimensions(key, requested, 3072))}


def _create_gemini_embeddings(call: AuxiliaryCall) -> dict[str, Any]:
    requests = _read_batch("requests", call.body.get("requests"))
    return {"embeddings": [_gemini_embedding(request) for request in requests]}


GEMINI_ROUTES: Routes = {
    "POST /models/.+:countTokens": _count_gemini_tokens,
    "GET /models": lambda call: {"models": [_get_gemini_model(call)]},
    "GET /models/([^:]+)": _get_gemini_model,
    "POST /models/.+:embedContent": lambda call: {"embedding": _gemini_embedding(call.body)},
    "POST /models/.+:batchEmbedContents": _create_gemini_embeddings,
}
