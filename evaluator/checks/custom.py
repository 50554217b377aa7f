"""Runs `check`: the user's own Python function over a trace."""

import inspect
import linecache
import traceback
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from evaluator._util.json import shorten
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator._util.user_code import UserCode
from evaluator.checks.context import CheckContext, Outcomes, Scope
from evaluator.checks.model import Finding
from evaluator.errors import Source, display_path
from evaluator.trace import Trace


def check_functions(context: CheckContext) -> Outcomes:
    """Call each `check` function, and report those that don't accept the trace."""
    code = UserCode()
    for scope in context.scopes:
        if scope.expected.check and (found := _judge(scope, context, code)):
            yield found


def _judge(scope: Scope, context: CheckContext, code: UserCode) -> Finding | None:
    file = scope.expected.check_file
    assert file
    name = str(scope.expected.check).rpartition(":")[2]
    trace = _trace_for(scope, context.trace)
    is_loaded = False
    try:
        with time_limit(context.case.config.timeout), code.function(file, name) as function:
            is_loaded = True
            result = function(trace)
    except BaseException as error:  # Such as SystemExit, or what pytest.fail raises.
        source = _last_line_in(file, error) or scope.expected.at("check")
        if isinstance(error, AssertionError) and is_loaded:
            return scope.finding("check", f"{name} failed: {str(error) or _statement(error)}", source)
        return scope.finding("evaluation_error", f"the check {name} {_describe_error(error)}", source)
    if result is None or result is True:
        return None
    if result is False:
        return scope.finding("check", f"{name} returned False", "check")
    return scope.finding("evaluation_error", f"the check {name} {_describe_result(result)}", "check")


def _trace_for(scope: Scope, trace: Trace) -> Trace:
    """Return the trace up to the end of the scope. It is a copy, since the function may change it."""
    events = tuple(event for event in trace.events if scope.turn is None or event.turn <= scope.turn)
    return replace(trace, events=deepcopy(events))


def _last_line_in(file: Path, error: BaseException) -> Source | None:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
    return Source(display_path(file), frames[-1].lineno or 0) if frames else None


def _statement(error: AssertionError) -> str:
    """Return the source of the assertion that failed, on one line."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    numbers = range(frame.lineno or 0, (frame.end_lineno or frame.lineno or 0) + 1)
    return " ".join(linecache.getline(frame.filename, number).strip() for number in numbers)


def _describe_error(error: BaseException) -> str:
    if isinstance(error, TimeLimitExceeded):
        return 'did not end in time. Look for a loop or a wait that never ends, or raise "timeout"'
    if isinstance(error, SystemExit):
        return 'tried to exit. Let it return, and use "assert" for what must hold'
    return f"failed with {type(error).__name__}: {error}"


def _describe_result(result: object) -> str:
    if inspect.iscoroutine(result):
        result.close()
        return 'is async, so it never ran. Write it with plain "def"'
    if inspect.isgenerator(result) or inspect.isasyncgen(result):
        return 'has "yield", so it never ran. Use "assert" for what must hold'
    return f'returned {shorten(repr(result), 80)}, which is not True, False or None. Use "assert"'
