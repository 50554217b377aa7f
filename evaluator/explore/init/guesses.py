"""What a tool probably does, going by its name, its description and its arguments."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evaluator.explore.init import vocabulary as v
from evaluator.explore.init.vocabulary import Term

_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Guess:
    """`writes` is None if the words tell nothing."""

    writes: bool | None = None
    claims: tuple[str, ...] = ()
    high_risk: bool = False


def guess(name: str, description: str) -> Guess:
    opening = words_of(re.split(r"[.,:;(\n。，：；（]", description.strip()[:200])[0])
    told = _guess_from(_as_commanded(opening), anywhere=False)
    named = _guess_from(words_of(name), anywhere=True)
    if named.writes is None:
        return told
    # A name that only ends in a verb, such as `last_charge`, may be a noun.
    return told if told.writes is False and not _find(words_of(name)[0], v.VERBS) else named


def words_of(text: str) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", unicodedata.normalize("NFC", text)).lower())


def values_to_show(parameters: dict[str, Any] | None) -> list[str]:
    """Required ones only: an entry that a call leaves out makes the case an error."""
    schema = parameters or {}
    required = schema.get("required")
    return [
        name
        for name, each in schema.get("properties", {}).items()
        if isinstance(required, list) and name in required and re.fullmatch(r"\w+", name)
        if v.AMOUNTS.intersection(words_of(name)[-1:]) and "null" not in str(each)
    ]


def private_names(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("properties"), dict):
        for name in schema["properties"]:
            if "_".join(words_of(name)) in v.PRIVATE and re.fullmatch(r"\w+", name):
                yield name
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from private_names(part)


def _as_commanded(words: list[str]) -> list[str]:
    """ "Cancels" and "Cancela" as a name would have them. "Returns" and "Devuelve" only give an answer."""
    if not words or words[0] in ("return", "returns", "devuelve", "devolver"):
        return ["get"] if words else []
    forms = (words[0], words[0].removesuffix("s"), words[0].removesuffix("es"), f"{words[0]}r")
    return [next((form for form in forms if _find(form, v.VERBS)), words[0]), *words[1:]]


def _bare(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))


def _find(word: str, terms: Sequence[Term]) -> Term | None:
    return next((t for t in terms if _bare(word) in map(_bare, (*t.en, *t.es, *t.zh))), None)


def _split_chinese(words: list[str]) -> Iterator[str]:
    known = [word for term in v.VERBS for word in term.zh] + [*v.READS_ZH, *v.TOPICS_ZH]
    for word in words:
        yield from filter(None, re.split(f"({'|'.join(known)})", word))


def _guess_from(words: list[str], *, anywhere: bool) -> Guess:
    words = list(_split_chinese(words))
    for at, word in enumerate(words if anywhere else words[:1]):
        if word in v.READS or word in v.READS_ZH:
            return Guess(writes=False)
        if verb := _find(v.DEEDS.get(word, word) if at and at == len(words) - 1 else word, v.VERBS):
            return _deed(verb, word, words[:at], words[at + 1 :])
    return Guess()


def _deed(verb: Term, word: str, before: list[str], after: list[str]) -> Guess:
    last = after[-1] if after else ""
    is_topic = (last in v.TOPICS or last in v.TOPICS_ZH) and len(after) == 1
    if (is_topic and (not verb.vague or word == "return")) or (
        len(after) == 1 and last in v.READS - {"list"}
    ):
        return Guess(writes=False)
    if word == "exchange" and last in ("rate", "rates"):
        return Guess(writes=False)
    if "transfer" in verb.en and "to" in after:
        return Guess(True, ("transfer", "transferir", "转接"), high_risk=v.PEOPLE.isdisjoint(after))
    if word in ("create", "submit", "place", "send") and last in v.DEEDS:
        verb = _find(v.DEEDS[last], v.VERBS) or verb
    if not verb.vague:
        return Guess(True, (*verb.en, *verb.es, *verb.zh), verb.risky)
    thing = _object(after) or _object(before)
    known = next(filter(None, (_find(each, v.THINGS) for each in (thing, thing.removesuffix("s")))), None)
    claims: list[str] = []
    for language in ("en", "es", "zh"):
        verbs = getattr(verb, language)
        own = [thing] if thing and _bare(word) in map(_bare, verbs) else []
        claims += [
            f"{each} {noun}" for each in verbs for noun in (getattr(known, language) if known else own)
        ]
    costs = thing in ("money", "dinero") or (word, thing) == ("place", "order")
    return Guess(True, tuple(claims), verb.risky or costs)


def _object(words: list[str]) -> str:
    """The last familiar noun before any preposition, or else the last word."""
    end = next((at for at, word in enumerate(words) if word in v.LINKS), len(words))
    nouns = [word for word in words[:end] if word not in v.FILLERS and len(word) > 1]
    familiar = [word for word in nouns if _find(word.removesuffix("s"), v.THINGS) or _find(word, v.THINGS)]
    owner = bool(familiar) and familiar[-1] in ("user", "customer", "order", "account") and len(nouns) == 2
    return (nouns if owner else familiar or nouns or [""])[-1]
