"""Bedrock's InvokeModel and its stream, for Anthropic's models."""

import re
from functools import partial
from typing import Any

from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.aws_event_stream import Chunks
from evaluator.protocols.base import ModelResponse, ParsedRequest
from evaluator.protocols.bedrock_errors import STREAM_ERROR, BedrockErrors
from evaluator.protocols.common import status_message
from evaluator.protocols.hosted import parse_hosted, require_anthropic_version
from evaluator.protocols.stream_codecs import Event

# An id such as "us.meta.llama" names its maker, and each maker has its own body. An ARN may name none.
_OTHER_MAKERS = "ai21|amazon|cohere|deepseek|google|meta|mistral|openai|qwen|stability|writer"
_PATH = re.compile(rf"/model/(?!(?:[a-z-]+\.)?(?:{_OTHER_MAKERS})\.)(.+)/invoke(-with-response-stream)?")
_CODEC = Chunks()


class BedrockAnthropic(BedrockErrors, Anthropic):
    """Anthropic's Messages API, where the path names the model and says whether to stream."""

    path_pattern = _PATH

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        match = _PATH.fullmatch(target.partition("?")[0])
        from_path = {"model": match[1], "stream": bool(match[2])} if match else {}
        request = parse_hosted(partial(super().parse_request, target), body, from_path, codec=_CODEC)
        require_anthropic_version(request)
        return request

    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        events = super().build_stream(request, response)
        events[-1]["amazon-bedrock-invocationMetrics"] = {
            "inputTokenCount": response.usage.input,
            "outputTokenCount": response.usage.output,
            "invocationLatency": 0,
            "firstByteLatency": 0,
        }
        return events

    def build_error_event(self) -> Event:
        return {"type": "error", "error": {"type": STREAM_ERROR, "message": status_message(500)}}
