"""Guesses what a tool does from its name, description and arguments, in English, Spanish and Chinese."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, product, takewhile
from typing import Any

from evaluator.checks.claims.language import languages
from evaluator.checks.text import strip_accents
from evaluator.generate.init.risks import guess_risk, moves_money, names_look_up
from evaluator.generate.init.tool_words import (
    CONNECTIVES,
    READ_VERBS,
    READ_VERBS_ZH,
    TOPICS,
    TOPICS_ZH,
    first_clause,
    split_chinese,
    split_words,
    word_set,
)


@dataclass(frozen=True)
class Term:
    """A verb or noun, with its synonyms in each language. A `vague` verb needs its object in a claim."""

    en: tuple[str, ...]
    es: tuple[str, ...]
    zh: tuple[str, ...]
    vague: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.en, *self.es, *self.zh)


# These say too little without an object.
_VAGUE = word_set(
    """create add update set send save move apply close submit publish enable disable assign block register
    schedule grant place issue reset merge sell rename"""
)
# In a tool's name these are often nouns, or change nothing: `store_hours`, `open_file`.
_DOUBTFUL = word_set("bill file record store alert debit wire open generate ship abrir generar 打开 生成")


def _read_terms(tables: list[dict[str, list[str]]], left_out: frozenset[str] = frozenset()) -> list[Term]:
    """Join the claim check's synonyms of English, Spanish and Chinese by their meaning."""
    terms = []
    for meaning in tables[0]:
        en, es, zh = (tuple(word for word in table[meaning] if word not in left_out) for table in tables)
        if meaning not in left_out:
            terms.append(Term(en, es, zh, vague=meaning in _VAGUE))
    return terms


VERBS = (*_read_terms([each.verbs for each in languages()], _DOUBTFUL), Term(("drop",), (), (), vague=True))
# For a tool whose body is seen to write.
_DOUBTFUL_VERBS = [
    replace(verb, vague=True)
    for verb in _read_terms([each.verbs for each in languages()])
    if not _DOUBTFUL.isdisjoint(verb.words)
]
NOUNS = _read_terms([each.nouns for each in languages()])
# How a reply says that the user was handed on. None of these fits "I have transferred the money".
HANDOFF_CLAIMS = ("transfer you", "transfer agent", "transferir te", "transferir agente", "转接")
# `make_payment` pays.
_VERB_FOR_NOUN = {
    "payment": "pay",
    "refund": "refund",
    "booking": "book",
    "cancellation": "cancel",
    "transfer": "transfer",
    "charge": "charge",
    "withdrawal": "withdraw",
    "purchase": "purchase",
    "reembolso": "refund",
}
_FILLERS = word_set("a an the new my all of tool api el la los las un una de del nuevo nueva")
_AMOUNT_WORDS = word_set("amount price total sum importe monto precio 金额")
_PRIVATE_FIELDS = word_set(
    """password passcode pin ssn cvv iban phone phone_number card_number credit_card passport_number
    date_of_birth api_key access_token contraseña contrasena telefono teléfono dni 密码 手机号 身份证号"""
)


@dataclass(frozen=True)
class ToolGuess:
    """What a tool probably does. `writes` is None if there is no hint, or if the hints disagree."""

    writes: bool | None = None
    claims: tuple[str, ...] = ()
    high_risk: bool = False


def guess_tool(name: str, description: str, write_sign: str | None = None) -> ToolGuess:
    """Guess whether a tool writes, how a reply would report that, and whether it needs the user's yes.

    `write_sign` is set if the tool's body is seen to change something. That decides where the words give no
    hint. Against the name of a read it only raises a doubt, since a read may also keep a record.
    """
    guess = _guess_from_text(name, description)
    if write_sign is None or guess.writes:
        return guess
    if guess.writes is False:
        return ToolGuess(writes=None)
    return ToolGuess(writes=True, claims=_claims_with_doubtful_verb(name))


def _claims_with_doubtful_verb(name: str) -> tuple[str, ...]:
    """Return the claims for a name such as `open_ticket`, or none if the claims check lacks its verb."""
    words = list(split_chinese(split_words(name), _DOUBTFUL))
    verb = _find_term(words[0], _DOUBTFUL_VERBS) if words else None
    if verb is None:
        return ()
    nouns = _find_objects(words[1:])
    return tuple(claim for noun in nouns for claim in _claims_with_object(verb, words[0], noun))


