"""Anthropic's Messages API, with bounded retries."""

import os
import time
from typing import Any

from web import Response, send

MODEL = "claude-sonnet-4-6"
ATTEMPTS = 3
LONGEST_WAIT = 20.0


class ModelError(Exception):
    """The provider gave no usable answer."""


def ask_model(system: str, messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> dict[str, Any]:
    url = os.environ.get("ANTHROPIC_BASE_URL", "https://api.anthropic.com").rstrip("/") + "/v1/messages"
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01"}
    body = {"model": MODEL, "max_tokens": 1024, "system": system, "messages": messages, "tools": tools}
    for attempt in range(1, ATTEMPTS + 1):
        response = send(url, body, headers=headers, timeout=30)
        if response.status == 200 and isinstance(response.body, dict):
            return response.body
        if attempt == ATTEMPTS or not is_temporary(response.status):
            break
        time.sleep(seconds_to_wait(response, attempt))
    raise ModelError(f"attempt {attempt} ended with status {response.status} and body {response.body}")


def is_temporary(status: int | None) -> bool:
    """A bad key or a bad request would only fail again."""
    return status is None or status in (408, 429) or status >= 500


def seconds_to_wait(response: Response, attempt: int) -> float:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            return max(0.0, min(float(response.headers.get(header, "")) * unit, LONGEST_WAIT))
        except ValueError:
            continue
    return 0.1 * 2.0**attempt
