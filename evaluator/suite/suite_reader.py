"""suite.yaml to a Suite."""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.suite.documents import read_data, read_documents
from evaluator.suite.keys.agent import FORMS, AgentConfig
from evaluator.suite.keys.base import ValidationContext, read_config
from evaluator.suite.keys.suite import SuiteConfig
from evaluator.suite.keys.tool import Tool, is_argument_name
from evaluator.suite.merging import deep_merge
from evaluator.suite.model import Suite
from evaluator.suite.source import (
    UNKNOWN_SOURCE,
    Diagnostic,
    LocatedDict,
    Source,
    display_path,
    nearest,
    source_of,
    suggest,
)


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
        return f"{display_path(folder / file)} is not valid Python ({error}). Mend it."
    names = {
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "id", "")
        for node in ast.walk(module)
    }
    if function in names or "*" in names:
        return None
    functions = [node.name for node in module.body if isinstance(node, ast.FunctionDef)]
    return f'{file} has no function "{function}". {suggest(function, functions)}'
