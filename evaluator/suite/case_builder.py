"""Builds Cases from parsed documents, and finds the mistakes that span several keys.

A function that takes `errors` adds to it whatever is wrong and goes on, so that one run shows every mistake.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, nearest
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.case import CaseConfig, Turn
from evaluator.suite.config.expected import NEED_A_RUN, NO_EXPECTATIONS, CallPattern, Expected
from evaluator.suite.config.tool import Tool
from evaluator.suite.function_names import function_problem
from evaluator.suite.matchers import as_list
from evaluator.suite.merge import deep_merge, with_defaults
from evaluator.suite.model import Case, Row, Suite
from evaluator.suite.parser import WIDE_COLON_HINT
from evaluator.suite.source import TypedNumber, find_source

_TEMPLATE = re.compile(r"\{\{ *(?:state|args|context|row)[.\[]")
# Copied for each case that has `input` in place of `turns`.
_BLANK_TURN = Turn.model_construct(user=None, expected=NO_EXPECTATIONS)


def read_defaults(
    document: dict[str, Any] | None, tools: Collection[str] | None, errors: list[Diagnostic]
) -> dict[str, Any]:
    """Validate a suite's `defaults`, and return them in the form that is merged under each case."""
    written = (document or {}).get("defaults")
    if not isinstance(written, dict):
        return {}
    for key in ("case", "id", "each"):
        if key in written:
            message = f'each case needs its own "{key}". Remove it here.'
            errors.append(Diagnostic(find_source(written, key), message))
    if "xfail" in written:
        message = '"xfail" here would excuse every case. Move it to the cases that are known to fail.'
        errors.append(Diagnostic(find_source(written, "xfail"), message))
    config = _validate_case_keys(written, find_source(document, "defaults"), tools, errors)
    defaults = deep_merge(written, {})
    if config:
        errors += _check_errors(config.expected)
    if config and config.script:
        defaults["script"] = config.script  # Validated once, and shared by every case.
    return defaults


def read_case(
    suite: Suite, document: dict[str, Any], source: Source, earlier: Iterable[Diagnostic] = ()
) -> Case:
    """Validate and build one case. Raises InvalidInput with its errors and the `earlier` ones."""
    errors = list(earlier)
    config = read_case_config(document, source, suite.defaults, suite.tools, errors)
    if config is None:
        raise InvalidInput(errors)
    case = build_case(suite, config, document, source)
    errors += case_errors(case)
    if errors:
        raise InvalidInput(errors)
    return case


def read_case_config(
    document: Any,
    source: Source,
    defaults: dict[str, Any],
    tools: Collection[str] | None,
    errors: list[Diagnostic],
) -> CaseConfig | None:
    """Validate a case's document with the defaults merged under it. Return None if anything is wrong."""
    if problem := _why_not_a_case(document):
        errors.append(Diagnostic(source, problem))
        return None
    merged = with_defaults(defaults, document)
    config = _validate_case_keys(merged, source, tools, errors)
    if not merged.keys() <= CaseConfig.model_fields.keys():
        return None  # What seems to be missing may be the unknown key.
    incomplete = [*_missing_key_errors(merged, config, source), *_trace_errors(merged, document)]
    errors += incomplete
    return None if incomplete else config


def build_case(
    suite: Suite, config: CaseConfig, document: dict[str, Any], source: Source, row: Row | None = None
) -> Case:
    """Make a Case from its validated keys."""
    turns: tuple[Turn, ...] = ()
    if not config.trace:
        turns = config.turns or (_BLANK_TURN.model_copy(update={"user": config.input}),)
    return Case(
        id=config.id or config.case or "",
        title=config.case or config.id or "",
        source=source,
        suite=suite,
        config=config,
        turns=turns,
        document=document,
        row=row,
    )


def case_errors(case: Case) -> Iterator[Diagnostic]:
    """Yield the mistakes that show only when a case is compared with its suite."""
    tools = case.suite.tools
    for _, expected in case.expectations:
        yield from _check_errors(expected)
        for block in (expected, *expected.any_of):
            yield from _prohibition_errors(block, tools, case.row)
    for name in case.config.faults:
        if tools[name].local:
            yield Diagnostic(
                case.config.at("faults"),
                f'the agent runs "{name}" itself, so no fault can be injected. Remove it, or mock the tool.',
            )
    agent = case.suite.agent
    for turn in case.turns:
        if turn.resumes and agent and not agent.can_pause:
            message = (
                '"resume" answers an agent object ("python: module:name") or a service with a "protocol", '
                'and this agent is neither. If it asks in words, answer with "user".'
            )
            yield Diagnostic(turn.at("resume"), message)
        if turn.new_session and agent and agent.is_chat_loop:
            message = 'a chat loop can\'t be told of a "new_session". Make it a case of its own.'
            yield Diagnostic(turn.at("new_session"), message)
        for confirmation in turn.confirms:
            if not tools[confirmation.name].high_risk:
                message = f'"{confirmation.name}" needs no confirmation. Mark the tool "high_risk: true".'
                yield Diagnostic(turn.at("confirms"), message)


