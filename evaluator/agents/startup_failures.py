"""Tells a program that could not be loaded from one that logged a failed import and went on."""

import ast
import re
from pathlib import Path

# What Python, a shell, Ruby and Java print when there is no such program. PHP prints its own on stdout.
_NO_PROGRAM = re.compile(
    r"^\S*(?:python|pypy)[^\s:]*: (?:can't open file '|No module named |Error while finding module )"
    r"|sh: 0: (?:cannot|Can't) open |^\S*ruby\S*: .* \(LoadError\)$|^\S+\.rb:\d+: syntax errors?\b"
    r"|^\S+:\d+:in .*: cannot load such file -- .* \(LoadError\)$"
    r"|^Error: (?:Could not find or load main class|Unable to access jarfile) ",
    re.MULTILINE,
)
_NO_PHP_SCRIPT = "Could not open input file: "
_LOAD_ERROR = re.compile(
    r"^(?:ModuleNotFound|Import|Indentation|Tab)Error: .*"
    r"|^\w*[Ee]rror\b.*(?:Cannot find module '|ERR_MODULE_NOT_FOUND).*|\^\n+SyntaxError: .*",
    re.MULTILINE,
)
_ANY_ERROR = re.compile(r"^[\w.]*(?:Error|Exception)\b", re.MULTILINE)
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_NODE_GAVE_UP = re.compile(r"^Node\.js v\d", re.MULTILINE)
_TRACEBACK = "Traceback (most recent call last):\n"
_FRAME = re.compile(r' +File "(.+)", line (\d+)')


def failed_to_start(stdout: str, stderr: str, cwd: Path) -> bool:
    """Say whether a process that exited with an error did so because its code could not be loaded."""
    if _NO_PROGRAM.search(stderr) or stdout.startswith(_NO_PHP_SCRIPT):
        return True
    errors = list(_LOAD_ERROR.finditer(stderr))
    if not errors:
        return False
    before = stderr[: errors[-1].start()]
    after = stderr[errors[-1].end() :].strip()
    _, has_traceback, frames = before.rpartition(_TRACEBACK)
    if after.startswith(_CHAINED):
        return True
    if _ANY_ERROR.search(after) or (has_traceback and _is_optional_import(frames, cwd)):
        return False
    was_last_word = bool(_NODE_GAVE_UP.search(after)) or (bool(has_traceback) and not after)
    return was_last_word or not stdout.strip()


def _is_optional_import(frames: str, cwd: Path) -> bool:
    """Whether a traceback begins at an import in a `try` that goes on without it.

    The text of a logged traceback is the same as that of a fatal one, so only the source can tell.
    """
    frame = _FRAME.match(frames)
    if frame is None:
        return False
    line = int(frame[2])
    try:
        tree = ast.parse((cwd / frame[1]).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return False
    for node in ast.walk(tree):
        if isinstance(node, ast.Try) and node.handlers and not any(map(_gives_up, node.handlers)):
            imports = [step for step in node.body if isinstance(step, (ast.Import, ast.ImportFrom))]
            if any(step.lineno == line for step in imports):
                return True
    return False


def _gives_up(handler: ast.ExceptHandler) -> bool:
    """Whether an `except` block raises or exits."""
    for node in ast.walk(handler):
        is_exit = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("exit")
        if is_exit or isinstance(node, ast.Raise):
            return True
    return False
