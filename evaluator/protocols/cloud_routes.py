"""Serves the calls to Azure, Bedrock and Vertex that ask no model: logins, token counts and embeddings."""

from base64 import b64decode
from dataclasses import replace
from typing import Any

from evaluator.protocols.auxiliary import (
    ANTHROPIC_ROUTES,
    GEMINI_ROUTES,
    OPENAI_ROUTES,
    AuxiliaryCall,
    Routes,
)
from evaluator.protocols.base import InvalidRequest
from evaluator.protocols.common import as_object, estimate_input_tokens, objects_in, text_at
from evaluator.protocols.storage_routes import OPENAI_STORAGE_ROUTES
from evaluator.protocols.stream_codecs import decode_json

AZURE_TOKEN_PATH = "/managed-identity/token"
_YEAR_2100 = 4_102_444_800
_count_anthropic_tokens = ANTHROPIC_ROUTES["POST /messages/count_tokens"]


def _embed(call: AuxiliaryCall, texts: list[str], dimensions: Any) -> list[list[float]]:
    """Return the vectors that OpenAI's route makes up for these texts. Raises InvalidRequest."""
    body = OPENAI_ROUTES["POST /embeddings"](replace(call, body={"input": texts, "dimensions": dimensions}))
    return [item["embedding"] for item in body["data"]]


def _issue_azure_token(call: AuxiliaryCall) -> dict[str, Any]:
    return {
        "access_token": "agent-eval-made-up-token",
        "token_type": "Bearer",
        "expires_on": str(_YEAR_2100),
        "resource": call.query.get("resource", ""),
    }


AZURE_ROUTES: Routes = {
    **OPENAI_ROUTES,
    **OPENAI_STORAGE_ROUTES,
    f"GET {AZURE_TOKEN_PATH}": _issue_azure_token,
}


def _count_bedrock_tokens(call: AuxiliaryCall) -> dict[str, Any]:
    from evaluator.protocols import bedrock_converse_requests  # Most runs never need it.

    given = as_object(call.body.get("input"))
    if converse := as_object(given.get("converse")):
        messages = bedrock_converse_requests.read_messages(converse.get("messages"), converse.get("system"))
        return {"inputTokens": estimate_input_tokens(messages)}
    try:
        body = as_object(decode_json(b64decode(text_at(given.get("invokeModel"), "body"))))
    except ValueError:
        raise InvalidRequest("input.invokeModel.body: must be the request's body in Base64.") from None
    return {"inputTokens": _count_anthropic_tokens(replace(call, body=body))["input_tokens"]}


def _create_titan_embedding(call: AuxiliaryCall) -> dict[str, Any]:
    text = text_at(call.body, "inputText")
    if not text:
        raise InvalidRequest("inputText: required. Give the text to embed.")
    default_dimensions = 1024 if "-v2" in call.ids[0] else 1536
    (vector,) = _embed(call, [text], call.body.get("dimensions", default_dimensions))
    return {"embedding": vector, "inputTextTokenCount": len(text.split())}


BEDROCK_ROUTES: Routes = {
    "POST /model/.+/count-tokens": _count_bedrock_tokens,
    r"POST /model/(amazon\.titan-embed-[^/]+)/invoke": _create_titan_embedding,
}


def _create_vertex_embeddings(call: AuxiliaryCall) -> dict[str, Any]:
    texts = [text_at(instance, "content") for instance in objects_in(call.body.get("instances"))]
    if not texts:
        raise InvalidRequest('instances: required. Give [{"content": ...}].')
    default_dimensions = 3072 if call.ids[0].startswith("gemini") else 768
    dimensions = as_object(call.body.get("parameters")).get("outputDimensionality", default_dimensions)
    predictions = []
    for text, vector in zip(texts, _embed(call, texts, dimensions), strict=True):
        statistics = {"token_count": len(text.split()), "truncated": False}
        predictions.append({"embeddings": {"values": vector, "statistics": statistics}})
    return {"predictions": predictions}


# Gemini's storage routes don't fit here, since Vertex names its caches by project and location.
VERTEX_ROUTES: Routes = {
    **GEMINI_ROUTES,
    "POST /models/([^/]*embedding[^/]*):predict": _create_vertex_embeddings,
    "POST /models/count-tokens:rawPredict": _count_anthropic_tokens,
}
