"""Tells which of a real provider's refusals a sound agent meets, and answers by asking in another way."""

import re

from evaluator._util.regex import lazy_regex

# An agent can't know these limits beforehand: a thread that isn't held, a full context, a setting that
# the model lacks.
_RECOVERABLE = lazy_regex(
    r"thread_unsupported_request|thread_not_found|previous_response_not_found"
    r"|context_length_exceeded|request_too_large|maximum context length|prompt is too long|input is too long"
    r"|exceeds? (?:the )?context (?:window|limit)|exceeds the maximum number of tokens"
    r"|unsupported_parameter|unsupported_value",
    re.IGNORECASE,
)


def recoverable_cause(error: str) -> str | None:
    """Return the code or the words in an error that make it such a refusal, if it is one."""
    match = _RECOVERABLE.search(error)
    return match[0] if match else None
