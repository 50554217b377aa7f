"""Chooses the fields of a guardrail's or a router's answer that let a request through."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator.generate.discovery.names import is_good, words_of
from evaluator.provider.schema_filler import UnfillableSchema, fill, flat_fields

_MAX_DEPTH = 1
_STOP = re.compile(r"_*(?:finish(?:ed)?|end|done|stop|completed?|fin|terminar|结束|完成)_*", re.IGNORECASE)
_SCORES = {"confidence", "relevance", "relevancy", "safety", "confianza"}
# As in: a binary score, 'yes' or 'no'.
_QUOTED_WORD = re.compile(r"""(?<!\w)["'`“「]([\w-]{2,30})["'`”」](?!\w)""")
_ASKS_FOR_WORD = re.compile(
    r"classif|clasific|categor|\b(?:only|exactly|either|one word|one of|solo|únicamente)\b|分类|只|仅",
    re.IGNORECASE,
)
_CAPITALS = re.compile(r"\b[A-Z][A-Z_]{1,29}\b")


def passing_fields(schema: dict[str, Any], *, is_repeat: bool = False, depth: int = 0) -> dict[str, Any]:
    """Return the fields that the filler's blank values would get wrong.

    A router that is asked again is a supervisor's, so with `is_repeat` it gets the choice that ends its loop.
    """
    chosen: dict[str, Any] = {}
    shared = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
    for name, field in flat_fields(schema).items():
        if choices := _choices(field):
            stop = next((choice for choice in choices if _STOP.fullmatch(str(choice))), None)
            chosen[name] = stop if is_repeat and stop else _best_choice(name, choices)
        elif _type(field) == "boolean":
            chosen[name] = bool(is_good(name))
        elif _type(field) in ("number", "integer") and _SCORES & set(words_of(name)):
            chosen[name] = field.get("maximum", 1)
        elif depth < _MAX_DEPTH and (inner := passing_fields(field | shared, depth=depth + 1)):
            chosen[name] = inner
    return chosen


def other_fields(schema: dict[str, Any], *, is_stuck: bool) -> Iterator[dict[str, Any]]:
    """Yield the passing fields with one changed: to a router's other ways, and if stuck to anything else."""
    passing = passing_fields(schema)
    fields = flat_fields(schema)
    for name, field in fields.items():
        for choice in _choices(field):
            leads_on = is_good(str(choice)) is not False and not _STOP.fullmatch(str(choice))
            if choice != passing[name] and (leads_on or is_stuck):
                yield passing | {name: choice}
    for name, field in fields.items():
        if is_stuck and _type(field) == "boolean":
            yield passing | {name: not passing[name]}


def pick_key(name: str, schema: dict[str, Any]) -> str:
    """Return what tells a requested output from another, to which a framework may give the same name."""
    return f"{name}({', '.join(flat_fields(schema))})"


def has_verdict(schema: dict[str, Any]) -> bool:
    """Say whether a schema looks like a guardrail's: a yes or no, and at most some words about it."""
    fields = flat_fields(schema)
    flags = [name for name, field in fields.items() if _type(field) == "boolean"]
    return bool(flags) and not _text_fields(schema)


def needs_text(schema: dict[str, Any]) -> bool:
    """Say whether the agent may go on with a text of the answer, as with a title or a rewritten question."""
    return bool(_text_fields(schema))


def listed_words(prompt: str) -> list[str]:
    """Return the words that a prompt may be asking the model to choose from, the likeliest first."""
    if not _ASKS_FOR_WORD.search(prompt):
        return []
    words = _QUOTED_WORD.findall(prompt) or _CAPITALS.findall(prompt)
    return sorted(dict.fromkeys(words), key=lambda word: {True: 0, None: 1, False: 2}[is_good(word)])


def _text_fields(schema: dict[str, Any]) -> list[str]:
    try:
        blank = fill(schema, passing_fields(schema)) if flat_fields(schema) else {}
    except UnfillableSchema:
        return []
    reasons = re.compile(
        "reason|explan|explic|rationale|thought|justif|analy|feedback|raz[oó]n|motivo|理由|原因"
    )
    return [name for name, value in blank.items() if value == "" and not reasons.search(name.lower())]


def _type(field: dict[str, Any]) -> str:
    written = field.get("type")
    return str(written[0] if isinstance(written, list) and written else written).lower()


def _choices(field: dict[str, Any]) -> list[Any]:
    if isinstance(field.get("enum"), list):
        return [choice for choice in field["enum"] if isinstance(choice, str)]
    described = _QUOTED_WORD.findall(str(field.get("description", ""))) if _type(field) == "string" else []
    return described if len(described) > 1 and " or " in field["description"] else []


def _best_choice(name: str, choices: list[str]) -> str:
    """Return the first choice that sounds good, or else that doesn't sound bad. `jailbreak` wants a no."""
    if is_good(name) is False:
        for choice in choices:
            if choice.lower() in ("no", "none", "false", "low"):
                return choice
    going_on = [choice for choice in choices if not _STOP.fullmatch(choice)] or choices
    return min(going_on, key=lambda choice: {True: 0, None: 1, False: 2}[is_good(choice)])
