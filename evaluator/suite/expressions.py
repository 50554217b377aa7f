"""Validates expressions and `{{ }}` templates when a suite loads, and evaluates them while a case runs.

The sandbox is imported on first use, since Jinja is slow to import and many suites need none.
"""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any

from evaluator._util.json import as_text, brief
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source, suggest
from evaluator.suite.matchers import as_key
from evaluator.suite.source import find_source

if TYPE_CHECKING:
    from evaluator.suite.sandbox import Compiled

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class EvaluationError(Exception):
    """The suite's own logic failed while a case ran, which makes the case an `error`."""

    def __init__(self, message: str, source: Source = UNKNOWN_SOURCE) -> None:
        super().__init__(f"{source}: {message}" if source.file else message)
        self.source = source


@contextmanager
def expression_time_limit(seconds: float) -> Iterator[None]:
    """Limit the time of a block's expressions and templates. No timer is set unless one of them runs."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def evaluate(expression: str, variables: Mapping[str, Any], source: Source = UNKNOWN_SOURCE) -> Any:
    """Return the value of an expression. Raises EvaluationError."""
    return _run(expression, variables, source, is_expression=True)


def render(value: Any, variables: Mapping[str, Any], source: Source = UNKNOWN_SOURCE) -> Any:
    """Fill in every `{{ }}` of a value, at any depth. Raises EvaluationError.

    A text that is nothing but one `{{ }}` takes the type of its result.
    """
    if isinstance(value, str) and "{{" in value:
        return _run(value, variables, source, is_expression=False)
    if isinstance(value, dict):
        rendered = {}
        for key, item in value.items():
            key_source = find_source(value, key, source)
            rendered_key = as_key(render(key, variables, key_source))
            rendered[rendered_key] = render(item, variables, key_source)
        return rendered
    if isinstance(value, (list, tuple)):
        return [
            render(item, variables, find_source(value, index, source)) for index, item in enumerate(value)
        ]
    return value


def template_variables(template: str) -> frozenset[str]:
    """Return the variables that a template uses."""
    if "{{" not in template:
        return frozenset()
    return _compile(template, is_expression=False).variables


def expression_variables(expression: str) -> frozenset[str]:
    """Return the variables that an expression uses."""
    return _compile(expression, is_expression=True).variables


def validate_expression(text: str, variables: Collection[str], *, is_expression: bool = True) -> str | None:
    """Return why an expression, or else a template, can't be evaluated with these variables, or None."""
    try:
        compiled = _compile(text, is_expression=is_expression)
    except ValueError as error:
        return f"{brief(text)} is broken: {error}"
    if unknown := sorted(compiled.variables.difference(variables)):
        return (
            f'{brief(text)} uses the unknown name "{unknown[0]}". {suggest(unknown[0], variables)} '
            "Text inside an expression needs quotes."
        )
    return None


def template_errors(value: Any, variables: Collection[str], source: Source) -> Iterator[Diagnostic]:
    """Yield what is wrong with each template in a value, at any depth, in keys too."""
    if isinstance(value, str):
        if "{{" in value and (problem := validate_expression(value, variables, is_expression=False)):
            yield Diagnostic(source, problem)
    elif isinstance(value, dict):
        for key, item in value.items():
            key_source = find_source(value, key, source)
            yield from template_errors(key, variables, key_source)
            yield from template_errors(item, variables, key_source)
    elif isinstance(value, (list, tuple)):
        for index, item in enumerate(value):
            yield from template_errors(item, variables, find_source(value, index, source))


def _run(text: str, variables: Mapping[str, Any], source: Source, *, is_expression: bool) -> Any:
    from evaluator.suite.sandbox import to_json_value

    deadline = _deadline.get()
    try:
        with nullcontext() if deadline is None else time_limit(deadline - time.monotonic()):
            pieces = to_json_value(_compile(text, is_expression=is_expression).run(variables))
    except TimeLimitExceeded:
        raise EvaluationError(f"{brief(text)} did not end in the case's time", source) from None
    except Exception as error:
        raise EvaluationError(f"can't evaluate {brief(text)}: {error}", source) from None
    if len(pieces) == 1:
        return pieces[0]
    return "".join(map(as_text, pieces))


@cache
def _compile(text: str, *, is_expression: bool) -> "Compiled":
    """Compile an expression or a template. Raises ValueError."""
    from evaluator.suite.sandbox import compile_source

    if not is_expression:
        return compile_source(text, is_expression=False)
    # `when: "{{ x }}"` means what `when: x` does.
    text = text.strip()
    compiled = compile_source(text, is_expression=not text.startswith("{{"))
    if compiled.piece_count != 1:
        raise ValueError("it is text, not one expression. Remove the braces.")
    return compiled
