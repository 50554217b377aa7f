"""Recognises a look-up's result whose data the agent lost before it told the model, such as a bare "OK"."""

import re

from evaluator._util.json import json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.contents import ENVELOPE_KEYS, Contents
from evaluator.trace import ToolCall
from evaluator.trace.result_rules import as_words

_LOOKUP_NAME = lazy_regex(
    r"\b(?:get|list|search|find|fetch|read|look ?up|query|retrieve|obtener|buscar|listar|consultar|leer)\b"
)
_PLACEHOLDER = lazy_regex(r"\{\{? ?[a-z_][\w.]* ?\}|%s\b|%\(\w+\)s")
_START_OF_DATA = lazy_regex(r"""\s*[\[{]+\s*["']""")
_ACKNOWLEDGEMENT = lazy_regex(r"(?:ok|success|done|200|éxito|hecho|(?:操作|查询)?成功)[.!。]?")
# A longer text may have been cut on purpose, to save tokens.
_MAX_CHARACTERS = 100


def describe_loss(text: str, told: Contents, call: ToolCall) -> str | None:
    """Describe the text that the model got, as the end of a sentence, if the result's data is lost from it.

    Return None if the text has one of the result's values, or may be a summary of them.
    """
    if len(text) > _MAX_CHARACTERS or not call.ok:
        return None
    arguments = Contents.of(call.args)
    answer = Contents.of(call.result)
    new_terms = answer.terms - arguments.terms - {"true", "false"}
    if not new_terms or not new_terms.isdisjoint(told.terms):
        return None
    is_unparsed = told.values == {text.strip().casefold()} and json_or_text(text) == text
    if is_unparsed and _START_OF_DATA.match(text):
        return "which is data that was cut off"
    if any(map(_PLACEHOLDER.search, told.values)):
        return "which is a template that was not filled in"
    if not _LOOKUP_NAME.search(as_words(call.name)):
        return None  # A bare "ok" sums up a check that passed.
    if not told.fields:
        is_bare = told.says_success and not (told.has_blank or told.has_list)
        return "which only reports a success" if is_bare else None
    if all(map(_ACKNOWLEDGEMENT.fullmatch, told.values)):
        return "which only reports a success"
    if told.fields == arguments.fields and not (told.has_blank or told.has_list):
        return "which only repeats the arguments"
    keys = {key.casefold() for key, _ in answer.fields} | ENVELOPE_KEYS | {"status"}
    words = set(re.findall(r"\w+", text.casefold()))
    has_only_keys = len(words) > 1 and words <= keys and ":" not in text
    return "which only names the keys" if has_only_keys else None
