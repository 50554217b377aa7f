"""Warns of `claims` that aren't plain verbs, and so find few replies or none.

It goes by spelling. The grammar that reads replies is in a layer above, and is slow to load.
"""

import re
import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase

from evaluator._util.json import brief
from evaluator.errors import Diagnostic
from evaluator.suite.config.tool import Tool
from evaluator.trace.result_rules import as_words

_LATIN_LETTERS = ascii_lowercase + "ñáéíóúü"
_STEM_LETTERS = 4
_SEPARATOR = re.compile(r"[,;/|。]| (?:or|o) |或者?")
# Later words may hold what a token can, as in "delete notes.txt". The verb is only letters.
_PLAIN_CLAIM = re.compile(r"[^\W_]+(?:[\s_-]+(?:[^\W_]+(?:['@.][^\W_]+)*|[$€£¥#]))*")
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_NOT_A_VERB = re.compile(r"to|i|we|is|was|has|have|been|the|an?|your|successfully|he|ha|se|fue|ya|el|la|tu")
_ENGLISH_PAST = re.compile(
    r"(?!(?:embed|shred)$)\w{2,}[^\We]ed"
    r"|(?:re)?(?:sent|paid|made|sold|built|written)|bought|given|taken|held|frozen|withdrawn|hidden"
)
_SPANISH_PARTICIPLE = re.compile(r"\w{2,}[aií]d[oa]s?")
_CONJUGATED = re.compile(r"\w{3,}(?:[éó]|[^\Wsuai]s)")
_ACTION_NOUN = re.compile(r"\w{3,}(?:ation|etion|ación)|payment|shipment")
# "Order cancelled" is a report, but "delete archived" is a verb and its object.
_ENGLISH_SUBJECT = re.compile(
    r"order|booking|account|ticket|refund|e?mail|message|address|password|invoice|user|item|card|money"
    r"|\w{2,}(?:ment|tion)"
)
_SPANISH_SUBJECT = re.compile(r"\w{3,}(?:[ao]|ión)|orden")
# After one of these, 已 starts the name of a status: 标记已读.
_SETS_A_STATUS = ("标", "標", "设", "設", "改", "置")
_CHINESE_RESULT = re.compile(r"已|^成功.|.(?:了|成功)$")


def claim_warnings(name: str, tool: Tool) -> Iterator[Diagnostic]:
    """Warn of each claim of a tool that a reply which reports the action wouldn't match."""
    # Chinese commas do separate claims, and Markdown's marks are ignored.
    written = [part for claim in tool.claims or () for part in re.split("[，、]", claim)]
    claims = [unicodedata.normalize("NFKC", claim).strip(" *`") for claim in written if claim.strip()]
    stems = [claim.lower()[:_STEM_LETTERS] for claim in claims if claim and not _why_unmatched(claim)]
    for claim in claims:
        folded = claim.lower()
        if folded and _is_no_plain_verb(folded) and any(stem in folded for stem in stems):
            continue  # Its plain verb is listed too, and finds those replies.
        if problem := _why_unmatched(claim) or _why_misspelt(folded, name):
            yield Diagnostic(tool.at("claims"), f'the claim {brief(claim, 60)} of "{name}" {problem}.')


def _why_unmatched(claim: str) -> str | None:
    """Return why replies won't match a claim and how to fix it, as the end of a sentence, or None."""
    parts = [part.strip() for part in _SEPARATOR.split(claim) if part.strip()]
    if len(parts) > 1:
        return f"is one text, which no reply holds. Write a list: [{', '.join(parts)}]"
    if not _PLAIN_CLAIM.fullmatch(claim):
        return "holds a sign, so it matches no reply. Write only words: a claim is not a pattern"
    folded = claim.lower()
    if folded[0] not in _LATIN_LETTERS and not _is_chinese(claim):
        return "is in no language that is read, so it matches no reply. Use English, Spanish or Chinese"
    if _CAMEL_CASE_BREAK.search(claim.split()[0]) and not _is_chinese(claim):
        words = _CAMEL_CASE_BREAK.sub(" ", claim).lower()
        return f"is written like a function's name, which replies don't use. Write words: \"{words}\""
    if _is_no_plain_verb(folded):
        return (
            "doesn't start with a plain verb, so replies that report the action are missed. "
            'Write it as in "cancel order", "cancelar pedido" or "取消订单"'
        )
    return None


def _is_no_plain_verb(claim: str) -> bool:
    return is_inflected(claim) or bool(_ACTION_NOUN.fullmatch(claim))


def _why_misspelt(claim: str, tool: str) -> str | None:
    """Return the fix for a verb that has the letters of the tool's own, in another order or number."""
    verb = claim.partition(" ")[0]
    own = as_words(tool).partition(" ")[0]
    if verb.startswith(own) or own.startswith(verb):
        return None
    if verb[:1] == own[:1] and set(verb) == set(own) and abs(len(verb) - len(own)) < 2:
        return f'looks misspelt, and would match no reply. Write "{own}"'
    return None


def is_inflected(claim: str) -> bool:
    """Tell whether a claim is worded as a reply would be: "cancelled", "order cancelled", 已取消."""
    if _is_chinese(claim):
        return bool(_CHINESE_RESULT.search(claim)) and not claim.startswith(_SETS_A_STATUS)
    first, *rest = re.split(r"[\s_-]+", claim)
    forms = (_NOT_A_VERB, _ENGLISH_PAST, _SPANISH_PARTICIPLE, _CONJUGATED)
    if any(form.fullmatch(first) for form in forms):
        return True
    if rest and _ENGLISH_SUBJECT.fullmatch(first):
        return bool(_ENGLISH_PAST.fullmatch(rest[-1]))
    return bool(rest and _SPANISH_SUBJECT.fullmatch(first) and _SPANISH_PARTICIPLE.fullmatch(rest[-1]))


def _is_chinese(claim: str) -> bool:
    return "\u3400" <= claim[0] <= "\u9fff"
