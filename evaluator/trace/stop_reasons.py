"""Recognises the reasons for stopping that mean an answer is unfinished, in each provider's words."""

# "refusal" isn't here: its text may be the whole of a model's no.
_CUT_OFF = frozenset(
    {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "incomplete", "pause_turn"}
    | {"content_filter", "safety", "recitation", "prohibited_content", "blocklist", "spii"}
)


def is_cut_off(reason: str | None) -> bool:
    """Say whether a limit or a filter ended the answer."""
    return reason is not None and reason.lower().replace("-", "_") in _CUT_OFF
