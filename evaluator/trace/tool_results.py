"""Reads a tool's result, and whether it failed, where all we have is the text that went to the model."""

import ast
import re
import warnings
from dataclasses import dataclass
from typing import Any

from evaluator._util.json import as_text, dump_json, json_or_text, parse_json

MAX_PYTHON_CHARACTERS = 65_536
_STATUS_KEYS = ("status", "state", "result", "outcome", "message", "detail", "estado", "resultado", "状态")
_HTTP_KEYS = ("status", "status_code", "statusCode", "http_status", "code")
_HTTP_FAILURE = re.compile("[45][0-9][0-9]")
_FAILURE_WORDS = re.compile(
    r"\W{0,9}(?:(?:[\w.]{0,60}(?:error|exception)|an error|errored|traceback|fail(?:ed|ure)?|fatal|denied"
    r"|time[d_ ]{0,2}out|unable to|could not|excepción|fall(?:o|ó|id[oa])|no se pudo)(?![a-z])"
    r"|(?:success|ok)\W{1,4}false|错误|出错|异常|.{0,6}(?:失败|超时))",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class ParsedResult:
    """A result's value and error code. `declined`: the agent refused to run the tool."""

    value: Any
    failed: bool = False
    code: str | None = None
    declined: bool = False


def parse_tool_result(
    text: str, flagged: bool, error_pattern: str | None, declined_pattern: str | None
) -> ParsedResult:
    """Parse a result. `flagged` is the protocol's own error flag.

    Without the suite's patterns only structure counts, never words.
    """
    value = _parse_value(text)
    if declined_pattern and re.search(declined_pattern, text):
        return ParsedResult(value, declined=True)
    failed = flagged or bool(error_pattern and re.search(error_pattern, text))
    if not isinstance(value, dict):
        return ParsedResult(value, failed)
    if value.get("status") == "ok" and value.keys() == {"status", "content"}:
        return ParsedResult(value["content"], failed)
    in_envelope = value.get("status") == "error" and ("error_code" in value or "content" in value)
    if not (failed or value.get("error") or in_envelope or _has_error_flag(value)):
        return ParsedResult(value)
    content = value.get("content") if in_envelope else value
    return ParsedResult(content, failed=True, code=_error_code(value))


def looks_like_failure(value: Any) -> bool:
    """Guess from its words whether a result is a failure. That is a reason for a note, never a verdict."""
    if isinstance(value, dict):
        if value.get("errors") or value.keys() == {"detail"}:  # The latter is how FastAPI refuses.
            return True
        if any(_HTTP_FAILURE.fullmatch(as_text(value.get(key))) for key in _HTTP_KEYS if key in value):
            return True
        return any(looks_like_failure(value.get(key)) for key in _STATUS_KEYS)
    return isinstance(value, str) and bool(_FAILURE_WORDS.match(value))


def _error_code(value: dict[str, Any]) -> str | None:
    error = value.get("error")
    details = error if isinstance(error, dict) else value
    code = value.get("error_code") or details.get("code")
    return as_text(code) if code else None


def _has_error_flag(value: dict[str, Any]) -> bool:
    raised = any(value.get(key) is True for key in ("isError", "is_error"))
    return raised or any(value.get(key) is False for key in ("success", "ok"))


def _parse_value(text: str) -> Any:
    """Parse JSON. Logs also hold structures that were encoded twice, or saved with Python's str()."""
    value = json_or_text(text)
    if not isinstance(value, str):
        return value
    inner = json_or_text(value) if value.lstrip().startswith(("{", "[")) else value
    if isinstance(inner, str) and inner.lstrip().startswith("{") and len(inner) <= MAX_PYTHON_CHARACTERS:
        return _parse_python_dict(inner.strip()) or value
    return inner


def _parse_python_dict(text: str) -> Any:
    """Read a dict in Python's syntax, or return None. The text is parsed, and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval").body
        return parse_json(dump_json(_literal(tree))) if isinstance(tree, ast.Dict) else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _literal(node: ast.expr) -> Any:
    """Convert a node to JSON data. What JSON can't hold, such as Decimal('4'), stays as text."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {as_text(_literal(key)): _literal(item) for key, item in pairs if key}
    if isinstance(node, (ast.List, ast.Tuple)):
        return [_literal(item) for item in node.elts]
    if isinstance(node, ast.Constant) and isinstance(node.value, (str, int, float, type(None))):
        return node.value
    return json_or_text(ast.unparse(node))