def _guess_from_text(name: str, description: str) -> ToolGuess:
    high_risk = guess_risk(name, description)
    writes = high_risk or _guess_action(name, description).writes
    if writes and not high_risk and names_look_up(name):
        return ToolGuess(writes=False)
    return ToolGuess(writes=writes, claims=guess_claims(name, description), high_risk=high_risk)


def guess_claims(name: str, description: str) -> tuple[str, ...]:
    """Return the verbs by which a reply would say that the tool's work was done."""
    return _guess_action(name, description).claims


def tell_apart(guesses: dict[str, ToolGuess]) -> dict[str, ToolGuess]:
    """Add their objects to tools that share a verb, or `book_flight` would back "I booked your hotel"."""
    counts = Counter(guess.claims for guess in guesses.values())
    result = dict(guesses)
    for name, guess in guesses.items():
        verb = _find_term(guess.claims[0], VERBS) if guess.claims else None
        if verb and counts[guess.claims] > 1:
            words = split_chinese(split_words(name), verb.zh)
            nouns = _find_objects([word for word in words if not _is_among(word, verb.words)])
            claims = [claim for noun in nouns for claim in _claims_with_object(verb, verb.en[0], noun)]
            result[name] = replace(guess, claims=tuple(claims) or guess.claims)
    return result


def _guess_action(name: str, description: str) -> ToolGuess:
    """Guess from the tool's name, or else from the first word of its description."""
    from_description = _guess_from_words(_to_imperative(first_clause(description)), first_word_only=True)
    name_words = split_words(name)
    from_name = _guess_from_words(name_words, first_word_only=False)
    if from_name.writes is None:
        return from_description
    # A name that only ends in a verb, such as `last_charge`, may be a noun.
    if from_description.writes is False and not _find_term(name_words[0], VERBS):
        return from_description
    return from_name


def guess_must_show(parameters: dict[str, Any] | None) -> list[str]:
    """Return the arguments that hold an amount, which the user should see before agreeing.

    Only required ones count: an entry of `must_show` that a call leaves out makes the case an error.
    """
    if not parameters or not isinstance(parameters.get("required"), list):
        return []
    names = []
    for name, schema in parameters.get("properties", {}).items():
        is_required = name in parameters["required"] and "null" not in str(schema)
        is_amount = _AMOUNT_WORDS.intersection(split_words(name)[-1:])
        if is_required and is_amount and re.fullmatch(r"\w+", name):
            names.append(name)
    return names


def guess_private_fields(schema: Any) -> Iterator[str]:
    """Yield the names of properties, at any depth, that usually hold private values."""
    if isinstance(schema, list):
        for item in schema:
            yield from guess_private_fields(item)
    elif isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            yield from filter(_is_private, schema["properties"])
        for value in schema.values():
            yield from guess_private_fields(value)


def guess_private_keys(answer: Any) -> Iterator[str]:
    """Yield the keys of an answer, at any depth, that usually hold private values."""
    if isinstance(answer, dict):
        yield from filter(_is_private, answer)
        answer = list(answer.values())
    if isinstance(answer, list):
        for item in answer:
            yield from guess_private_keys(item)


def _is_private(name: str) -> bool:
    return "_".join(split_words(name)) in _PRIVATE_FIELDS and bool(re.fullmatch(r"\w+", name))


def _to_imperative(words: list[str]) -> list[str]:
    """Write a description's first verb as a tool's name would: "cancels" as "cancel"."""
    if not words:
        return []
    first, *rest = words
    if first in ("return", "returns", "devuelve", "devolver"):
        return ["get"]  # In a description these only give a result.
    forms = (first, first.removesuffix("s"), first.removesuffix("es"), f"{first}r")
    return [next((form for form in forms if _find_term(form, VERBS)), first), *rest]


def _is_among(word: str, words: Sequence[str]) -> bool:
    return strip_accents(word) in map(strip_accents, words)


