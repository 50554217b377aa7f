"""Expressions and `{{ }}` templates: checked when a suite loads, evaluated while a case runs."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from evaluator._util.json import as_text, brief
from evaluator._util.timeout import TimeLimitExceeded
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, Source, suggest
from evaluator.suite.matchers import as_key
from evaluator.suite.source import source_of

if TYPE_CHECKING:
    from evaluator.suite.sandbox import Compiled


class EvaluationError(Exception):
    """The suite's own logic failed while a case ran, which makes the case an `error`."""

    def __init__(self, message: str, source: Source = UNKNOWN_SOURCE) -> None:
        super().__init__(f"{source}: {message}" if source.file else message)
        self.source = source


@cache
def _compiled(text: str, is_expression: bool) -> "Compiled":
    from evaluator.suite.sandbox import compile_source

    # `when: "{{ x }}"` means what `when: x` does.
    bare = is_expression and not text.lstrip().startswith("{{")
    compiled = compile_source(text.strip() if is_expression else text, is_expression=bare)
    if is_expression and compiled.pieces != 1:
        raise ValueError("it is text, not one expression. Remove the braces.")
    return compiled


def _run(text: str, is_expression: bool, variables: Mapping[str, Any], source: Source) -> Any:
    from evaluator.suite.sandbox import plain

    try:
        pieces = plain(_compiled(text, is_expression).run(variables))
    except TimeLimitExceeded:
        raise EvaluationError(f"{brief(text)} did not end in the case's time", source) from None
    except Exception as error:
        raise EvaluationError(f"can't evaluate {brief(text)}: {error}", source) from None
    if len(pieces) == 1:
        return pieces[0]
    return "".join(map(as_text, pieces))


def evaluate(expression: str, variables: Mapping[str, Any], source: Source = UNKNOWN_SOURCE) -> Any:
    """Raises EvaluationError."""
    return _run(expression, True, variables, source)


def render(value: Any, variables: Mapping[str, Any], source: Source = UNKNOWN_SOURCE) -> Any:
    """Fills in every `{{ }}`, at any depth. One that is a whole value keeps its type."""
    if isinstance(value, str):
        return _run(value, False, variables, source) if "{{" in value else value
    if isinstance(value, dict):
        filled = {}
        for key, item in value.items():
            here = source_of(value, key, source)
            name = key if type(key) is str and "{{" not in key else as_key(render(key, variables, here))
            filled[name] = render(item, variables, here)
        return filled
    if isinstance(value, (list, tuple)):
        return [render(item, variables, source_of(value, at, source)) for at, item in enumerate(value)]
    return value


def names_in(template: str) -> frozenset[str]:
    return _compiled(template, False).names if "{{" in template else frozenset()


def names_in_expression(expression: str) -> frozenset[str]:
    return _compiled(expression, True).names


def validate_expression(text: str, names: Collection[str], *, is_expression: bool = True) -> str | None:
    try:
        unknown = sorted(_compiled(text, is_expression).names.difference(names))
    except ValueError as error:
        return f"{brief(text)} is broken: {error}"
    if unknown:
        return (
            f'{brief(text)} uses the unknown name "{unknown[0]}". {suggest(unknown[0], names)} '
            "Text inside an expression needs quotes."
        )
    return None


def template_errors(value: Any, names: Collection[str], source: Source) -> Iterator[Diagnostic]:
    if isinstance(value, str):
        if "{{" in value and (fault := validate_expression(value, names, is_expression=False)):
            yield Diagnostic(source, fault)
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(item, (dict, list, tuple)) or "{{" in f"{key} {item}":
                yield from template_errors([key, item], names, source_of(value, key, source))
    elif isinstance(value, (list, tuple)):
        for index, item in enumerate(value):
            yield from template_errors(item, names, source_of(value, index, source))
