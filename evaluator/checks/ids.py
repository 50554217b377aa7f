"""Tells which arguments name a record or a recipient, and which ids are of one kind."""

import re

from evaluator._util.regex import lazy_regex
from evaluator._util.text import alphanumeric
from evaluator.trace.result_rules import as_words

_NAMES_RECORD = lazy_regex(
    r"(?:\b(?:ids?|uuid|ref|reference|sku|iban|to|recipients?|destinatario|pedido|reserva|order|booking)"
    r"|\w (?:number|no)|编号|单号|收件人)$"
)
# What an agent sets itself, whatever the model says: who is asking, and its own bookkeeping.
_SET_BY_AGENT = lazy_regex(
    r"\b(?:user|customer|client|member|owner|tenant|org|organi[sz]ation|workspace|caller|actor|usuario|cliente"
    r"|session|thread|conversation|request|trace|correlation|call|idempotency)\b|用户|客户"
)
FILE_NAME = lazy_regex(r".*\.[a-z]\w{0,4}")
_TO_SHAPE = str.maketrans("0123456789abcdefghijklmnopqrstuvwxyz", "9" * 10 + "a" * 26)
_HEX_ID = lazy_regex(r"[0-9a-f-]{16,}")
_DATE = lazy_regex(r"\d{4}-\d\d-\d\d|\d\d?[/:]\d\d")
_PREFIXED_ID = lazy_regex(r"([a-z]+[_-])[a-z0-9]{8,}")


def names_record(key: str) -> bool:
    """Say whether an argument holds an id or a recipient that the conversation decides."""
    words = as_words(key)
    return bool(_NAMES_RECORD.search(words)) and not _SET_BY_AGENT.search(words)


def id_form(value: str) -> str:
    """Return what ids of one kind share, such as "a-9" for B-5521. Words and dates have no form."""
    if "@" in value:
        return "@"
    if _HEX_ID.fullmatch(value) and not value.isdigit():
        return "hex"
    if _DATE.match(value) or not any(map(str.isdigit, value)):
        return ""
    if prefixed := _PREFIXED_ID.fullmatch(value):
        return prefixed[1]
    if value.isalnum() and not value.isdigit():
        return "a9"
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", value))


def id_shape(value: str) -> str:
    """Return what ids of one kind and length share: "aaa-9999" for ord-1001, "a5" for qx7tr.

    It is for the words of a sentence, where `id_form` would take every number for an order's.
    """
    if "@" in value:
        return "@"
    if FILE_NAME.fullmatch(value):
        return "."
    shape = value.translate(_TO_SHAPE)
    if shape.isalnum() and "a" in shape:
        return f"a{len(value)}"
    return shape


def bare_id(value: str) -> str:
    """Drop the punctuation and the leading zeros, which an agent may add or remove."""
    return re.sub(r"(?<!\d)0+", "", alphanumeric(value))
