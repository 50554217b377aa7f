"""Knows a hand-off to another agent from a tool that does something, such as moving money.

A hand-off gets called with nothing swapped, so only a framework's own, or code that plainly does no more,
counts as one.
"""

import ast
import re
from typing import Any

from evaluator.functions.hook.definitions import FUNCTIONS
from evaluator.generate.discovery.agent_code import AgentCode, Function, keyword_value, last_name
from evaluator.generate.discovery.names import words_of
from evaluator.generate.discovery.tool_functions import ToolFunction, is_decorated_as_tool
from evaluator.provider.schema_filler import UnfillableSchema, fill, flat_fields
from evaluator.trace.messages import ToolOffer

# OpenAI Agents', ADK's, Strands', LangGraph's supervisor's and swarm's, and LlamaIndex's.
_STOCK_DESCRIPTION = re.compile(
    r"Handoff to the .+ agent to handle the request\.|Transfer the (?:question|query) to another agent\."
    r"|Transfer control to another agent in the swarm|Ask agent '.+' for help$"
    r"|Useful for handing off to another agent\."
)
_NAME = re.compile(
    r"(?:transfer|hand_?(?:off|over)|delegate|route|assign)_?(?:back_)?to_?(.+)", re.IGNORECASE
)
_MAKERS = ("handoff", "create_handoff_tool", "Handoff")
_AGENT_FIELDS = ("agent_name", "agentName", "to_agent", "agent")
_LISTED_AGENT = re.compile(r"^Agent name: ([^\n]+?)(?:\.(?: Agent description:.*)?)?$", re.MULTILINE)
# What the body of a hand-off that is written by hand calls.
_HARMLESS_CALLS = {"Command", "Send", "ToolMessage", "AIMessage", "Result", "isinstance", "reversed", "next"}
_HARMLESS_CALLS |= {"dict", "list", "str", "len", "print"}
_TASK = "Please help the user."


def is_stock_handoff(offer: ToolOffer) -> bool:
    """Say whether the tool has the description that a framework gives its hand-offs."""
    return _STOCK_DESCRIPTION.match(offer.description.strip()) is not None


def is_handoff(code: AgentCode, offer: ToolOffer, function: ToolFunction | None) -> bool:
    """Say whether the tool is a hand-off beyond doubt, so that calling it runs no real tool."""
    if code.is_node:
        return function is None and _is_script_handoff(code, offer)
    if function:
        return function.node is not None and _only_hands_off(code, function.node)
    if any(isinstance(symbol.node, FUNCTIONS) for symbol in code.anywhere(offer.name)):
        return False  # One of the user's functions has its name, though it is unclear which.
    is_autogens = code.uses("autogen_agentchat") and re.fullmatch(r"Handoff to \w+\.", offer.description)
    return is_stock_handoff(offer) or bool(is_autogens) or _is_made_as_handoff(code, offer)


def _is_script_handoff(code: AgentCode, offer: ToolOffer) -> bool:
    """Say whether a script of the agent gives the tool's name or description to `handoff()`."""
    name = re.compile(rf"""\btoolNameOverride\s*:\s*["'`]{re.escape(offer.name)}["'`]""")
    description = re.compile(rf"""\btoolDescriptionOverride\s*:\s*["'`]{re.escape(offer.description)}["'`]""")
    is_named = bool(_NAME.fullmatch(offer.name))
    texts = code.scripts.texts
    return is_stock_handoff(offer) or any(
        name.search(t) or (is_named and description.search(t)) for t in texts
    )


def handoff_arguments(offer: ToolOffer, prompt: str) -> list[dict[str, Any]]:
    """Return the arguments for each agent that a hand-off can lead to. `prompt` may list their names."""
    schema = offer.parameters if isinstance(offer.parameters, dict) else {}
    fields = flat_fields(schema)
    chosen: list[dict[str, Any]] = [{}]
    if key := next((key for key in _AGENT_FIELDS if key in fields), None):
        names = fields[key].get("enum") or _LISTED_AGENT.findall(prompt)
        chosen = [{key: name} for name in dict.fromkeys(names)]
    try:
        return [fill(schema, arguments, _TASK) for arguments in chosen]
    except UnfillableSchema:
        return []


def does_nothing(node: Function) -> bool:
    """Say whether a function's body only builds a value, so that running it changes nothing."""
    for part in (inner for statement in node.body for inner in ast.walk(statement)):
        match part:
            case ast.Call(ast.Name(called)) if called in _HARMLESS_CALLS:
                continue
            case ast.Attribute(attr="transfer_to_agent"):
                continue
            case ast.Call() | ast.Global() | ast.Nonlocal() | ast.Await() | ast.With() | ast.AugAssign():
                return False
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                return False
    return True


def _only_hands_off(code: AgentCode, node: Function) -> bool:
    return does_nothing(node) and any(_leads_to_agent(code, node, part) for part in ast.walk(node))


def _leads_to_agent(code: AgentCode, function: Function, node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr="transfer_to_agent"):
            return True
        case ast.Call(ast.Name("Command")):
            return keyword_value(node, "goto") is not None or bool(_NAME.fullmatch(function.name))
        case ast.Return(ast.Name(name)):
            return any(last_name(symbol.node).endswith("Agent") for symbol in code.anywhere(name))
    return False


def _is_made_as_handoff(code: AgentCode, offer: ToolOffer) -> bool:
    """Say whether a call of `handoff()` or its like, in the agent's code, makes this tool."""
    named = _NAME.fullmatch(offer.name)
    for call in code.nodes():
        if not (isinstance(call, ast.Call) and _makes_handoffs(code, last_name(call.func))):
            continue
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        texts = [argument.value for argument in arguments if isinstance(argument, ast.Constant)]
        if offer.name in texts:
            return True
        targets = [words_of(str(text)) for text in texts]
        if named and (words_of(named[1]) in targets or (offer.description and offer.description in texts)):
            return True
    return False


def _makes_handoffs(code: AgentCode, name: str) -> bool:
    """Say whether a function is a framework's maker of hand-offs, or the user's own that makes only those."""
    if not re.search("hand_?off|transfer", name, re.IGNORECASE):
        return False
    own = [symbol.node for symbol in code.anywhere(name)]
    if not own:
        return name in _MAKERS
    inner = [part for node in own for part in ast.walk(node) if isinstance(part, FUNCTIONS)]
    tools = list(filter(is_decorated_as_tool, inner))
    return bool(tools) and all(_only_hands_off(code, tool) for tool in tools)
