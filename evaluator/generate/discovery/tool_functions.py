"""Finds the function behind a tool that an agent offers, among the files that the agent imports."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from evaluator.functions.hook.definitions import FUNCTIONS, definitions
from evaluator.functions.python import Definition
from evaluator.generate.discovery.agent_code import AgentCode, Function, last_name
from evaluator.generate.discovery.effects import find_write, lets_failures_escape
from evaluator.generate.discovery.samples import Sampler
from evaluator.generate.discovery.script_functions import find_in_scripts
from evaluator.protocols.common import as_object
from evaluator.trace.messages import ToolOffer

# These end the run on a tool's exception, and the others hand it to the model.
_RAISING_FRAMEWORKS = ("google.adk", "langgraph", "langchain", "pydantic_ai")
_CATCHING_FRAMEWORKS = ("agents", "strands", "smolagents", "crewai", "llama_index", "autogen_agentchat")
_PAUSES = {"interrupt", "request_confirmation", "ApprovalRequired", "CallDeferred", "input"}
_COMPARED_LENGTH = 40


@dataclass(frozen=True)
class ToolFunction:
    """A tool's function. `written` is the value for `function`, and `node` its syntax if it is Python.

    `written` is None if the body pauses for approval, since swapping it would remove the pause.
    `write_sign` says what the body does that changes something, if any such thing was found.
    """

    written: str | bool | None
    on_error: Literal["return"] | None = None
    sample: Any = None
    node: Function | None = None
    write_sign: str | None = None


@dataclass(frozen=True)
class _Candidate:
    definition: Definition
    node: Function
    docstring: str


def find_function(code: AgentCode, offer: ToolOffer) -> ToolFunction | None:
    """Return the tool's function, or None unless it is the user's own and there is no doubt which it is."""
    is_providers = offer.parameters is None and not offer.description
    if is_providers or not code.is_readable:
        return None
    candidates = [] if code.is_node else list(_candidates(code, offer))
    if not candidates:
        found = None if code.entries else find_in_scripts(code, offer.name)
        return ToolFunction(*found) if found else None
    ranks = [_rank(code, offer, candidate) for candidate in candidates]
    best = [candidate for candidate, rank in zip(candidates, ranks, strict=True) if rank == max(ranks)]
    if len({(each.definition.file, each.definition.owner) for each in best}) > 1:
        return None
    chosen = best[0]
    file = chosen.definition.file
    write_sign = find_write(code, chosen.node, file)
    if _pauses(code, chosen.node, file, set()):
        return ToolFunction(None, node=chosen.node, write_sign=write_sign)
    by_name = {(each.file, each.owner) for each in code.python.named(offer.name)}
    written: str | bool = True
    if by_name != {(file, chosen.definition.owner)}:
        # A class with a sync and an async body is named as a whole.
        name = chosen.definition.owner if len(best) > 1 else chosen.definition.name
        written = code.python.label(chosen.definition, name)
    sample = Sampler(code).answer(chosen.node, file)
    return ToolFunction(written, _on_error(code, chosen.node, file), sample, chosen.node, write_sign)


def node_of(code: AgentCode, definition: Definition) -> tuple[Function, ast.AST] | None:
    """Return a definition's syntax, and that of what it is in."""
    found = {name: (node, parent) for name, node, parent in definitions(code.tree(definition.file))}
    return found.get(definition.name)


def is_decorated_as_tool(node: Function) -> bool:
    """Say whether a decorator makes a tool of the function."""
    return any("tool" in last_name(decorator).lower() for decorator in node.decorator_list)


def _candidates(code: AgentCode, offer: ToolOffer) -> Iterator[_Candidate]:
    """Yield the functions that could be the tool. One that isn't imported must have its description."""
    names = {offer.name, *_dispatched_to(code, offer.name)}
    imported = [each for file in code.imported for each in code.python.in_file(file)]
    named = [each for each in imported if each.short_name in names or offer.name in each.tool_names]
    for definition in dict.fromkeys([*named, *code.python.named(offer.name)]):
        syntax = node_of(code, definition)
        if syntax is None or (definition.tool_names and offer.name not in definition.tool_names):
            continue
        node, parent = syntax
        candidate = _Candidate(definition, node, ast.get_docstring(node) or _class_description(parent))
        is_reached = definition.file in code.files or _has_description(candidate, offer)
        if is_reached and _takes_arguments(node, offer):
            yield candidate


def _dispatched_to(code: AgentCode, name: str) -> Iterator[str]:
    """Yield the functions that a table such as `{"cancel": cancel_order}` gives for a tool's name."""
    for node in code.nodes():
        if isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                is_name = isinstance(value, (ast.Name, ast.Attribute))
                if is_name and isinstance(key, ast.Constant) and key.value == name:
                    yield last_name(value)


def _class_description(parent: ast.AST) -> str:
    for part in parent.body if isinstance(parent, ast.ClassDef) else ():
        match part:
            case ast.Assign([target], ast.Constant(str(text))) | ast.AnnAssign(
                target, _, ast.Constant(str(text))
            ):
                if last_name(target) == "description":
                    return text
    return ""


def _has_description(candidate: _Candidate, offer: ToolOffer) -> bool:
    first_line = candidate.docstring.strip().partition("\n")[0]
    start = re.sub(r"\W+", "", first_line)[:_COMPARED_LENGTH]
    return bool(start) and start in re.sub(r"\W+", "", offer.description)


def _takes_arguments(node: Function, offer: ToolOffer) -> bool:
    """Say whether the function could take the tool's arguments: by name, or all in one."""
    offered = set(as_object(as_object(offer.parameters).get("properties")))
    parameters = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
    if node.args.kwarg or offered <= {parameter.arg for parameter in parameters} or offered == {"__arg1"}:
        return True
    scalars = ("str", "int", "float", "bool")
    own = [parameter for parameter in parameters if parameter.arg not in ("self", "cls")]
    return 0 < len(own) <= 2 and last_name(own[-1].annotation) not in scalars


def _rank(code: AgentCode, offer: ToolOffer, candidate: _Candidate) -> tuple[bool, ...]:
    definition = candidate.definition
    return (
        definition.file in code.files,
        offer.name in definition.tool_names or is_decorated_as_tool(candidate.node),
        _has_description(candidate, offer),
        "." not in definition.name,
    )


def _pauses(code: AgentCode, node: ast.AST, file: Path, seen: set[str]) -> bool:
    """Say whether a function, or one of the user's that it calls, stops to ask for approval."""
    called = {last_name(part) for part in ast.walk(node) if isinstance(part, ast.Call)} - seen
    seen |= called
    symbols = filter(None, (code.look_up(name, file) for name in sorted(called)))
    inner = (symbol for symbol in symbols if isinstance(symbol.node, FUNCTIONS))
    return bool(called & _PAUSES) or any(_pauses(code, each.node, each.file, seen) for each in inner)


def _on_error(code: AgentCode, node: Function, file: Path) -> Literal["return"] | None:
    """Choose `return` if the framework ends its run on an exception, or if the function raises none."""
    if any("failure_error_function=None" in ast.unparse(decorator) for decorator in node.decorator_list):
        return "return"
    if code.uses(*_RAISING_FRAMEWORKS):
        return "return"
    if code.uses(*_CATCHING_FRAMEWORKS) or lets_failures_escape(code, node, file):
        return None
    return "return"  # The function raises nothing itself, so a loop written by hand may catch nothing.
