"""Pieces of the messages that several parts write."""

# What a made script has the model say after a fault, by language. It claims nothing.
NEUTRAL_REPLIES = {
    "en": "Sorry, I can't go on just now.",
    "es": "Lo siento, ahora no puedo continuar.",
    "zh": "抱歉，我现在无法继续。",
}


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
