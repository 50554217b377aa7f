"""Recognises an error that a service sent with a status of success."""

from typing import Any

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
