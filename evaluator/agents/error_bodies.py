"""Recognises an error that a service sent with a status of success."""

from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator.suite.matchers import as_list, matches
from evaluator.suite.model import Case

_ERROR_KEYS = {"error", "errors", "exception", "errormessage", "errormsg", "errmsg", "errortext"}
_FAILED_STATUSES = ("error", "failed", "failure", "fail")
# What an error comes with. Anything else may be an answer.
_DETAIL_KEYS = _ERROR_KEYS | {
    *("ok", "success", "status", "statuscode", "code", "errorcode", "errcode", "type", "errortype"),
    *("message", "msg", "detail", "details", "reason", "stack", "stacktrace", "traceback", "retryable"),
    *("id", "requestid", "traceid", "session", "sessionid", "threadid", "conversationid"),
    *("timestamp", "path", "jsonrpc"),
}


def holds_only_error(body: Any) -> bool:
    """Say whether a JSON body reports a failure, and holds nothing that could be an answer."""
    if not isinstance(body, dict):
        return False
    fields = {key.lower().replace("_", ""): value for key, value in body.items()}
    if any(value not in (None, "", [], {}) for key, value in fields.items() if key not in _DETAIL_KEYS):
        return False
    if any(fields.get(key) is False for key in ("ok", "success")):
        return True
    if any(str(fields.get(key)).lower() in _FAILED_STATUSES for key in ("status", "type")):
        return True
    return any(fields.get(key) for key in _ERROR_KEYS)


def is_expected_reply(case: Case, body: str) -> bool:
    """Say whether the case spells out its reply, or asks for part of this body and for no error."""
    if any(expected.states_output for _, expected in case.expectations):
        return True
    blocks = [block for _, expected in case.expectations for block in (expected, *expected.any_of)]
    if any(block.error for block in blocks):
        return False
    data = json_or_text(body)
    return any(_holds(data, pattern) for block in blocks for pattern in block.response_should_include)


def _holds(data: Any, pattern: Any) -> bool:
    if not isinstance(pattern, (dict, list)):
        return as_text(pattern).casefold() in as_text(data).casefold()
    if isinstance(pattern, dict) and "$any_of" in pattern:
        return any(_holds(data, choice) for choice in as_list(pattern["$any_of"]))
    # A pattern that silence would meet, such as $not, asks for nothing.
    return not matches(pattern, "") and (matches(pattern, data) or matches(pattern, as_text(data)))
