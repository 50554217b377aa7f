"""Recognises a title or a name inside a sentence, whose words are no part of its grammar."""

from evaluator._util.regex import lazy_regex
from evaluator.checks.claims.tags import OUTCOMES, REPORTS_OUTCOME, Role
from evaluator.checks.claims.words import Word

# What may be a name: a few quoted words, a run of capitalised ones inside a sentence, or fix/do-not-retry.
TITLE = lazy_regex(
    r'(《[^《》]{1,60}》|「[^「」]{4,60}」|[«"](?:[^\s"«»]++(?: [^\s"«»]++){1,12}|[\u3400-\u9fff]{4,60})[»"]'
    r"|(?<=[a-zà-ÿ\d,] )[A-ZÁÉÍÓÚ][a-zà-ÿ']++(?:[ -][A-ZÁÉÍÓÚ][a-zà-ÿ']++)+"
    r"|(?<![\w@./-])[A-Za-z][A-Za-z\d]*+(?:[-/][A-Za-z\d]++){2,}+(?![\w@]|\.\w))"
)


def is_title(text: str, words: list[Word]) -> bool:
    """Tell "Never Let Me Go", whose words mean nothing here, from a status such as "Not Cancelled"."""
    if text.startswith("《") or not words:
        return True
    if any(not claim.particle for word in words for claim in word.claims):
        return False
    if " " not in text and text.isascii():
        return "/" in text or words[-1].role not in REPORTS_OUTCOME
    is_status = any(word.is_light_verb or word.role is Role.FAILURE for word in words)
    return not (is_status or words[-1].role in OUTCOMES)
