"""Recognises what a language's runtime prints when a program dies of something that it didn't catch."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from evaluator._util.regex import lazy_regex
from evaluator.trace.events import Reply

CrashKind = Literal["fatal", "defect", "exception"]

# PHP prints this on stdout or stderr, as text or HTML, as its settings say.
PHP_FATAL_ERROR = lazy_regex(
    r"^(?:PHP |<b>)?((?:Fatal|Parse) error(?:</b>)?: .*?(?:\.php:\d+|code:\d+| on line (?:<b>)?\d+))",
    re.MULTILINE,
)
_PHP_EXIT_CODE = 255
_GO_PANIC = lazy_regex(r"^((?:panic|fatal error): .*)\n(?:.*\n){0,20}?goroutine \d+ .*\]:$", re.MULTILINE)
_RUST_PANIC = lazy_regex(r"^(thread '.*' (?:\(\d+\) )?panicked at .*)", re.MULTILINE)
_RUST_EXIT_CODE = 101

_NODE_TRAILER = lazy_regex(r"\nNode\.js v\d\S*\s*\Z")
_NODE_ERROR = lazy_regex(r"^ *\^+\n+(.+)", re.MULTILINE)
_JAVA_ERROR = lazy_regex(r'^Exception in thread "main" (.+)', re.MULTILINE)
_RUBY_ERROR = lazy_regex(r"^\S+:\d+:in [`'].*?': (.* \([A-Z][\w:]*\))$", re.MULTILINE)
_PYTHON_TRACEBACK = "Traceback (most recent call last):\n"
_PYTHON_FRAME = lazy_regex(r'^  File "(.*)", line \d+, in (.*)(?:\n    (.*))?', re.MULTILINE)
_PYTHON_PLACE = lazy_regex(r'^  File "([^<].*)", line (\d+)', re.MULTILINE)
# One that goes up to the program's top, with the line before it.
_WHOLE_TRACEBACK = lazy_regex(
    r"^(.*\n)?(Traceback \(most recent call last\):\n"
    r'  File ".*", line \d+, in <module>\n(?:[ \t].*\n)*+.+)',
    re.MULTILINE,
)
_PYTHON_LIBRARY = lazy_regex(r"-packages/|/lib/python\d")
# The bars by which Python sets off the members of an exception group.
_GROUP_MARGIN = lazy_regex(r"^ +\| ", re.MULTILINE)
# An exception as Node and Java log it, and as Python does. Neither needs to end the log.
_LOGGED_EXCEPTION = lazy_regex(
    r'^(?:Exception in thread "[^"\n]*" )?([\w$.]*(?:Error|Exception)\b.*)\n(?:.*\n){0,20}?[ \t]+at .+:\d+'
    r"|^Traceback \(most recent call last\):\n(?:[ \t].*\n)*+(.+)",
    re.MULTILINE,
)
_LOG_RECORD = lazy_regex(r"\b(?:ERROR|CRITICAL)\b")
# What Python and Ruby exit with over an exception, and a shell over Python's KeyboardInterrupt.
_UNCAUGHT_EXIT_CODES = (1, 130)
_UNINDENTED_LINE = lazy_regex(r"^\S.*", re.MULTILINE)
# The exceptions that a runtime raises over a mistake in the code, and that nobody means as a report.
_DEFECTS = (
    "(?:Name|UnboundLocal|Attribute|Type|Key|Index|ZeroDivision|Recursion|Reference|Range|NoMethod"
    "|SystemStack|StackOverflow|OutOfMemory|NoClassDefFound|NoSuchMethod)Error"
    "|(?:NullPointer|ClassCast|Arithmetic|(?:Array|String)?IndexOutOfBounds)Exception"
)
_DEFECT = lazy_regex(rf"^(?:java\.lang\.)?(?:{_DEFECTS})\b|\((?:{_DEFECTS})\)$")


@dataclass(frozen=True)
class Crash:
    """How a program died, and the line that says so.

    `fatal` is a panic or a fatal error. `defect` is an exception like TypeError, and `exception` any other.
    """

    kind: CrashKind
    line: str


def find_crash(reply: Reply) -> Crash | None:
    """Return the crash behind a reply that reports an error, if its output shows one."""
    if not reply.error:
        return None
    if line := _fatal_error(reply):
        return Crash("fatal", line)
    # Without an exit code, stderr is the log of a process that went on.
    if reply.exit_code and (line := _uncaught_exception(reply)):
        is_defect = _DEFECT.search(line) and not _is_raised_on_purpose(reply) and not _may_be_logged(reply)
        return Crash("defect" if is_defect else "exception", line)
    return None


def raised_defect(reply: Reply) -> str | None:
    """Return the last line of a Python function's traceback, if it names a mistake in the code."""
    line = _python_exception(reply)
    return line if _DEFECT.search(line) and not _is_raised_on_purpose(reply) else None


