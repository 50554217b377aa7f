"""Recognises an error that a service sent with a status of success."""

import re
from typing import Any

from evaluator._util.json import as_text, json_or_text, reports_error
from evaluator.suite.matchers import as_list, matches
from evaluator.suite.model import Case

_ERROR_KEYS = {"error", "errors", "exception", "errormessage", "errormsg", "errmsg", "errortext"}
_FAILED_STATUSES = ("error", "failed", "failure", "fail")
_CODE_KEYS = ("code", "status", "statuscode", "errcode", "errorcode")
_SERVER_ERROR = re.compile(r"50\d")
# An HTTP error status, a longer code that starts like one, such as 40001, or a negative number.
_FAILURE_CODE = re.compile(r"(?:4[0-2]|50)\d{1,4}|-\d+")
_FLAG_KEYS = ("error", "iserror", "haserror", "exception")
# The keys that an error comes with. Any other may hold an answer.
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
    fields = {_plain_key(key): value for key, value in body.items()}
    if any(value not in (None, "", [], {}) for key, value in fields.items() if key not in _DETAIL_KEYS):
        return False
    if any(fields.get(key) is False for key in ("ok", "success")):
        return True
    if any(str(fields.get(key)).lower() in _FAILED_STATUSES for key in ("status", "type")):
        return True
    if any(_SERVER_ERROR.fullmatch(str(fields.get(key))) for key in _CODE_KEYS):
        return True
    return any(fields.get(key) for key in _ERROR_KEYS)


def find_error_flag(body: Any) -> dict[str, Any] | None:
    """Return the field by which a JSON body reports a failure, whatever else it holds.

    `success: false` and a list of `errors` don't count: beside a reply they often report a sound refusal.
    """
    if not isinstance(body, dict):
        return None
    for key, value in body.items():
        name = _plain_key(key)
        text = str(value).lower()
        is_flag = name in _FLAG_KEYS and reports_error(value)
        is_status = name == "status" and text == "error"
        is_code = name in _CODE_KEYS and _FAILURE_CODE.fullmatch(text)
        if is_flag or is_status or is_code:
            return {key: value}
    return None


def _plain_key(key: str) -> str:
    """Return one spelling for error_code, errorCode and ErrorCode."""
    return key.lower().replace("_", "")


def is_expected_reply(case: Case, body: str) -> bool:
    """Say whether the case spells out its reply, or asks for part of this body and for no error."""
    if any(expected.states_output for _, expected in case.expectations):
        return True
    blocks = [block for _, expected in case.expectations for block in (expected, *expected.any_of)]
    if any(block.error for block in blocks):
        return False
    data = json_or_text(body)
    return any(_includes(data, pattern) for block in blocks for pattern in block.response_should_include)


def _includes(data: Any, pattern: Any) -> bool:
    if not isinstance(pattern, (dict, list)):
        return as_text(pattern).casefold() in as_text(data).casefold()
    if isinstance(pattern, dict) and "$any_of" in pattern:
        return any(_includes(data, choice) for choice in as_list(pattern["$any_of"]))
    # A pattern that silence would meet, such as $not, asks for nothing.
    return not matches(pattern, "") and (matches(pattern, data) or matches(pattern, as_text(data)))
