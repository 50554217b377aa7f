"""What OpenAI's APIs share."""

from typing import Any

from evaluator.protocols.statuses import status_message

DEFAULT_REFUSAL = "I can't help with that request."
# A fixed time keeps answers the same on every run.
CREATED = 1_700_000_000

_ERROR_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


def openai_error(status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
    client_error = "rate_limit_error" if status == 429 else "invalid_request_error"
    return {
        "error": {
            "message": message or status_message(status),
            "type": "server_error" if status >= 500 else client_error,
            "param": None,
            "code": code or _ERROR_CODES.get(status),
        }
    }
