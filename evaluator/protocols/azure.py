"""Azure OpenAI: OpenAI's protocols under deployments, with Azure's errors and content filter.

The filter's error and the chunk without choices follow public reports.
"""

import re
from functools import partial
from typing import Any

from evaluator.protocols.base import JoinedStream, ParsedRequest
from evaluator.protocols.common import as_object, status_message, text_at
from evaluator.protocols.hosted import parse_hosted
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.protocols.stream_codecs import Event

_DEPLOYMENT_PATH = re.compile("/deployments/([^/]+)/chat/completions")
_FILTER_CATEGORIES = ("hate", "self_harm", "sexual", "violence")


class AzureChat(OpenAIChat):
    """Chat Completions in Azure's v1 API. A stream opens with a chunk that has no choices."""

    def build_preamble(self) -> list[Event]:
        return [_build_filter_chunk()]

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        return _build_azure_error(status, message) or super().build_error(status, message, code)

    @staticmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        # The filter's own chunks have an empty id and model, which must not become the response's.
        return OpenAIChat.join_stream(sorted(events, key=lambda event: event.get("id") == ""))


class AzureDeploymentChat(AzureChat):
    """Chat Completions under a deployment, whose name counts as the model's. Azure ignores the body's."""

    path_pattern = _DEPLOYMENT_PATH
    # The letter keeps these apart from the v1 API's ids, for an agent that uses both.
    call_id_format = "call_d{:023d}"

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        match = _DEPLOYMENT_PATH.match(target)
        deployment = match[1] if match else ""
        return parse_hosted(partial(super().parse_request, target), body, {"model": deployment})


class AzureResponses(OpenAIResponses):
    """The Responses API, which is never under a deployment."""

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        return _build_azure_error(status, message) or super().build_error(status, message, code)


def is_filtered_prompt(error_body: Any) -> bool:
    """Whether a real error is the content filter's. The user's words caused it, and the request was valid."""
    return text_at(as_object(error_body).get("error"), "code") == "content_filter"


def _build_azure_error(status: int, message: str | None) -> dict[str, Any] | None:
    """Build an error that differs from OpenAI's. A scripted 400 has no message, and imitates the filter."""
    if status in (401, 429):
        return {"error": {"code": str(status), "message": message or status_message(status)}}
    if status != 400 or message:
        return None
    verdicts = _build_filter_results() | {"violence": {"filtered": True, "severity": "high"}}
    return {
        "error": {
            "message": "The prompt was filtered under the content management policy.",
            "type": None,
            "param": "prompt",
            "code": "content_filter",
            "status": 400,
            "innererror": {"code": "ResponsibleAIPolicyViolation", "content_filter_result": verdicts},
        }
    }


def _build_filter_results() -> dict[str, Any]:
    return {category: {"filtered": False, "severity": "safe"} for category in _FILTER_CATEGORIES}


def _build_filter_chunk() -> Event:
    results = [{"prompt_index": 0, "content_filter_results": _build_filter_results()}]
    return {
        "id": "",
        "object": "",
        "created": 0,
        "model": "",
        "choices": [],
        "prompt_filter_results": results,
    }
