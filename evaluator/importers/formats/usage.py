"""Token counts, in any provider's words."""

from typing import Any

from evaluator.conversation import Usage
from evaluator.protocols.gemini.requests import field
from evaluator.protocols.shapes import as_object


def read_usage(holder: dict[str, Any]) -> Usage | None:
    usage = as_object(holder.get("usage") or field(holder, "usageMetadata"))
    if not usage:
        return None
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    # Anthropic counts cached tokens apart from the input.
    apart = _sum(usage, "cache_read_input_tokens", "cache_creation_input_tokens")
    read = Usage(
        input=_sum(usage, "prompt_tokens") or _sum(usage, "input_tokens", "promptTokenCount") + apart,
        output=_sum(usage, "completion_tokens")
        or _sum(usage, "output_tokens", "candidatesTokenCount", "thoughtsTokenCount"),
        cached=_sum(details, "cached_tokens")
        or _sum(usage, "cache_read_input_tokens", "cachedContentTokenCount"),
    )
    return read if read != Usage() else None


def _sum(holder: Any, *keys: str) -> int:
    counts = (field(holder, key) for key in keys)
    return sum(count for count in counts if type(count) is int and 0 < count < 2**53)
