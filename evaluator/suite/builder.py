"""Builds a Suite and its Cases from parsed documents."""

import ast
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, nearest, suggest
from evaluator.suite.config.agent import FORMS, AgentConfig
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.case import NOTHING, CaseConfig, Turn
from evaluator.suite.config.expected import NEED_A_RUN, Expected
from evaluator.suite.config.suite import SuiteConfig
from evaluator.suite.config.tool import Tool, is_argument_name
from evaluator.suite.matchers import listed
from evaluator.suite.merge import deep_merge, with_defaults
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import WIDE_COLON, read_data, read_documents
from evaluator.suite.source import LocatedDict, source_of

# suite.yaml to a Suite.


@dataclass(frozen=True)
class AgentChoice:
    """What the command line says about the agent."""

    variant: str | None = None
    command: str | None = None


def read_suite_document(file: Path, errors: list[Diagnostic]) -> LocatedDict | None:
    before = len(errors)
    documents = read_documents(file, errors)
    if not documents:
        return LocatedDict(source=Source(display_path(file), 1)) if len(errors) == before else None
    if len(documents) > 1:
        errors.append(
            Diagnostic(documents[1][1], "suite.yaml holds one document. Put cases in files beside it.")
        )
    document, source = documents[0]
    if not isinstance(document, LocatedDict):
        errors.append(
            Diagnostic(source, "suite.yaml must be a mapping, with keys such as agent, state and tools.")
        )
        return None
    return document


def declared_tools(document: dict[str, Any] | None) -> list[str] | None:
    """The tools' names, even from a suite with mistakes in it, so that its cases can be checked too."""
    if document is None or ("tools" not in document and nearest("tools", document)):
        return None
    tools = document.get("tools", {})
    return list(tools) if isinstance(tools, dict) else None


def build_suite(
    document: LocatedDict, name: str, defaults: dict[str, Any], choice: AgentChoice, errors: list[Diagnostic]
) -> Suite | None:
    names = declared_tools(document)
    keys = read_config(SuiteConfig, document, document.source, ValidationContext(errors, names))
    state = _read_state(document, errors)
    for tool_name in names or ():
        # The sound tools of a broken suite are checked too, so that every slip shows at once.
        written, source = document["tools"][tool_name], source_of(document["tools"], tool_name)
        if (
            tool := keys.tools[tool_name]
            if keys
            else read_config(Tool, written, source, ValidationContext([], names))
        ):
            errors += _tool_slips(tool_name, tool, source)
    if keys is None:
        return None
    return Suite(
        name=name,
        folder=document.source.folder,
        config=keys,
        agent=_chosen_agent(document, keys, choice, errors),
        state=state,
        defaults=defaults,
        document=document,
    )


def state_file(document: dict[str, Any] | None) -> Path | None:
    state = document.get("state") if document else None
    return source_of(document, "state").folder / state if isinstance(state, str) else None


def _read_state(document: LocatedDict, errors: list[Diagnostic]) -> dict[str, Any]:
    path, before = state_file(document), len(errors)
    if path is None:
        return document["state"] if isinstance(document.get("state"), dict) else {}
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        message = f'there is no state file "{display_path(path)}". Its path is relative to suite.yaml.'
        errors.append(Diagnostic(source_of(document, "state"), message))
        return {}
    documents = read_data(path, errors)
    if len(documents) == 1 and isinstance(documents[0], dict):
        return documents[0]
    if len(errors) == before:
        errors.append(
            Diagnostic(
                Source(display_path(path), 1), "a state file holds one mapping. Put its data under a key."
            )
        )
    return {}


def _chosen_agent(
    document: LocatedDict, keys: SuiteConfig, choice: AgentChoice, errors: list[Diagnostic]
) -> AgentConfig | None:
    agent = document.get("agent") or LocatedDict(source=document.source)
    if choice.variant is not None and choice.variant in keys.variants:
        agent = _with_form_of(agent, document["variants"][choice.variant] or {})
    if choice.command is not None:
        replacement = LocatedDict(source=Source("--agent"))
        replacement.put("command", choice.command, replacement.source)
        replacement.put("cwd", str(Path.cwd()), replacement.source)
        agent = _with_form_of(agent, replacement)
    if not any(form in agent for form in FORMS):
        return None
    return read_config(AgentConfig, agent, UNKNOWN_SOURCE, ValidationContext(errors))


def _with_form_of(base: dict[str, Any], top: dict[str, Any]) -> LocatedDict:
    """`top` over `base`; if it runs the agent another way, the old way's keys go."""
    merged = deep_merge(base, top)
    if any(form in top and form not in base for form in FORMS):
        for key in (*FORMS, "io", "reuse", "interpreter"):
            if key not in top:
                merged.pop(key, None)
    return merged


def _tool_slips(name: str, tool: Tool, source: Source) -> Iterator[Diagnostic]:
    if tool.is_write and tool.claims is None:
        verb = next(iter(re.findall(r"[A-Z]?[a-z]+", name)), name).lower()
        yield Diagnostic(
            source,
            f'"{name}" changes something, so it needs "claims": the verbs by which a reply says it was done, '
            f'such as "claims: [{verb}]". List its synonyms too, since only these verbs are looked for. '
            '"claims: []" opts out.',
        )
    if name in tool.requires:
        yield Diagnostic(
            tool.at("requires"), f'"{name}" requires itself, so it could never be called. Remove it.'
        )
    arguments = (tool.parameters or {}).get("properties")
    for entry in tool.must_show:
        if arguments and is_argument_name(entry) and entry not in arguments:
            yield Diagnostic(
                tool.at("must_show"), f'"{name}" has no argument "{entry}". {suggest(entry, arguments)}'
            )
    if tool.handler and (fault := _handler_fault(tool.handler, tool.at("handler").folder)):
        yield Diagnostic(tool.at("handler"), fault)


def _handler_fault(handler: str, folder: Path) -> str | None:
    file, function = handler.rsplit(":", 1)
    try:
        module = ast.parse((folder / file).read_bytes())
    except OSError:
        return (
            f'there is no handler file "{display_path(folder / file)}". Its path is relative to suite.yaml.'
        )
    except (SyntaxError, ValueError, RecursionError) as error:
        return f"{display_path(folder / file)} is not valid Python ({error}). Fix it."
    names = {
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "id", "")
        for node in ast.walk(module)
    }
    if function in names or "*" in names:
        return None
    functions = [node.name for node in module.body if isinstance(node, ast.FunctionDef)]
    return f'{file} has no function "{function}". {suggest(function, functions)}'


# A case's document to a Case.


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
                source,
                f'"{next(iter(document))}" is not a key of a case, nor are the keys beside it. {advice}',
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
                f'the agent runs "{name}" itself, so no fault can be injected. Remove it, or mock the tool.'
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
