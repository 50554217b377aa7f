"""Makes up the input of a LangGraph graph that takes no text, from its input schema in the source."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evaluator.generate.discovery.agent_code import AgentCode, Symbol, keyword_value, last_name
from evaluator.generate.discovery.names import words_of
from evaluator.generate.discovery.samples import Sampler

_MAX_DEPTH = 6
_ADDRESS_KEYS = {"to", "from", "author", "sender", "recipient", "cc"}


def graph_input(code: AgentCode, text: str) -> dict[str, Any] | None:
    """Return a mapping that holds the text, or None if the agent is no graph or takes text as it is."""
    if len(code.words) != 1 or ":" not in code.words[0] or not code.entries or not code.uses("langgraph"):
        return None
    schema = _input_schema(code, code.look_up(code.words[0].rpartition(":")[2], code.entries[0]), 0)
    if schema is None or _has_messages(code, schema, 0):
        return None
    sampler = Sampler(code, text)
    values = {}
    for field, name, file in sampler.fields(schema):
        value = sampler.value(field.annotation, file, name)
        if value == {}:
            value = {key: _value_for(key, text) for key in _keys_read(code, name)}
        if field.value is None:
            values[name] = _blank(value)
    return None if not values or list(values.values()) == [text] else values


def _input_schema(code: AgentCode, graph: Symbol | None, depth: int) -> Symbol | None:
    """Follow names from the compiled graph back to its `StateGraph(...)`, and return its input's class."""
    if graph is None or depth > _MAX_DEPTH or (not depth and not isinstance(graph.node, ast.expr)):
        return None
    for node in ast.walk(graph.node):
        if isinstance(node, ast.Call) and last_name(node) == "StateGraph":
            given = keyword_value(node, "input_schema", "input") or keyword_value(node, "state_schema")
            return _class(code, given or next(iter(node.args), None), graph.file)
    start: ast.AST = graph.node
    while isinstance(start, (ast.Call, ast.Attribute)):
        start = start.func if isinstance(start, ast.Call) else start.value
    return _input_schema(code, code.look_up(last_name(start), graph.file), depth + 1)


def _class(code: AgentCode, node: ast.AST | None, file: Path) -> Symbol | None:
    symbol = code.look_up(last_name(node), file)
    return symbol if symbol and isinstance(symbol.node, ast.ClassDef) else None


def _has_messages(code: AgentCode, schema: Symbol, depth: int) -> bool:
    assert isinstance(schema.node, ast.ClassDef)
    for base in schema.node.bases:
        inherited = _class(code, base, schema.file) if depth < _MAX_DEPTH else None
        if _has_messages(code, inherited, depth + 1) if inherited else last_name(base).endswith("State"):
            return True
    fields = [part for part in schema.node.body if isinstance(part, ast.AnnAssign)]
    return any(last_name(field.target) == "messages" for field in fields)


def _keys_read(code: AgentCode, name: str) -> Iterator[str]:
    """Yield the keys that the code reads from a mapping of this name, as in `state["email"]["subject"]`."""
    for node in code.nodes():
        match node:
            case ast.Subscript(ast.Subscript(_, ast.Constant(holder)), ast.Constant(str(key))):
                if holder == name:
                    yield key
            case ast.Subscript(holder, ast.Constant(str(key))) if last_name(holder) == name:
                yield key


def _value_for(key: str, text: str) -> str:
    words = words_of(key)
    if "id" in words:
        return "1"
    return "user@example.com" if _ADDRESS_KEYS & set(words) else text


def _blank(value: Any) -> Any:
    """Empty what a graph is likely to fill in itself as it runs."""
    if isinstance(value, (bool, list)):
        return type(value)()
    return value
