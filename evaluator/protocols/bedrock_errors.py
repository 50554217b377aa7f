"""Bedrock's errors, which are the same for each of its APIs."""

from typing import Any

from evaluator.protocols.common import status_message

STREAM_ERROR = "internalServerException"
"""The name of the frame that a scripted `stream_error` sends."""

_ERROR_CLASSES = {
    401: "UnrecognizedClientException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    409: "ConflictException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
    529: "ServiceUnavailableException",
}


class BedrockErrors:
    """Writes a protocol's errors as Bedrock does: a message in the body, and the class in a header."""

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        """Build the body of an error response."""
        return {"message": message or status_message(status)}

    def error_headers(self, status: int) -> dict[str, str]:
        """Return the header from which Amazon's SDKs choose the exception to raise."""
        default = "InternalServerException" if status >= 500 else "ValidationException"
        return {"x-amzn-errortype": _ERROR_CLASSES.get(status, default)}
