"""What the clouds share: each hosts another company's protocol, with the model's name in the path."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from evaluator.protocols.base import InvalidRequest, ParsedRequest


def parse_hosted(
    parse: Callable[[Any], ParsedRequest], body: Any, from_path: dict[str, Any], **changes: Any
) -> ParsedRequest:
    """Parse a request as if its body held the fields that its path gives. Raises InvalidRequest.

    The result has the body as it was sent, which a live run passes on, and any other `changes`.
    """
    if not isinstance(body, dict):
        return parse(body)
    try:
        request = parse(body | from_path)
    except InvalidRequest as error:
        if error.request:
            error.request = replace(error.request, body=body, **changes)
        raise
    return replace(request, body=body, **changes)


def require_anthropic_version(request: ParsedRequest) -> None:
    """Raise InvalidRequest unless the body names a version. Anthropic's own API takes it as a header."""
    if not isinstance(request.body.get("anthropic_version"), str):
        raise InvalidRequest("anthropic_version: required here. Give it in the body, as text.", request)
