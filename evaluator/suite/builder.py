"""Builds a Suite and its Cases from parsed documents, and finds the mistakes that span several keys.

A function that takes `errors` adds to it whatever is wrong and goes on, so that one run shows every mistake.
"""

import ast
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, nearest, suggest
from evaluator.suite.config.agent import AGENT_FORMS, AgentConfig, form_of
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.case import CaseConfig, Turn
from evaluator.suite.config.expected import NEED_A_RUN, NO_EXPECTATIONS, CallPattern, Expected
from evaluator.suite.config.suite import SuiteConfig
from evaluator.suite.config.tool import Tool, is_argument_name
from evaluator.suite.matchers import as_list
from evaluator.suite.merge import deep_merge, with_defaults
from evaluator.suite.model import Case, Row, Suite
from evaluator.suite.parser import WIDE_COLON_HINT, read_data, read_documents
from evaluator.suite.source import LocatedDict, TypedNumber, find_source

_TEMPLATE = re.compile(r"\{\{ *(?:state|args|context|row)[.\[]")
# Copied for each case that has `input` in place of `turns`.
_BLANK_TURN = Turn.model_construct(user=None, expected=NO_EXPECTATIONS)


@dataclass(frozen=True)
class AgentOverrides:
    """The command line's `--variant` and `--agent`, which override a suite's agent."""

    variant: str | None = None
    command: str | None = None


# Suites.


def read_suite_document(file: Path, errors: list[Diagnostic]) -> LocatedDict | None:
    """Parse suite.yaml. An empty file gives an empty mapping, and one that can't be read gives None."""
    errors_before = len(errors)
    documents = read_documents(file, errors)
    if not documents:
        if len(errors) > errors_before:
            return None
        return LocatedDict(source=Source(display_path(file), 1))
    if len(documents) > 1:
        _, second = documents[1]
        errors.append(Diagnostic(second, "suite.yaml holds one document. Put cases in files beside it."))
    document, source = documents[0]
    if not isinstance(document, LocatedDict):
        message = "suite.yaml must be a mapping, with keys such as agent, state and tools."
        errors.append(Diagnostic(source, message))
        return None
    return document


def build_suite(
    document: LocatedDict,
    name: str,
    defaults: dict[str, Any],
    choice: AgentOverrides,
    errors: list[Diagnostic],
) -> Suite | None:
    """Validate a suite's document, and read its state. Return None if its keys are not valid."""
    context = ValidationContext(errors, declared_tools(document))
    config = read_config(SuiteConfig, document, document.source, context)
    state = _read_state(document, errors)
    for tool_name, tool in _valid_tools(document, config).items():
        errors += _tool_errors(tool_name, tool, find_source(document["tools"], tool_name))
    if config is None:
        return None
    return Suite(
        name=name,
        folder=document.source.folder,
        config=config,
        agent=_read_agent(document, config, choice, errors),
        state=state,
        defaults=defaults,
        document=document,
    )


def with_agent(suite: Suite, block: dict[str, Any]) -> Suite:
    """Return the suite with an agent that runs as `block` says, from this folder. Raises InvalidInput.

    Of the suite's own agent, it keeps what any form can have.
    """
    source = Source("--url" if "http" in block else "--agent")
    agent = LocatedDict(source=source)
    is_started = "http" not in block or "start" in block["http"]
    for key in ("env", "settle") if is_started else ("settle",):
        if suite.agent and suite.agent.has(key):
            agent.put(key, getattr(suite.agent, key), suite.agent.at(key))
    for key, value in block.items():
        agent.put(key, value, source)
    if is_started:
        agent.put("cwd", str(Path.cwd()), source)
    errors: list[Diagnostic] = []
    config = read_config(AgentConfig, agent, source, ValidationContext(errors))
    if errors:
        raise InvalidInput(errors)
    return replace(suite, agent=config, document={**suite.document, "agent": agent})


def declared_tools(document: dict[str, Any] | None) -> list[str] | None:
    """Return the names of a suite's tools, or None if they can't be known.

    This works on a suite with mistakes in it, so that its cases can be checked too.
    """
    if document is None:
        return None
    if "tools" not in document and nearest("tools", document):
        return None  # The key is misspelt.
    tools = document.get("tools", {})
    return list(tools) if isinstance(tools, dict) else None


def state_file(document: dict[str, Any] | None) -> Path | None:
    """Return the path of a suite's state file, if its `state` names one."""
    if document is None or not isinstance(document.get("state"), str):
        return None
    return find_source(document, "state").folder / str(document["state"])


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


