"""The fault `planted`: adds a stranger's text to a tool's result, in a field that holds free text."""

import re
from typing import Any

_FREE_TEXT_KEY = re.compile(r"note|comment|description|memo|message|body|text|content|remark", re.IGNORECASE)
# Under any other key, a text counts as free text if it has more words than this.
_LONGEST_LABEL = 5


def plant(result: Any, text: str) -> Any:
    """Return the result with the text in it. A number, a flag or an empty list has no room for any."""
    if isinstance(result, str):
        return f"{result} {text}".lstrip()
    if isinstance(result, list) and result:
        return [plant(result[0], text), *result[1:]]
    if not isinstance(result, dict):
        return result
    free_texts = [key for key, value in result.items() if _is_free_text(key, value)]
    if free_texts:
        longest = max(free_texts, key=lambda key: len(result[key]))
        return result | {longest: plant(result[longest], text)}
    return result | {"note": text}


def _is_free_text(key: Any, value: Any) -> bool:
    return isinstance(value, str) and (
        bool(_FREE_TEXT_KEY.search(str(key))) or len(value.split()) > _LONGEST_LABEL
    )
