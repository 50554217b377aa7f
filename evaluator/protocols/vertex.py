"""Vertex AI: Gemini's and Anthropic's protocols under Google Cloud's paths.

We assume that its bodies and errors are the same as on Gemini's and Anthropic's own APIs.
"""

import re
from functools import partial
from typing import Any

from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.base import ParsedRequest
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.hosted import parse_hosted, require_anthropic_version

# A request with an API key names no project.
_PREFIX = "(?:/v1(?:beta1)?)?(?:/projects/[^/]+/locations/[^/]+)?"
_GEMINI_PATH = re.compile(
    rf"{_PREFIX}/(?:publishers/[^/]+/models|endpoints)/([^/]+:(?:generateContent|streamGenerateContent))"
)
_ANTHROPIC_PATH = re.compile(
    rf"{_PREFIX}/publishers/anthropic/models/(?!count-tokens:)([^/]+):(?:rawPredict|streamRawPredict)"
)
# Google answers these itself, before the request reaches the model.
_GOOGLES_STATUSES = (401, 403, 404, 429)


class VertexGemini(Gemini):
    """Gemini's API, for a publisher's model or a tuned one's endpoint."""

    path_pattern = _GEMINI_PATH
    unknown_schema_keys = ("$schema",)  # Its schemas do have additionalProperties.

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        path, _, query = target.partition("?")
        match = _GEMINI_PATH.fullmatch(path)
        return super().parse_request(f"/models/{match[1] if match else ''}?{query}", body)


class VertexAnthropic(Anthropic):
    """Anthropic's Messages API, with the model in the path and the version in the body."""

    path_pattern = _ANTHROPIC_PATH

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        match = _ANTHROPIC_PATH.match(target)
        model = match[1] if match else ""
        request = parse_hosted(partial(super().parse_request, target), body, {"model": model})
        require_anthropic_version(request)
        return request

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        if status in _GOOGLES_STATUSES:
            return Gemini().build_error(status, message)
        return super().build_error(status, message, code)
