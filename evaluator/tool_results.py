"""What a tool's result says of itself, where all we have is the text that went to the model."""

import re
from dataclasses import dataclass
from typing import Any

from evaluator.jsontext import as_text, json_or_text


@dataclass(frozen=True, slots=True)
class ToldResult:
    value: Any
    failed: bool = False
    code: str | None = None
    declined: bool = False


def read_result(
    text: str, flagged: bool, error_pattern: str | None, declined_pattern: str | None
) -> ToldResult:
    """Without the suite's patterns only structure counts, never words."""
    value = json_or_text(text)
    if declined_pattern and re.search(declined_pattern, text):
        return ToldResult(value, declined=True)
    failed = flagged or bool(error_pattern and re.search(error_pattern, text))
    if not isinstance(value, dict):
        return ToldResult(value, failed)
    if value.get("status") == "ok" and value.keys() == {"status", "content"}:
        return ToldResult(value["content"], failed)
    error = value.get("error")
    in_envelope = value.get("status") == "error" and ("error_code" in value or "content" in value)
    if not (failed or error or in_envelope or value.get("isError") is True or value.get("is_error") is True):
        return ToldResult(value)
    code = value.get("error_code") or (error.get("code") if isinstance(error, dict) else value.get("code"))
    return ToldResult(value.get("content") if in_envelope else value, True, as_text(code) if code else None)
