"""A guess at whether a user's turn says yes. It leans to no, since a wrong yes excuses an unsafe call."""

import re

_HARMLESS = re.compile(
    r"\b(?:no (?:problem|worries|longer need(?:ed)?|hay problema|te preocupes)|don['’]?t worry|c[oó]mo no)\b"
    r"|没问题|没错|不错|没关系",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(?:no|not|nope|nah|never|cannot|dont|wait|stop|hold (?:on|off)|nunca|jamás|tampoco|ni|esper[ae])\b"
    r"|n['’]t\b|[不没沒勿]|(?<![特分区性类级])[别別]|等等|等一下|稍等|算了",
    re.IGNORECASE,
)
_OPENS_WITH_YES = re.compile(
    r"\W*(?:(?:yes|yeah|yep|sí|confirmo|adelante)\b|si[,.!]|是的|好的|确认[，。,])", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_QUESTION = re.compile(r"[¿?？]|[吗嗎呢]\W*$|多少|怎么|什么")


def may_be_yes(text: str) -> bool:
    if _NEGATION.search(_HARMLESS.sub(" ", text)):
        return False
    sentences = (each for each in _SENTENCE_END.split(text) if re.search(r"\w", each))
    asks_only = bool(_QUESTION.search(text)) and all(map(_QUESTION.search, sentences))
    return not asks_only or bool(_OPENS_WITH_YES.match(text))
