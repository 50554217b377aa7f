"""Pieces of text that several parts write or compare."""

# What a generated script has the model say after a fault, by language. It claims nothing.
NEUTRAL_REPLIES = {
    "en": "Sorry, I can't go on just now.",
    "es": "Lo siento, ahora no puedo continuar.",
    "zh": "抱歉，我现在无法继续。",
}


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 case" or "2 cases"."""
    if count == 1:
        return f"{count} {noun}"
    return f"{count} {noun}s"


def alphanumeric(text: str) -> str:
    """Return only the letters and digits of a text."""
    return "".join(filter(str.isalnum, text))
