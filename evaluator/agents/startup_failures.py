"""Tells a program that could not be loaded from one that logged a failed import and went on."""

import ast
import re
from pathlib import Path

# What an interpreter prints on stderr when there is no such program.
_NO_PROGRAM = re.compile(
    # Python
    r"^\S*(?:python|pypy)[^\s:]*: (?:can't open file '|No module named |Error while finding module )"
    # A shell
    r"|sh: 0: (?:cannot|Can't) open "
    # Ruby
    r"|^\S*ruby\S*: .* \(LoadError\)$|^\S+\.rb:\d+: syntax errors?\b"
    r"|^\S+:\d+:in .*: cannot load such file -- .* \(LoadError\)$"
    # Java
    r"|^Error: (?:Could not find or load main class|Unable to access jarfile) ",
    re.MULTILINE,
)
# PHP prints this on stdout.
_NO_PHP_SCRIPT = "Could not open input file: "
# A failed import or a syntax error, in Python or Node. A program may log one and go on.
_LOAD_ERROR = re.compile(
    r"^(?:ModuleNotFound|Import|Indentation|Tab)Error: .*"
    r"|^\w*[Ee]rror\b.*(?:Cannot find module '|ERR_MODULE_NOT_FOUND).*|\^\n+SyntaxError: .*",
    re.MULTILINE,
)
_ANY_ERROR = re.compile(r"^[\w.]*(?:Error|Exception)\b", re.MULTILINE)
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
# Node prints its version after an error that nothing caught.
_NODE_UNCAUGHT = re.compile(r"^Node\.js v\d", re.MULTILINE)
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
    was_uncaught = bool(_NODE_UNCAUGHT.search(after)) or (bool(has_traceback) and not after)
    return was_uncaught or not stdout.strip()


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
        if isinstance(node, ast.Try) and node.handlers and not any(map(_raises_or_exits, node.handlers)):
            imports = [step for step in node.body if isinstance(step, (ast.Import, ast.ImportFrom))]
            if any(step.lineno == line for step in imports):
                return True
    return False


def _raises_or_exits(handler: ast.ExceptHandler) -> bool:
    for node in ast.walk(handler):
        is_exit = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("exit")
        if is_exit or isinstance(node, ast.Raise):
            return True
    return False
