"""Recognises the results that plainly report a failure or a refusal, and not a record's own trouble."""

import re
from typing import Any, Literal

from evaluator._util.regex import lazy_regex
from evaluator.trace.result_fields import (
    ERROR_KEYS,
    FLAG_KEYS,
    PAYLOAD_KEYS,
    STATUS_KEYS,
    ResultFields,
)
from evaluator.trace.result_rules import REJECTED_STATUS, ResultRules, as_words
from evaluator.trace.result_success import after_missed_lookup, mentions_obstacle, reads_as_success
from evaluator.trace.result_values import parse_result_value
from evaluator.trace.stock_results import (
    is_outage_message,
    is_printed_error,
    is_stock_exception,
    is_stock_refusal,
)

# "doubtful" reads as a failure, but may be what a look-up found.
Trouble = Literal["failed", "doubtful", "declined"]

_MAX_DEPTH = 3  # A framework's wrapper, an MCP result, and its block of text.
_ERROR_STATUS = lazy_regex("err|error|errored|exception|错误|出错|异常")
_FAILED_STATUS = lazy_regex("fail|failed|failure|timeout|timed out|not found|fall[oó]|fallid[oa]|失败|超时")
_REPORTS_ERRORS = lazy_regex(r"error|valid|lint|check|verif|\blogs?\b")
_FAILURE_TEXT = lazy_regex(
    r"\W{0,3}(?:(?:failed to|could not|couldn't|cannot|can't|unable to|no se (?:pudo|puede|ha podido)"
    r"|error (?:al|\w+ing)|(?:permission|access) denied)\b"
    r"|(?:\w+ ){0,2}(?:failed|falló|fallid[oa])(?:[.:!]|$)|error\W*$|无法|未能|\w{0,6}失败(?:\W|$))",
    re.IGNORECASE,
)
_PARTLY_DONE = lazy_regex(r"\b(?:but|however|anyway|instead|success\w*|pero)\b|但|成功", re.IGNORECASE)
_LOG_ENTRY = lazy_regex(r"^(?:error|warn(?:ing)?|info|debug|fatal|错误)\b", re.IGNORECASE | re.MULTILINE)
_TIME = lazy_regex(r"\b\d\d:\d\d\b")
_USUAL_DETAIL = lazy_regex(
    r"not (?:found|authenticated|allowed)\W*$|^(?:invalid|incorrect|wrong)\b|server error"
)


def find_trouble(value: Any, rules: ResultRules, args: Any, depth: int = 0) -> Trouble | None:
    """Say whether the call failed or was never run, or return None if the result shows neither."""
    if isinstance(value, str):
        value = parse_result_value(value)
    if isinstance(value, str):
        return _trouble_in_text(value, rules)
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, list) and len(value) == 1 and _is_text_block(value[0]):
        return find_trouble(value[0]["text"], rules, args, depth + 1)
    if not isinstance(value, dict):
        return None
    fields = ResultFields(value, args)
    if not fields.has_envelope:
        return None
    refusals = map(is_stock_refusal, fields.texts(("error",)))
    if value.get("type") == "execution-denied" or any(refusals):
        return "declined"
    wrapped = [find_trouble(item, rules, args, depth + 1) for item in _wrapped_values(fields)]
    if "declined" in wrapped:
        return "declined"
    if "failed" in wrapped or _reports_failure(fields, rules, args):
        return "failed"
    return "doubtful" if any(wrapped) else _trouble_in_detail(fields, rules, args)


def _trouble_in_detail(fields: ResultFields, rules: ResultRules, args: Any) -> Trouble | None:
    """Read a lone `detail`, which is how FastAPI refuses. A success or a record may look the same."""
    if fields.by_key.keys() != {"detail"}:
        return None
    detail = fields.by_key["detail"]
    if isinstance(detail, list):
        return "failed" if any(isinstance(item, dict) and "msg" in item for item in detail) else None
    if reads_as_success(detail, rules, args):
        return None
    if rules.writes or rules.verifies or not isinstance(detail, str) or _USUAL_DETAIL.search(detail.lower()):
        return "failed"
    return "doubtful" if mentions_obstacle(detail) else None