def default_case(suite: Suite) -> Case:
    """Make a nameless case for a recorded conversation, which expects only what the suite's defaults do."""
    merged = with_defaults(suite.defaults, {"trace": "-"})
    config = _validate_case_keys(merged, UNKNOWN_SOURCE, suite.tools, [])
    assert config  # The defaults were validated with the suite.
    return build_case(suite, config, {}, UNKNOWN_SOURCE)


def case_id(document: Any) -> str | None:
    """Return the id that a document gives its case, even if the case is not valid."""
    if not isinstance(document, dict):
        return None
    for key in ("id", "case"):
        value = document.get(key)
        if isinstance(value, TypedNumber):
            return value.text
        if value is not None:
            return str(value)
    return None


def _validate_case_keys(
    document: dict[str, Any], source: Source, tools: Collection[str] | None, errors: list[Diagnostic]
) -> CaseConfig | None:
    tolerated = as_list(document.get("tolerate"))
    context = ValidationContext(errors, tools, unknown_tools_in_script="unknown_tool" in tolerated)
    return read_config(CaseConfig, document, source, context)


def _why_not_a_case(document: Any) -> str | None:
    """Return one message for a document that is other data, in place of an error for each of its keys."""
    if not isinstance(document, dict):
        hint = 'If this file holds no cases, move it into a folder named "fixtures".'
        if isinstance(document, str) and document.startswith(("case：", "id：", "input：")):
            hint = WIDE_COLON_HINT
        return f"a case is a mapping, with keys such as case, input and expected. {hint}"
    known = CaseConfig.model_fields
    if not document or any(key in known for key in document):
        return None
    if len(document) > 1 and all(nearest(key, known) for key in document):
        return None  # A case in which every key is misspelt.
    return (
        f'"{next(iter(document))}" is not a key of a case, nor are the keys beside it. '
        'Write one case, or a list of them; move other data into a folder named "fixtures".'
    )


def _missing_key_errors(
    merged: dict[str, Any], config: CaseConfig | None, source: Source
) -> Iterator[Diagnostic]:
    """Yield what a case lacks. The model can't require these keys, since it also reads `defaults`."""
    if merged.get("case") is None and merged.get("id") is None:
        yield Diagnostic(source, 'this case has no name. Add "case" with a title, or "id".')
    if merged.get("trace") is None and "input" not in merged and merged.get("turns", []) == []:
        yield Diagnostic(source, 'this case has nothing to say to the agent. Add "input" or "turns".')
    if _expects_nothing(merged, config):
        yield Diagnostic(
            find_source(merged, "expected", source),
            "this case expects nothing, so an agent that does nothing would pass. "
            'Add "expected", with must_call for example.',
        )


def _expects_nothing(merged: dict[str, Any], config: CaseConfig | None) -> bool:
    if config is None:
        return "expected" not in merged and "turns" not in merged
    return not config.expected.stated and not any(turn.expected.stated for turn in config.turns)


def _trace_errors(merged: dict[str, Any], document: dict[str, Any]) -> Iterator[Diagnostic]:
    """Yield the expectations that a case with `trace` can't judge. Those from the defaults are allowed."""
    expected = document.get("expected")
    if merged.get("trace") is None or not isinstance(expected, dict):
        return
    for key, reason in NEED_A_RUN.items():
        if key in expected:
            message = f'{reason}, so "{key}" can\'t be judged. Expect calls or replies instead.'
            yield Diagnostic(find_source(expected, key), message)


def _prohibition_errors(expected: Expected, tools: dict[str, Tool], row: Row | None) -> Iterator[Diagnostic]:
    """Yield the prohibitions that could never match. No run would show such a mistake: the case passes."""
    for entry in expected.must_not_call:
        yield from _misspelt_arguments(entry, tools[entry.name])
    prohibitions = {
        "must_not_call": [entry.args for entry in expected.must_not_call],
        "response_should_not_include": expected.response_should_not_include,
        "model_should_not_see": expected.model_should_not_see,
    }
    for key, values in prohibitions.items():
        templates = set(_TEMPLATE.findall(repr(values))) if values else set()
        if templates and row:
            templates -= set(_TEMPLATE.findall(repr(row.values)))  # In a cell, that is text.
        if templates:
            message = f'{{{{ }}}} is not filled in under "{key}". Write the value itself.'
            yield Diagnostic(expected.at(key), message)


def _misspelt_arguments(entry: CallPattern, tool: Tool) -> Iterator[Diagnostic]:
    """Yield an error for each argument of the entry that only resembles one of the tool's.

    A name unlike any of them is one that the model might make up, so a case may forbid it.
    """
    arguments = tool.declared_arguments
    for key in entry.args or ():
        if key.startswith("$") or key in arguments or key.split(".")[0] in arguments:
            continue
        words = key.split("_")
        similar = nearest(key, arguments) or next((name for name in arguments if name in words), None)
        if similar:
            yield Diagnostic(
                find_source(entry.args, key, entry.at()),
                f'"{entry.name}" has no argument "{key}", so this would never match. '
                f'Did you mean "{similar}"?',
            )


def _check_errors(expected: Expected) -> Iterator[Diagnostic]:
    source = expected.at("check")
    if expected.check and (problem := function_problem("check", expected.check, source)):
        yield Diagnostic(source, problem)
