"""Warns of conditions whose outcome doesn't depend on what they seem to test, and of rules never reached.

Jinja is slow to import, so `truth` is imported only for a suite that has a condition.
"""

from collections.abc import Collection, Iterator
from itertools import filterfalse, pairwise
from typing import Any

from evaluator.errors import Diagnostic, Source
from evaluator.suite.config.fields import parse_text
from evaluator.suite.config.tool import Tool, is_argument_name
from evaluator.suite.matchers import as_list
from evaluator.suite.source import find_source


def tool_condition_warnings(tool: Tool) -> Iterator[Diagnostic]:
    """Warn of a tool's `allowed_when`. A bare `false` is how a suite forbids a tool, so it is left alone."""
    if tool.allowed_when and tool.allowed_when.lower() != "false":
        source = tool.at("allowed_when")
        yield from _condition_warnings("allowed_when", tool.allowed_when, source, tool.declared_arguments)


def must_show_warnings(tool: Tool) -> Iterator[Diagnostic]:
    """Warn of a `must_show` entry whose optional argument is misspelt, and so never has to be shown."""
    for entry in filterfalse(is_argument_name, tool.must_show):
        from evaluator.suite.lint.truth import find_misspelt_argument

        if flaw := find_misspelt_argument(entry, tuple(tool.declared_arguments)):
            yield Diagnostic(tool.at("must_show"), f'"must_show" {flaw}.')


def rule_warnings(tool: Tool) -> Iterator[Diagnostic]:
    """Warn of the `when` of each rule, and of a rule that follows one which always answers."""
    for rule in tool.rules:
        if rule.when and not _means_otherwise(rule.when):
            yield from _condition_warnings("when", rule.when, rule.at("when"), tool.declared_arguments)
    for rule, following in pairwise(tool.rules):
        if rule.when is None or _means_otherwise(rule.when):
            message = (
                "this rule is never reached, since the one before it always answers. "
                'Give that one a "when", or put it last.'
            )
            yield Diagnostic(following.at() if following.at().file else tool.at("rules"), message)
            return


def script_warnings(script: Any) -> Iterator[Diagnostic]:
    """Warn of the `when` of each step of a script as it was written."""
    for step in as_list(script):
        if isinstance(step, dict) and "when" in step:
            condition = parse_text(step["when"])
            if not _means_otherwise(condition):
                yield from _condition_warnings("when", condition, find_source(step, "when"))


def _means_otherwise(condition: str) -> bool:
    return condition.lower() == "true"


def _condition_warnings(
    key: str, condition: str, source: Source, arguments: Collection[str] = ()
) -> Iterator[Diagnostic]:
    from evaluator.suite.lint.truth import find_flaw

    if flaw := find_flaw(condition, tuple(arguments)):
        yield Diagnostic(source, f'"{key}" {flaw}.')
