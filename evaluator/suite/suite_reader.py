"""suite.yaml to a Suite."""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.suite.documents import read_data, read_documents
from evaluator.suite.keys.agent import FORMS, AgentKeys
from evaluator.suite.keys.base import Reading, read_keys
from evaluator.suite.keys.suite import SuiteKeys
from evaluator.suite.keys.tool import Tool, is_argument_name
from evaluator.suite.merging import lay_over
from evaluator.suite.model import Suite
from evaluator.suite.source import NOWHERE, LinedDict, Slip, Source, nearest, shown, source_of, suggest


@dataclass(frozen=True)
class AgentChoice:
    """What the command line says about the agent."""

    variant: str | None = None
    command: str | None = None


def read_suite_document(file: Path, slips: list[Slip]) -> LinedDict | None:
    before = len(slips)
    documents = read_documents(file, slips)
    if not documents:
        return LinedDict(source=Source(shown(file), 1)) if len(slips) == before else None
    if len(documents) > 1:
        slips.append(Slip(documents[1][1], "suite.yaml holds one document. Put cases in files beside it."))
    document, source = documents[0]
    if not isinstance(document, LinedDict):
        slips.append(Slip(source, "suite.yaml must be a mapping, with keys such as agent, state and tools."))
        return None
    return document


def declared_tools(document: dict[str, Any] | None) -> list[str] | None:
    """The tools' names, even from a suite with mistakes in it, so that its cases can be checked too."""
    if document is None or ("tools" not in document and nearest("tools", document)):
        return None
    tools = document.get("tools", {})
    return list(tools) if isinstance(tools, dict) else None


def build_suite(
    document: LinedDict, name: str, defaults: dict[str, Any], choice: AgentChoice, slips: list[Slip]
) -> Suite | None:
    names = declared_tools(document)
    keys = read_keys(SuiteKeys, document, document.source, Reading(slips, names))
    state = _read_state(document, slips)
    for tool_name in names or ():
        # The sound tools of a broken suite are checked too, so that every slip shows at once.
        written, source = document["tools"][tool_name], source_of(document["tools"], tool_name)
        if tool := keys.tools[tool_name] if keys else read_keys(Tool, written, source, Reading([], names)):
            slips += _tool_slips(tool_name, tool, source)
    if keys is None:
        return None
    return Suite(
        name=name,
        folder=document.source.folder,
        keys=keys,
        agent=_chosen_agent(document, keys, choice, slips),
        state=state,
        defaults=defaults,
        document=document,
    )


def state_file(document: dict[str, Any] | None) -> Path | None:
    state = document.get("state") if document else None
    return source_of(document, "state").folder / state if isinstance(state, str) else None


def _read_state(document: LinedDict, slips: list[Slip]) -> dict[str, Any]:
    path, before = state_file(document), len(slips)
    if path is None:
        return document["state"] if isinstance(document.get("state"), dict) else {}
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        message = f'there is no state file "{shown(path)}". Its path is relative to suite.yaml.'
        slips.append(Slip(source_of(document, "state"), message))
        return {}
    documents = read_data(path, slips)
    if len(documents) == 1 and isinstance(documents[0], dict):
        return documents[0]
    if len(slips) == before:
        slips.append(
            Slip(Source(shown(path), 1), "a state file holds one mapping. Put its data under a key.")
        )
    return {}


def _chosen_agent(
    document: LinedDict, keys: SuiteKeys, choice: AgentChoice, slips: list[Slip]
) -> AgentKeys | None:
    agent = document.get("agent") or LinedDict(source=document.source)
    if choice.variant is not None and choice.variant in keys.variants:
        agent = _with_form_of(agent, document["variants"][choice.variant] or {})
    if choice.command is not None:
        replacement = LinedDict(source=Source("--agent"))
        replacement.put("command", choice.command, replacement.source)
        replacement.put("cwd", str(Path.cwd()), replacement.source)
        agent = _with_form_of(agent, replacement)
    if not any(form in agent for form in FORMS):
        return None
    return read_keys(AgentKeys, agent, NOWHERE, Reading(slips))


def _with_form_of(base: dict[str, Any], top: dict[str, Any]) -> LinedDict:
    """`top` over `base`; if it runs the agent another way, the old way's keys go."""
    merged = lay_over(base, top)
    if any(form in top and form not in base for form in FORMS):
        for key in (*FORMS, "io", "reuse", "interpreter"):
            if key not in top:
                merged.pop(key, None)
    return merged


def _tool_slips(name: str, tool: Tool, source: Source) -> Iterator[Slip]:
    if tool.is_write and tool.claims is None:
        verb = next(iter(re.findall(r"[A-Z]?[a-z]+", name)), name).lower()
        yield Slip(
            source,
            f'"{name}" changes something, so it needs "claims": the verbs by which a reply says it was done, '
            f'such as "claims: [{verb}]". List its synonyms too, since only these verbs are looked for. '
            '"claims: []" opts out.',
        )
    if name in tool.requires:
        yield Slip(tool.at("requires"), f'"{name}" requires itself, so it could never be called. Remove it.')
    arguments = (tool.parameters or {}).get("properties")
    for entry in tool.must_show:
        if arguments and is_argument_name(entry) and entry not in arguments:
            yield Slip(
                tool.at("must_show"), f'"{name}" has no argument "{entry}". {suggest(entry, arguments)}'
            )
    if tool.handler and (fault := _handler_fault(tool.handler, tool.at("handler").folder)):
        yield Slip(tool.at("handler"), fault)


def _handler_fault(handler: str, folder: Path) -> str | None:
    file, function = handler.rsplit(":", 1)
    try:
        module = ast.parse((folder / file).read_bytes())
    except OSError:
        return f'there is no handler file "{shown(folder / file)}". Its path is relative to suite.yaml.'
    except (SyntaxError, ValueError, RecursionError) as error:
        return f"{shown(folder / file)} is not valid Python ({error}). Mend it."
    names = {
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "id", "")
        for node in ast.walk(module)
    }
    if function in names or "*" in names:
        return None
    functions = [node.name for node in module.body if isinstance(node, ast.FunctionDef)]
    return f'{file} has no function "{function}". {suggest(function, functions)}'
