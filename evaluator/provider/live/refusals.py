"""What an upstream means by an error: wait, try again, give up, or the request is at fault."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

from evaluator.jsontext import json_or_text
from evaluator.protocols.shapes import as_object, text_at

Meaning = Literal["limited", "down", "quota", "key", "redirect", "request"]
INVALID = (400, 413, 422)
# Gemini speaks of quota and billing in a limit by the minute too, so those words prove nothing.
_QUOTA = re.compile(r"insufficient_quota|credit balance|billing_error|PerDay|usage limits|Request too large")
_BAD_KEY = re.compile("API_KEY_INVALID|API key (?:not valid|expired)")
_LONGEST_QUOTE = 400


def meaning_of(status: int, headers: Mapping[str, str], body: bytes) -> Meaning:
    text = body.decode("utf-8", "replace")
    if status == 402 or (status in (400, 429) and _QUOTA.search(text)):
        return "quota"
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
        return "key"
    if status in (429, 529) or (status == 503 and "retry-after" in headers):
        return "limited"
    if status == 408 or status >= 500:
        return "down"
    return "redirect" if status < 400 else "request"


def wait_asked(headers: Mapping[str, str], body: bytes) -> float:
    """In seconds, or zero."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    found = re.search(rb'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return float(found[1]) if found else 0


def words_of(body: bytes) -> str:
    """An error's message, on one line."""
    text = body.decode("utf-8", "replace")
    value = json_or_text(text)
    sent = as_object(value[0] if isinstance(value, list) and value else value)
    said = text_at(sent.get("error"), "message") or text_at(sent, "error") or text_at(sent, "message") or text
    return " ".join(said.split())[:_LONGEST_QUOTE].rstrip(".") or "no message"
