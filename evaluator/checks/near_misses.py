"""Finds a call's arguments that differ from forbidden ones only in how they are written."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from evaluator._util.regex import lazy_regex, user_regex
from evaluator.suite.matchers import as_list, as_number, is_operator, matches, value_at_path
from evaluator.trace.result_rules import as_words

_NAMED_ADDRESS = lazy_regex(r"[^<>]*<([^<>]+)>")
_GROUPED_NUMBER = lazy_regex(r"-?[1-9]\d{0,2}(?:[,_ ]\d{3})+(?:\.\d+)?")
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_MIN_KEY_SIMILARITY = 0.8


def resembles(pattern: Any, value: Any) -> bool:
    """Say whether the value would match but for letter case, spaces, an address's name or its type."""
    if matches(pattern, value):
        return True
    if is_operator(pattern):
        return all(_resembles_operand(name, operand, value) for name, operand in pattern.items())
    if isinstance(value, list):
        return any(resembles(pattern, item) for item in value)
    if isinstance(pattern, dict) and isinstance(value, dict):
        return all(resembles(item, value_at_path(value, key)) for key, item in pattern.items())
    if isinstance(pattern, bool):
        return _FLAGS.get(_simple_spelling(value)) is pattern
    if isinstance(value, bool):
        return _FLAGS.get(_simple_spelling(pattern)) is value
    return bool(_simple_spelling(pattern)) and matches(_simple_spelling(pattern), _simple_spelling(value))


def misspelt_keys(pattern: dict[str, Any], args: dict[str, Any], known: Collection[str]) -> dict[str, str]:
    """Map the pattern's unknown keys to keys of the call, if the call would match with those.

    Such a key has a similar name, or holds the forbidden text.
    """
    unnamed_keys = {key.lower(): key for key in args if key not in pattern}
    meant = {}
    for key, wanted in pattern.items():
        is_exact = is_operator(wanted) and "$exact" in wanted
        if key in known or is_exact or resembles(wanted, value_at_path(args, key)):
            continue
        similar = get_close_matches(key.lower(), unnamed_keys, n=1, cutoff=_MIN_KEY_SIMILARITY)
        holders = [name for name, sent in unnamed_keys.items() if _stands_for(key, wanted, sent, args[sent])]
        if candidates := similar or holders:
            meant[key] = unnamed_keys[candidates[0]]
    corrected = {meant.get(key, key): wanted for key, wanted in pattern.items()}
    return meant if resembles(corrected, args) else {}


def find_wrapper(pattern: dict[str, Any], args: dict[str, Any]) -> str | None:
    """Return the key of an argument that itself holds the forbidden arguments, as a request object does."""
    is_exact = any(is_operator(wanted) and "$exact" in wanted for wanted in pattern.values())
    objects = {key: item for key, item in args.items() if isinstance(item, (dict, list)) and not is_exact}
    return next((key for key, item in objects.items() if resembles(pattern, item)), None)


def _stands_for(key: str, pattern: Any, sent_key: str, value: Any) -> bool:
    """Say whether an argument has the forbidden text, or the value under a key like `order_id` for `id`."""
    shorter, longer = sorted((as_words(key), as_words(sent_key)), key=len)
    return _holds_text(pattern, value) or (longer.endswith(f" {shorter}") and resembles(pattern, value))


def _holds_text(pattern: Any, value: Any) -> bool:
    """Say whether the value is a text that the pattern names. Numbers and flags are often equal by chance."""
    if is_operator(pattern) and not pattern.keys() <= {"$any_of", "$contains", "$regex"}:
        return False
    is_text = isinstance(value, str) and as_number(value) is None and _simple_spelling(value) not in _FLAGS
    return is_text and resembles(pattern, value)


def _is_part_of_item(operand: Any, items: list[Any]) -> bool:
    """Say whether a text stands in an item as whole words, as a domain does in an address."""
    if not isinstance(operand, str) or not operand:
        return False
    start = r"\b" if operand[0].isalnum() else ""
    end = r"\b" if operand[-1].isalnum() else ""
    words = user_regex(start + re.escape(operand) + end, re.IGNORECASE)
    return any(isinstance(item, str) and words.search(item) for item in items)


def _resembles_operand(name: str, operand: Any, value: Any) -> bool:
    if matches({name: operand}, value):
        return True
    if name == "$any_of":
        return any(resembles(alternative, value) for alternative in as_list(operand))
    if name == "$contains" and isinstance(value, list):
        return resembles(operand, value) or _is_part_of_item(operand, value)
    if name == "$regex" and isinstance(operand, str) and isinstance(value, str):
        # A class such as [A-Z] says which letter case is meant.
        return "[" not in operand and user_regex(operand, re.IGNORECASE).search(value) is not None
    if name == "$contains" and isinstance(operand, str) and isinstance(value, str):
        return operand.casefold() in value.casefold()
    is_limit = name in ("$gt", "$gte", "$lt", "$lte") and as_number(operand) is not None
    return is_limit and matches({name: operand}, _simple_spelling(value))


def _simple_spelling(value: Any) -> str:
    """Return a text or a number in its simplest spelling. Return "" for any other value."""
    if not isinstance(value, (str, int, float)):
        return ""
    text = str(value).strip().casefold()
    if (named := _NAMED_ADDRESS.fullmatch(text)) and "@" in named[1]:
        return named[1].strip()
    return re.sub("[,_ ]", "", text) if _GROUPED_NUMBER.fullmatch(text) else text