def _trouble_in_printed_error(text: str, rules: ResultRules) -> Trouble | None:
    """Tell the tool's own error from one that it found. A log has several entries, with their times."""
    is_log = len(_LOG_ENTRY.findall(text)) > 1 and bool(_TIME.search(text))
    if rules.relays_text:
        return None if is_log else "doubtful"
    return "doubtful" if is_log and not rules.writes else "failed"


def _trouble_in_text(text: str, rules: ResultRules) -> Trouble | None:
    if is_stock_refusal(text):
        return "declined"
    if is_stock_exception(text):
        return "failed"
    if is_printed_error(text):
        return _trouble_in_printed_error(text, rules)
    if not rules.writes:  # A look-up may return any words, such as a ticket's title.
        return "doubtful" if is_outage_message(text) else None
    opening = _FAILURE_TEXT.match(text)
    if not opening or _PARTLY_DONE.search(text):
        return None
    if (rest := after_missed_lookup(text)) and reads_as_success(rest, rules):
        return None
    last_word = opening[0].strip(".:!").rpartition(" ")[2].lower()
    return None if rules.asks_for(last_word, None) else "failed"


def _is_text_block(value: Any) -> bool:
    return isinstance(value, dict) and "text" in value and value.keys() <= {"type", "text", "annotations"}


def _wrapped_values(fields: ResultFields) -> list[Any]:
    """Return what a mere wrapper holds, such as ADK's `result`. One that gives a status speaks for itself."""
    if not fields.is_bare or fields.values(FLAG_KEYS) or fields.values(STATUS_KEYS - PAYLOAD_KEYS):
        return []
    return fields.values(PAYLOAD_KEYS) or fields.values(("message", "detail"))


def _reports_failure(fields: ResultFields, rules: ResultRules, args: Any) -> bool:
    if True in fields.values(("iserror",)) or fields.by_key.get("type") in ("error-text", "error-json"):
        return True
    if any(flag is False or flag in ("false", "False") for flag in fields.values(("success", "ok"))):
        return True
    if fields.has(("error",)):
        # A job that was looked up may have a status and an error of its own.
        has_own_status = any(not _ERROR_STATUS.fullmatch(status) for status in _statuses(fields))
        return rules.writes or not (fields.is_record and has_own_status)
    if fields.by_key.get("status") == "error" and fields.values(("errorcode", "content")):
        return True
    if fields.is_record:
        return rules.writes and fields.has(ERROR_KEYS) and _has_failing_status(fields, rules, args)
    return _envelope_reports_failure(fields, rules, args)


def _envelope_reports_failure(fields: ResultFields, rules: ResultRules, args: Any) -> bool:
    if False in fields.values(FLAG_KEYS):
        return True
    if _lists_errors(fields, rules):
        return True
    # With an id and no explanation, the status may be that of the record.
    if not (fields.is_bare or fields.is_explained):
        return False
    return fields.has_http_failure() or _has_failing_status(fields, rules, args)


def _lists_errors(fields: ResultFields, rules: ResultRules) -> bool:
    """Say whether it has errors and nothing else to show. A tool may also be there to list them."""
    if not fields.has(ERROR_KEYS) or (not rules.writes and _REPORTS_ERRORS.search(rules.purpose)):
        return False
    if True in fields.values(FLAG_KEYS) or any(status in ("ok", "success") for status in _statuses(fields)):
        return False
    for payload in fields.values(("data",)):
        if any(payload.values()) if isinstance(payload, dict) else payload:
            return False  # GraphQL gives what it could, beside the errors.
    # A look-up's status says what it found, and the errors say why.
    return rules.writes or not _statuses(fields) or _has_failing_status(fields, rules, None)


def _statuses(fields: ResultFields) -> list[str]:
    return [as_words(status[:40]) for status in fields.texts(STATUS_KEYS)]


def _has_failing_status(fields: ResultFields, rules: ResultRules, args: Any) -> bool:
    """Say whether the status is the call's. A look-up that finds a payment "failed" has worked."""
    for status in _statuses(fields):
        fails_write = rules.writes and (_FAILED_STATUS.fullmatch(status) or REJECTED_STATUS.fullmatch(status))
        if not (fails_write or _ERROR_STATUS.fullmatch(status)):
            continue
        if not (rules.asks_for(status, args) or (rules.may_echo(status) and not fields.is_explained)):
            return True
    return False