def fatal_defects(log: str) -> Iterator[str]:
    """Yield each mistake in the code of which a Python or Node program died, and which wasn't only logged."""
    for line_before, traceback in _WHOLE_TRACEBACK.findall(log):
        defect = raised_defect(Reply(text="", stderr=traceback))
        if defect and not _LOG_RECORD.search(line_before):
            yield defect
    if _NODE_TRAILER.search(log) and _DEFECT.search(line := _last(_NODE_ERROR, log)):
        yield line


def last_exception(log: str) -> Crash | None:
    """Return the last exception whose stack trace a log holds, whether or not the program went on."""
    reply = Reply(text="", stderr=_GROUP_MARGIN.sub("", log))
    lines = ["".join(groups) for groups in _LOGGED_EXCEPTION.findall(reply.stderr)]
    line = lines[-1] if lines else _last(_RUBY_ERROR, log)
    if not line:
        return None
    is_defect = _DEFECT.search(line) and not _is_raised_on_purpose(reply)
    return Crash("defect" if is_defect else "exception", line)


def own_frames(log: str) -> list[tuple[str, int]]:
    """Return the file and line of each frame of Python's last traceback that is in no library."""
    places = _PYTHON_PLACE.findall(_GROUP_MARGIN.sub("", log).rpartition(_PYTHON_TRACEBACK)[2])
    return [(file, int(line)) for file, line in places if not _PYTHON_LIBRARY.search(file)]


def _python_frames(reply: Reply) -> list[tuple[str, str, str]]:
    """Return the file, function and code of each frame of the last traceback."""
    return _PYTHON_FRAME.findall(reply.stderr.rpartition(_PYTHON_TRACEBACK)[2])


def _is_raised_on_purpose(reply: Reply) -> bool:
    """Say whether the agent's own code has the `raise`, as when it refuses input of the wrong type."""
    frames = _python_frames(reply)
    if not frames:
        return False
    file, _, code = frames[-1]
    return bool(re.search(r"(?:^|: )raise [A-Z]", code)) and not _PYTHON_LIBRARY.search(file)


def _may_be_logged(reply: Reply) -> bool:
    """Say whether the traceback follows a log's error, as `logging.exception` prints it."""
    before, has_traceback, _ = reply.stderr.rpartition(_PYTHON_TRACEBACK)
    return bool(has_traceback and _LOG_RECORD.search(before.removesuffix("\n").rpartition("\n")[2]))


def _fatal_error(reply: Reply) -> str:
    if reply.exit_code is None:
        return _last(PHP_FATAL_ERROR, reply.text)
    if reply.exit_code == _PHP_EXIT_CODE:
        return _last(PHP_FATAL_ERROR, f"{reply.text}\n{reply.stderr}")
    if reply.exit_code == _RUST_EXIT_CODE:
        return _last(_RUST_PANIC, reply.stderr)
    return _last(_GO_PANIC, reply.stderr)


def _uncaught_exception(reply: Reply) -> str:
    if _NODE_TRAILER.search(reply.stderr):
        return _last(_NODE_ERROR, reply.stderr) or "an exception in Node"
    if line := _last(_JAVA_ERROR, reply.stderr):
        return line
    # Ruby and Python print the same for an exception that is only logged, so a reply shows it was caught.
    # So does an exit code of the program's own.
    if reply.text.strip() or reply.exit_code not in _UNCAUGHT_EXIT_CODES:
        return ""
    frames = _python_frames(reply)
    if frames and not any(function == "<module>" or "runpy" in file for file, function, _ in frames):
        return ""  # A traceback goes up only as far as the function that caught it.
    return _last(_RUBY_ERROR, reply.stderr) or _python_exception(reply)


def _python_exception(reply: Reply) -> str:
    """Return the exception of the traceback that ends stderr, if the agent said nothing else."""
    _, has_traceback, rest = reply.stderr.rpartition(_PYTHON_TRACEBACK)
    lines = _UNINDENTED_LINE.findall(rest)
    return str(lines[0]) if has_traceback and len(lines) == 1 and not reply.text.strip() else ""


def _last(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.findall(text)
    return str(found[-1]) if found else ""