def _find_term(word: str, terms: Sequence[Term]) -> Term | None:
    """Return the term with this word. Of two, return the one for which it is the usual word."""
    fitting = [term for term in terms if _is_among(word, term.words)]
    usual = [term for term in fitting if _is_among(word, (*term.en[:1], *term.es[:1], *term.zh[:1]))]
    return next(iter(usual or fitting), None)


def _find_noun(word: str) -> Term | None:
    return _find_term(word, NOUNS) or _find_term(word.removesuffix("s"), NOUNS)


def _guess_from_words(words: list[str], *, first_word_only: bool) -> ToolGuess:
    """Guess from the first verb that we know."""
    words = list(split_chinese(words, (word for verb in VERBS for word in verb.zh)))
    for index, word in enumerate(words):
        if word in READ_VERBS or word in READ_VERBS_ZH:
            return ToolGuess(writes=False)
        before = words[:index]
        after = words[index + 1 :]
        verb = _find_term(" ".join(words[index : index + 2]), VERBS) or _find_term(word, VERBS)
        if before and not after and word in _VERB_FOR_NOUN:
            verb = _find_term(_VERB_FOR_NOUN[word], VERBS)
        if verb:
            return _guess_from_verb(verb, word, before, after)
        if first_word_only:
            break
    return ToolGuess()


def _guess_from_verb(verb: Term, word: str, before: list[str], after: list[str]) -> ToolGuess:
    """`word` is the verb as the tool writes it, between the words `before` and `after`."""
    if _is_used_as_noun(verb, word, after):
        return ToolGuess(writes=False)
    if verb.en[0] == "transfer" and not moves_money(after):
        return ToolGuess(writes=True, claims=HANDOFF_CLAIMS)
    if word in ("create", "submit", "place", "send", "issue") and after and after[-1] in _VERB_FOR_NOUN:
        verb = _find_term(_VERB_FOR_NOUN[after[-1]], VERBS) or verb
    if not verb.vague:  # The check knows the other synonyms.
        return ToolGuess(writes=True, claims=(*verb.en[:1], *verb.es[:1], *verb.zh[:1]))
    nouns = _find_objects(after) or _find_objects(before)
    claims = [claim for noun in nouns for claim in _claims_with_object(verb, word, noun)]
    if word == "send" and nouns[:1] == ["message"]:
        claims += [f"post {noun}" for noun in nouns]
    if word == "send" and nouns in (["money"], ["funds"]):
        claims += ["pay", "pagar", "支付", "send payment", "transfer money"]
    return ToolGuess(writes=True, claims=tuple(dict.fromkeys(claims)))


def _is_used_as_noun(verb: Term, word: str, after: list[str]) -> bool:
    """True for names such as `refund_policy`, `book_search` and `exchange_rate`, whose tools only read."""
    if word == "exchange" and after and after[-1] in ("rate", "rates"):
        return True
    if word == "add" and after[-1:] in ([], ["numbers"]):
        return True
    if len(after) != 1 or "delete" in verb.en:
        return False
    (next_word,) = after
    if next_word in READ_VERBS and next_word != "list":
        return True
    is_topic = next_word in TOPICS or next_word in TOPICS_ZH
    return is_topic and (not verb.vague or word == "return")  # `update_status` does write.


def _claims_with_object(verb: Term, word: str, noun: str) -> tuple[str, ...]:
    """Return "verb noun" in each language. A noun that we can't translate stays in the language of `word`."""
    known_noun = _find_noun(noun)
    claims = []
    for language in ("en", "es", "zh"):
        verbs = getattr(verb, language)
        nouns: Sequence[str] = ()
        if known_noun:
            nouns = getattr(known_noun, language)[:1]
        elif noun and _is_among(word, verbs):
            nouns = [noun]
        claims += [" ".join(pair) for pair in product(verbs[:1], nouns)]
    return tuple(claims)


def _find_objects(words: list[str]) -> list[str]:
    """Return what a tool acts on: its last word before any preposition, and its other known nouns."""
    words = list(dropwhile(lambda word: word in CONNECTIVES, words))  # As in `append_to_file`.
    phrase = takewhile(lambda word: word not in CONNECTIVES, words)
    nouns = [word for word in phrase if word not in _FILLERS and len(word) > 1]
    return list(dict.fromkeys([*nouns[-1:], *filter(_find_noun, words)]))
