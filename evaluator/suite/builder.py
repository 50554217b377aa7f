"""Builds a Suite from its parsed document, and finds the mistakes that span several keys.

A function that takes `errors` adds to it whatever is wrong and goes on, so that one run shows every mistake.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, nearest, suggest
from evaluator.suite.config.agent import AGENT_FORMS, AgentConfig, form_of
from evaluator.suite.config.base import ValidationContext, read_config
from evaluator.suite.config.suite import SuiteConfig
from evaluator.suite.config.tool import Tool, is_argument_name
from evaluator.suite.function_names import function_problem
from evaluator.suite.merge import deep_merge
from evaluator.suite.model import Suite
from evaluator.suite.parser import read_data, read_documents
from evaluator.suite.source import LocatedDict, find_source


@dataclass(frozen=True)
class AgentOverrides:
    """The command line's `--variant` and `--agent`, which override a suite's agent."""

    variant: str | None = None
    command: str | None = None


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
    if tool.handler and (problem := function_problem("handler", tool.handler, tool.at("handler"))):
        yield Diagnostic(tool.at("handler"), problem)
