"""Sorts the fields of a tool's result into those that report on the call and those of a record."""

from collections.abc import Collection
from typing import Any

from evaluator._util.json import as_text

# Keys are compared in lower case, without "_" and "-".
FLAG_KEYS = frozenset(
    ("success", "succeeded", "successful", "issuccess", "ok", "exito", "éxito", "exitoso", "成功", "是否成功")
)
STATUS_KEYS = frozenset(
    ("status", "state", "outcome", "result", "resultcode", "estado", "estatus", "resultado", "状态", "结果")
)
HTTP_KEYS = frozenset(("status", "statuscode", "httpstatus", "httpstatuscode", "httpcode", "状态码"))
CODE_KEYS = frozenset(("code", "codigo", "código"))
ERROR_KEYS = frozenset(
    {"error", "errors", "err", "exception", "errores", "错误", "错误信息"}
    | {"errorcode", "errcode", "errormessage", "errormessages", "errormsg", "errortype", "错误码"}
)
MESSAGE_KEYS = frozenset(
    {"message", "msg", "errmsg", "detail", "details", "reason", "title", "statustext", "hint"}
    | {"mensaje", "motivo", "detalle", "razon", "razón", "消息", "信息", "原因", "提示"}
)
PAYLOAD_KEYS = frozenset(
    {"result", "output", "response", "content", "data", "value", "body", "text", "structuredcontent"}
    | {"resultado", "datos", "结果", "数据"}
)
_OTHER_ENVELOPE_KEYS = frozenset(
    {"type", "iserror", "retryable", "retryafter", "requestid", "traceid", "timestamp", "headers"}
    | {"instance", "meta", "extensions", "stacktrace", "traceback", "errordetails", "tool", "action"}
)
_ENVELOPE_KEYS = _OTHER_ENVELOPE_KEYS.union(
    FLAG_KEYS, STATUS_KEYS, HTTP_KEYS, CODE_KEYS, ERROR_KEYS, MESSAGE_KEYS, PAYLOAD_KEYS
)
_ID_ENDINGS = ("id", "number", "ref", "reference", "sha", "url", "numero", "número", "referencia", "号")
_REQUEST_ID_KEYS = ("requestid", "traceid", "debugid")
_TALLY_KEYS = frozenset(("passed", "passes", "passing", "tests", "testsrun", "numpassedtests", "checked"))
_NOTHING = frozenset(("", "0", "none", "null", "false", "ok", "success", "no error", "ninguno", "无"))


class ResultFields:
    """A result that is a mapping.

    An envelope's fields, such as `status` and `message`, report on the call. Beside other data they may
    be a record's own. `is_record`: it has such data, more than a repeat of the call's arguments.
    `is_bare`: it has nothing but an envelope's fields. `has_envelope`: it has any of them.
    """

    def __init__(self, value: dict[str, Any], args: Any) -> None:
        self.by_key = {key.lower().replace("_", "").replace("-", ""): item for key, item in value.items()}
        others = [item for key, item in self.by_key.items() if key not in _ENVELOPE_KEYS]
        self.is_bare = not others
        self.has_envelope = len(others) < len(self.by_key)
        self._given = argument_texts(args)
        self.is_record = any(not _is_scalar(item) or not self.is_given(item) for item in others)

    def is_given(self, item: Any) -> bool:
        """Say whether a value only repeats an argument of the call."""
        return as_text(item) in self._given

    def values(self, keys: Collection[str]) -> list[Any]:
        """Return the values under any of these keys."""
        return [item for key, item in self.by_key.items() if key in keys]

    def texts(self, keys: Collection[str]) -> list[str]:
        """Return the texts under any of these keys."""
        return [item for item in self.values(keys) if isinstance(item, str)]

    def has(self, keys: Collection[str]) -> bool:
        """Say whether any of these keys holds something, unlike `errors: []` and `error: "none"`."""
        return any(item and str(item).strip().lower() not in _NOTHING for item in self.values(keys))

    @property
    def is_explained(self) -> bool:
        """Whether it has a message or an error."""
        return self.has(MESSAGE_KEYS | ERROR_KEYS)

    @property
    def has_id(self) -> bool:
        """Whether it gives the id of something that the call didn't name, such as a record that it made."""
        return any(
            key.endswith(_ID_ENDINGS) and key not in _REQUEST_ID_KEYS and not self.is_given(item)
            for key, item in self.by_key.items()
            if _is_scalar(item)
        )

    @property
    def is_tally(self) -> bool:
        """Whether it counts what was tested, so that its status is the outcome of the tests."""
        return any(type(item) is int for item in self.values(_TALLY_KEYS)) and not self.has(("error",))

    def has_http_failure(self) -> bool:
        """Say whether it holds a status of 400 to 599. A lone `code` may be anything, such as a PIN."""
        keys = HTTP_KEYS | CODE_KEYS if self.values(MESSAGE_KEYS) else HTTP_KEYS
        codes = [as_text(item) for item in self.values(keys) if _is_scalar(item)]
        return any(len(code) == 3 and code.isdigit() and code[0] in "45" for code in codes)


def argument_texts(args: Any) -> set[str]:
    """Return a call's arguments that are texts or numbers, as text."""
    values = args.values() if isinstance(args, dict) else ()
    return {as_text(item) for item in values if _is_scalar(item)}


def _is_scalar(value: Any) -> bool:
    return isinstance(value, (str, int, float)) and not isinstance(value, bool)
