"""Finds the function behind a tool of a JavaScript or TypeScript agent."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from evaluator.errors import InvalidInput
from evaluator.functions.javascript import JavaScriptSources
from evaluator.generate.discovery.agent_code import AgentCode
from evaluator.generate.discovery.names import is_good
from evaluator.generate.discovery.samples import reads_as_success
from evaluator.suite.config.tool import Tool

_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|[\w$.]+|=>|\S""")
_BODY_LENGTH = 4000
_OPENING = ("(", "[", "{")
_CLOSING = (")", "]", "}")


def find_in_scripts(code: AgentCode, name: str) -> tuple[str | bool, Literal["return"] | None, Any] | None:
    """Return the values for `function` and `on_error`, and a sample answer. None if there is no function."""
    scripts = code.all_scripts
    own = code.scripts
    if any("interrupt" in tokens for tokens in _definitions(own, name)):
        return None  # Swapping the body would remove its pause for approval.
    on_error: Literal["return"] | None = None if own.uses_framework else "return"
    try:
        targets = own.find(name, Tool.model_construct(function=True))
    except InvalidInput:
        return None
    sample = _sample(own, name)
    if not targets[0].file:
        # Without a body, the tool is a client's or a provider's, and the hook would stop the case.
        is_own = _is_declared(own, name) and _may_have_body(own, name)
        return (True, on_error, sample) if is_own else None
    try:
        if scripts.find(name, Tool.model_construct(function=True)) == targets:
            return True, on_error, sample
    except InvalidInput:
        pass
    return scripts.label(targets[0]), on_error, sample


def is_bodiless(code: AgentCode, name: str) -> bool:
    """Say whether the scripts give the name only to a schema, or to a tool with no body."""
    given = rf"""withStructuredOutput\([^;]*?\bname\s*:\s*["'`]{re.escape(name)}["'`]"""
    if name == "extract":  # LangChain's name for an output that has none.
        given = r"withStructuredOutput\("
    if not any(_definitions(code.scripts, name)):
        return any(re.search(given, text) for text in code.scripts.texts)
    return not _may_have_body(code.scripts, name)


def _definitions(scripts: JavaScriptSources, name: str) -> Iterator[list[str]]:
    """Yield the tokens of each `tool(...)`, object or function that is given the name."""
    word = re.escape(name)
    named = re.compile(rf"""\bname\s*[:=]\s*["'`]{word}["'`]""")
    assigned = re.compile(rf"""(?<![\w$.]){word}["']?\s*[:=]\s*(?=[\w$.]+(?:<[^()]*>)?\(|\{{|async\b|\()""")
    for text in scripts.texts:
        for match in assigned.finditer(text):
            yield _expression(text[match.end() : match.end() + _BODY_LENGTH])
        for match in re.finditer(rf"\bfunction\s+{word}\b", text):
            yield _expression(text[match.start() : match.start() + _BODY_LENGTH])
        for match in named.finditer(text):
            calls = list(re.finditer(r"(?:\btool|Tool)(?:<[^()]*>)?\(", text[: match.start()]))
            tokens = _expression(text[calls[-1].start() :][:_BODY_LENGTH]) if calls else []
            if any(token[1:-1] == name for token in tokens):
                yield tokens


def _expression(text: str) -> list[str]:
    """Return the tokens of the expression that the text starts with."""
    tokens: list[str] = []
    depth = 0
    for token in _TOKEN.findall(text):
        depth += (token in _OPENING) - (token in _CLOSING)
        is_next = token in (",", ";", "const", "export") or (token == "function" and len(tokens) > 1)
        if depth < 0 or (not depth and is_next):
            break
        tokens.append(token)
    return tokens


def _is_declared(scripts: JavaScriptSources, name: str) -> bool:
    """Say whether the name is a key, a variable or a `name`. An MCP server's tool may be only mentioned."""
    word = re.escape(name)
    pattern = (
        rf"""\bname\s*[:=]\s*["'`]{word}["'`]|(?<![\w$.]){word}["']?\s*[:=](?!=)"""
        rf"|\b(?:as|function) {word}\b"
    )
    return any(re.search(pattern, text) for text in scripts.texts)


def _may_have_body(scripts: JavaScriptSources, name: str) -> bool:
    tools = [tokens for tokens in _definitions(scripts, name) if {"inputSchema", "parameters"} & set(tokens)]
    # LangChain's `tool()` takes the body first, and `...` may bring one in.
    return not tools or any(
        {"execute", "invoke", "func", "=>"} & set(tokens) or "..." in "".join(tokens) for tokens in tools
    )


def _sample(scripts: JavaScriptSources, name: str) -> Any:
    """Return the shape of the last object or text that the tool plainly returns as a success."""
    values: list[Any] = []
    for tokens in _definitions(scripts, name):
        for place, token in enumerate(tokens[:-2]):
            if token == "return" or (token == "=>" and tokens[place + 1] != "{"):
                start = place + 1 + (tokens[place + 1] == "(")
                if tokens[start] == "{":
                    values.append(_object(tokens[start + 1 :]))
                elif tokens[start][0] in "\"'`":
                    values.append("OK")
    return next((value for value in reversed(values) if value and reads_as_success(value)), None)


def _object(tokens: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    depth = 0
    for place, token in enumerate(tokens[:-1]):
        key = token.strip("\"'")
        if not depth and (not place or tokens[place - 1] == ",") and key.isidentifier():
            fields[key] = _value(key, tokens[place + 2 : place + 3] if tokens[place + 1] == ":" else [])
        depth += (token in _OPENING) - (token in _CLOSING)
        if depth < 0:
            break
    return fields


def _value(key: str, tokens: list[str]) -> Any:
    first = tokens[0] if tokens else ""
    literals: dict[str, Any] = {"true": True, "false": False, "null": None, "[": [], "{": {}}
    if first in literals:
        return literals[first]
    if first[:1].isdigit():
        return 1
    if key == "status":
        return first[1:-1] if first[:1] in ("'", '"') else "success"
    return "Something failed" if is_good(key) is False else "example"
