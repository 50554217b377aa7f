"""A case's document to a Case."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from evaluator.suite.documents import WIDE_COLON
from evaluator.suite.keys.base import ValidationContext, read_config
from evaluator.suite.keys.case import NOTHING, CaseConfig, Turn
from evaluator.suite.keys.expected import NEED_A_RUN, Expected
from evaluator.suite.matching import listed
from evaluator.suite.merging import deep_merge, with_defaults
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, nearest, source_of

_TEMPLATE = re.compile(r"\{\{ *(?:state|args|context)[.\[]")
_LONE_TURN = Turn.model_construct(user=None, expected=NOTHING)
_EXPECTS_NOTHING = (
    'this case expects nothing, so it could not fail. Add "expected", with must_call for example.'
)


def _reading(
    document: dict[str, Any], tools: Collection[str] | None, errors: list[Diagnostic]
) -> ValidationContext:
    return ValidationContext(
        errors, tools, unknown_tools_in_script="unknown_tool" in listed(document.get("tolerate"))
    )


def read_defaults(
    suite: dict[str, Any] | None, tools: Collection[str] | None, errors: list[Diagnostic]
) -> Any:
    defaults = (suite or {}).get("defaults")
    if not isinstance(defaults, dict):
        return {}
    for key in ("case", "id"):
        if key in defaults:
            errors.append(
                Diagnostic(source_of(defaults, key), f'each case needs its own "{key}". Remove it here.')
            )
    keys = read_config(CaseConfig, defaults, source_of(suite, "defaults"), _reading(defaults, tools, errors))
    defaults = deep_merge(defaults, {})
    if keys and keys.script:
        defaults["script"] = keys.script  # Validated once, and shared by every case.
    return defaults


def case_id(document: Any) -> str | None:
    value = document.get("id") if isinstance(document, dict) else None
    if value is None and isinstance(document, dict):
        value = document.get("case")
    return None if value is None else getattr(value, "text", None) or str(value)


def read_case_config(
    document: Any,
    source: Source,
    defaults: dict[str, Any],
    tools: Collection[str] | None,
    errors: list[Diagnostic],
) -> CaseConfig | None:
    if not isinstance(document, dict):
        advice = 'If this file holds no cases, move it into a folder named "fixtures".'
        if isinstance(document, str) and document.startswith(("case：", "id：", "input：")):
            advice = WIDE_COLON
        errors.append(
            Diagnostic(source, f"a case is a mapping, with keys such as case, input and expected. {advice}")
        )
        return None
    known = CaseConfig.__pydantic_fields__.keys()
    if document and not document.keys() & known and not _misspelt_case(document):
        advice = 'Write one case, or a list of them; move other data into a folder named "fixtures".'
        errors.append(
            Diagnostic(
                source, f'"{next(iter(document))}" is no key of a case, nor is any beside it. {advice}'
            )
        )
        return None
    merged = with_defaults(defaults, document)
    keys = read_config(CaseConfig, merged, source, _reading(merged, tools, errors))
    if not merged.keys() <= known:
        return None  # What seems to be missing may be the unknown key.
    before = len(errors)
    if merged.get("case") is None and merged.get("id") is None:
        errors.append(Diagnostic(source, 'this case has no name. Add "case" with a title, or "id".'))
    if merged.get("trace") is not None:
        own = document.get("expected")
        for key in NEED_A_RUN.keys() & (own if isinstance(own, dict) else ()):
            message = f'{NEED_A_RUN[key]}, so "{key}" can\'t be judged. Expect calls or replies instead.'
            errors.append(Diagnostic(source_of(own, key), message))
    elif "input" not in merged and merged.get("turns", []) == []:
        errors.append(
            Diagnostic(source, 'this case has nothing to say to the agent. Add "input" or "turns".')
        )
    if _expects_nothing(keys, merged):
        errors.append(Diagnostic(source_of(merged, "expected", source), _EXPECTS_NOTHING))
    return keys if len(errors) == before else None


def _misspelt_case(document: dict[str, Any]) -> bool:
    return len(document) > 1 and all(nearest(key, CaseConfig.model_fields) for key in document)


def _expects_nothing(keys: CaseConfig | None, written: dict[str, Any]) -> bool:
    if keys is None:
        return "expected" not in written and "turns" not in written
    return not keys.expected.stated and not any(turn.expected.stated for turn in keys.turns)


def build_case(suite: Suite, keys: CaseConfig, document: dict[str, Any], source: Source) -> Case:
    return Case(
        id=keys.id or keys.case or "",
        title=keys.case or keys.id or "",
        source=source,
        suite=suite,
        config=keys,
        turns=() if keys.trace else keys.turns or (_LONE_TURN.model_copy(update={"user": keys.input}),),
        document=document,
    )


def case_of_defaults(suite: Suite) -> Case:
    """A nameless case for a recorded conversation, which expects only what the suite's defaults do."""
    merged = with_defaults(suite.defaults, {"trace": "-"})
    keys = read_config(CaseConfig, merged, UNKNOWN_SOURCE, _reading(merged, suite.tools, []))
    assert keys  # The defaults were validated with the suite.
    return build_case(suite, keys, {}, UNKNOWN_SOURCE)


def case_errors(case: Case) -> Iterator[Diagnostic]:
    """What only shows with the case beside its suite."""
    for _, expected in case.expectations:
        for block in (expected, *expected.any_of):
            yield from _dead_prohibitions(block, case.suite)
    for name in case.config.faults:
        if case.suite.tools[name].local:
            message = (
                f'the agent runs "{name}" itself, so no fault can be put in. Remove it, or mock the tool.'
            )
            yield Diagnostic(case.config.at("faults"), message)
    for turn in case.turns:
        for confirmation in turn.confirms:
            if not case.suite.tools[confirmation.name].high_risk:
                message = f'"{confirmation.name}" needs no confirmation. Mark the tool "high_risk: true".'
                yield Diagnostic(turn.at("confirms"), message)


def _dead_prohibitions(expected: Expected, suite: Suite) -> Iterator[Diagnostic]:
    """A slip in what must not happen would never show: it just never matches."""
    for entry in expected.must_not_call:
        arguments = (suite.tools[entry.name].parameters or {}).get("properties") or {}
        for key in entry.args or ():
            if key.startswith("$") or key in arguments or key.split(".")[0] in arguments:
                continue
            # A name unlike any argument is one that the model might make up, and may be forbidden.
            if close := nearest(key, arguments) or next((a for a in arguments if a in key.split("_")), None):
                message = f'"{entry.name}" has no argument "{key}", so this would never match.'
                yield Diagnostic(source_of(entry.args, key, entry.at()), f'{message} Did you mean "{close}"?')
    prohibitions = {
        "must_not_call": [entry.args for entry in expected.must_not_call],
        "response_should_not_include": expected.response_should_not_include,
        "model_should_not_see": expected.model_should_not_see,
    }
    for key, values in prohibitions.items():
        if values and _TEMPLATE.search(repr(values)):
            yield Diagnostic(
                expected.at(key), f'{{{{ }}}} is not filled in under "{key}". Write the value itself.'
            )


def read_case(
    suite: Suite, document: dict[str, Any], source: Source, earlier: Iterable[Diagnostic] = ()
) -> Case:
    """One case by itself. Raises InvalidInput, with its own slips after the `earlier` ones."""
    errors = list(earlier)
    keys = read_case_config(document, source, suite.defaults, suite.tools, errors)
    case = build_case(suite, keys, document, source) if keys else None
    errors += case_errors(case) if case else ()
    if errors or case is None:
        raise InvalidInput(errors)
    return case