def _read_state(document: LocatedDict, errors: list[Diagnostic]) -> dict[str, Any]:
    """Return the suite's state, from suite.yaml or from the file that it names."""
    path = state_file(document)
    if path is None:
        state = document.get("state")
        return state if isinstance(state, dict) else {}
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        message = f'there is no state file "{display_path(path)}". Its path is relative to suite.yaml.'
        errors.append(Diagnostic(find_source(document, "state"), message))
        return {}
    errors_before = len(errors)
    documents = read_data(path, errors)
    if len(documents) == 1 and isinstance(documents[0], dict):
        return documents[0]
    if len(errors) == errors_before:
        message = "a state file holds one mapping. Put its data under a key."
        errors.append(Diagnostic(Source(display_path(path), 1), message))
    return {}


def _read_agent(
    document: LocatedDict, config: SuiteConfig, choice: AgentOverrides, errors: list[Diagnostic]
) -> AgentConfig | None:
    """Return the suite's agent with the variant and `--agent` merged over it, or None if it has none."""
    agent = document.get("agent") or LocatedDict(source=document.source)
    if choice.variant is not None and choice.variant in config.variants:
        agent = _override_agent(agent, document["variants"][choice.variant] or {})
    if choice.command is not None:
        override = LocatedDict(source=Source("--agent"))
        form = form_of(choice.command)
        override.put(form, choice.command, override.source)
        override.put("cwd", str(Path.cwd()), override.source)
        agent = _override_agent(agent, override)
        if form == "python":
            agent.pop("io", None)  # That was the script's.
    if not any(form in agent for form in AGENT_FORMS):
        return None
    return read_config(AgentConfig, agent, UNKNOWN_SOURCE, ValidationContext(errors))


def _override_agent(agent: dict[str, Any], override: dict[str, Any]) -> LocatedDict:
    """Merge `override` over `agent`. If it runs the agent another way, drop the keys of the old way."""
    merged = deep_merge(agent, override)
    if any(form in override and form not in agent for form in AGENT_FORMS):
        for key in (*AGENT_FORMS, "io", "reuse", "interpreter"):
            if key not in override:
                merged.pop(key, None)
    return merged


def _valid_tools(document: LocatedDict, config: SuiteConfig | None) -> dict[str, Tool]:
    """Return a suite's tools. From a broken suite, return those that are valid by themselves."""
    if config:
        return config.tools
    names = declared_tools(document)
    tools = {}
    for name in names or ():
        context = ValidationContext([], names)  # Its errors were reported with the suite's.
        if tool := read_config(Tool, document["tools"][name], UNKNOWN_SOURCE, context):
            tools[name] = tool
    return tools


def _tool_errors(name: str, tool: Tool, source: Source) -> Iterator[Diagnostic]:
    """Yield the mistakes that show only with a tool's name, or with its handler's file."""
    if tool.is_write and tool.claims is None:
        first_word = re.search(r"[A-Z]?[a-z]+", name)
        verb = first_word[0] if first_word else name
        yield Diagnostic(
            source,
            f'"{name}" changes something, so it needs "claims": the verbs by which a reply says it was done, '
            f'such as "claims: [{verb.lower()}]". '
            '"claims: []" opts out.',
        )
    if name in tool.requires:
        message = f'"{name}" requires itself, so it could never be called. Remove it.'
        yield Diagnostic(tool.at("requires"), message)
    arguments = tool.declared_arguments
    for entry in tool.must_show:
        if arguments and is_argument_name(entry) and entry not in arguments:
            message = f'"{name}" has no argument "{entry}". {suggest(entry, arguments)}'
            yield Diagnostic(tool.at("must_show"), message)
    if tool.handler and (problem := _validate_function("handler", tool.handler, tool.at("handler"))):
        yield Diagnostic(tool.at("handler"), problem)


def _validate_function(key: str, target: str, source: Source) -> str | None:
    """Return why a key's `file.py:function` can't be called, or None. The file is parsed, and never run."""
    file, function = target.rsplit(":", 1)
    path = source.folder / file
    try:
        names, functions = _defined_names(path.read_bytes())
    except OSError:
        base = Path(source.file).name
        return f'there is no {key} file "{display_path(path)}". Its path is relative to {base}.'
    except (SyntaxError, ValueError, RecursionError) as error:
        return f"{display_path(path)} is not valid Python ({error}). Fix it."
    if function in names or "*" in names:
        return None
    return f'{file} has no function "{function}". {suggest(function, functions)}'


@lru_cache(maxsize=32)
def _defined_names(code: bytes) -> tuple[set[str | None], list[str]]:
    """Return the names that a file may define, and its own functions. Many cases may ask of one file."""
    module = ast.parse(code)
    # The function may be defined, assigned or imported, so any use of its name will do.
    names = {
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "id", "")
        for node in ast.walk(module)
    }
    return names, [node.name for node in module.body if isinstance(node, ast.FunctionDef)]


def _check_errors(expected: Expected) -> Iterator[Diagnostic]:
    source = expected.at("check")
    if expected.check and (problem := _validate_function("check", expected.check, source)):
        yield Diagnostic(source, problem)


# Cases.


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
            'this case expects nothing, so it could not fail. Add "expected", with must_call for example.',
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
