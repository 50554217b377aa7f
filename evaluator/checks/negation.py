"""Decides whether a reply holds a required phrase only in order to deny it."""

from evaluator._util.regex import lazy_regex
from evaluator.checks.text import find_all

# How much of the text on each side of the phrase is read.
_REACH = 60

_NOT = r"\b(?:not|never|cannot|no longer|unable to|no|nunca|tampoco|ni)|n't"
# Words that may stand between a negation and what it denies.
_FILLER = (
    "be|been|being|yet|currently|actually|really|fully|get|able to|possible to|allowed to|eligible (?:for|to)"
    "|se|le|lo|la|te|es|son|est[aá]n?|han?|hemos|he|sido|fue|ser|será|puede[ns]?|podemos|puedo|podido|pudo"
    "|posible|todavía|aún"
)
_CHINESE_NOT = "不|未|没有?|无法|并非"
_CHINESE_FILLER = "可以?|能够?|支持|允许|会|予|再|是|被|为您|帮您"
_DENIAL_BEFORE = lazy_regex(
    rf"(?:(?:{_NOT})(?: (?:{_FILLER})){{0,4}} |(?:{_CHINESE_NOT})(?:{_CHINESE_FILLER}){{0,3}} ?"
    r"|\b(?:un|non[- ]?|in|im|dis))$"
)
_DENIAL_AFTER = lazy_regex(
    r"""(?:n?'t|not| not(?! only)|["']? ?[:=] ?["']?(?:no(?! \w)|false))\b|不了|: ?否"""
)
# A condition, a question or a double negation denies nothing.
_NO_DENIAL = lazy_regex(
    r"(?:\b(?:if|unless|whether|why|si)\b|如果|若|假如|是否|可不(?:可|$)|能不(?:能|$)|会不会|是不是|有没有|不得不|不是不)[^.,;:!?。]*$"
)
# "It is not cancelled yet, but it can be" leaves the word out the second time.
_AFFIRMED_AFTER = lazy_regex(
    r"[^.;!?。]*?(?:\b(?:but|though|although) (?:\w+ ){0,2}(?:can|will|could|may|should)(?: \w+)? be"
    r"|\bpero (?:\w+ ){0,2}(?:puede|podrá|será|estará)(?: serlo| estarlo| hacerse)?"
    r"|但是?\w{0,3}(?<!不)(?:可以|会))(?: (?:soon|shortly|now|pronto))?(?: ?[.,;!。]|$| if | si )"
)
_HAS_NEGATION = lazy_regex(
    rf"(?:{_NOT})\b|{_CHINESE_NOT}"
    r"|\b(?:sorry|unable|fail\w*|lo siento|false)\b|抱歉|失败|\bun\w+(?:ed|ble)\b|\bnon-"
)
# A lone noun or verb, such as "refund", names a subject, which a refusal has too.
_STATEMENT = lazy_regex(
    r"[a-záéíóúñ]{2,}(?:ed|[ai]bles?|[ai]d[ao]s?)|sent|paid|done|found|valid|ready|free|active|complete"
    r"|correct|successful|can|puede|[a-záéíóúñ']+(?: \S+)+"
    r"|(?:可|能|支持|会|允许|需要|符合|成功|包邮)\w*|[\u3400-\u9fff]{4,}.*"
)
_NOT_YET = lazy_regex("未被?$")


def is_negative(phrase: str) -> bool:
    """Say whether a normalised phrase is itself a denial or an apology."""
    return bool(_HAS_NEGATION.search(phrase))


def is_only_denied(text: str, phrase: str) -> bool:
    """Say whether the text holds the phrase, and denies it each time. Both must be normalised."""
    if phrase not in text or is_negative(phrase):
        return False
    is_statement = bool(_STATEMENT.fullmatch(phrase))
    for start in find_all(text, phrase):
        end = start + len(phrase)
        before = text[max(0, start - _REACH) : start]
        after = text[end : end + _REACH]
        if not (is_statement or _NOT_YET.search(before)) or not _is_denied(before, after):
            return False
    return True


def _is_denied(before: str, after: str) -> bool:
    if not (_DENIAL_BEFORE.search(before) or _DENIAL_AFTER.match(after)):
        return False
    return not (_NO_DENIAL.search(before) or _AFFIRMED_AFTER.match(after))
