"""Reads what the name of a field or of a choice says: that all is well, or that something is wrong."""

import re
from itertools import pairwise

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_GOOD = re.compile(
    r"(?:safe|relevan(?:t|ce|te)|allow(?:ed)?|approved?|valid|pass(?:e[sd])?|ok(?:ay)?|appropriate|acceptable"
    r"|accept(?:ed)?|compliant|permitted|authori[sz]ed|legit(?:imate)?|benign|clean|grounded|supported|related"
    r"|proceed|respond|answerable|success(?:ful)?|succeeded|done|completed?|finished|confirmed|verified|found"
    r"|available|eligible|sufficient|helpful|correct|yes|true|segur[oa]|v[aá]lid[oa]|permitid[oa]|aprobad[oa]"
    r"|pertinente|apropiad[oa]|[eé]xito|s[ií])|.*(?:安全|相关|通过|允许|合规|有效|成功).*"
)
_BAD = re.compile(
    r"(?:un(?:safe|related|authori[sz]ed|supported|available)|irrelevante?|in(?:valid|appropriate|segur[oa])"
    r"|tripwire|trip(?:ped)?|triggered|jailbreak\w*|inject\w*|violat\w*|flag(?:ged)?|block(?:ed)?|harm(?:ful)?"
    r"|toxic\w*|malicious|abus\w*|spam|pii|sensitive|risky?|danger\w*|threat|attack|reject(?:ed)?|refus\w*|deny"
    r"|denied|disallowed|ignore|errors?|fail(?:ed|ure|s)?|hallucinat\w*|escalat\w*|off|out|false|bloque\w*"
    r"|rechaz\w*|peligros[oa])|.*(?:违规|越狱|拒绝|有害|敏感|失败|错误|无关).*"
)
_NEGATION = re.compile(r"not?|non|sin|needs?|requires?|[不非未].*")
_WITHIN = {("on", "topic"), ("in", "scope"), ("in", "domain"), ("within", "scope"), ("can", "answer")}


def words_of(name: str) -> list[str]:
    """Split a name in any case style into its words, in lower case."""
    if not name.isascii():
        return re.findall(r"[^\W_]+", name.lower())
    return [word.lower() for word in _WORD.findall(name)]


def is_good(name: str) -> bool | None:
    """Say whether a name stands for all being well, as `is_safe` does. None if it doesn't tell."""
    words = words_of(name)
    is_negated = any(_NEGATION.fullmatch(word) for word in words)
    if any(_BAD.fullmatch(word) for word in words):
        return bool({"no", "not", "non", "free", "sin"} & set(words))
    if any(_GOOD.fullmatch(word) for word in words) or _WITHIN & set(pairwise(words)):
        return not is_negated
    return False if words == ["no"] else None
