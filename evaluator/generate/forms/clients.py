"""Mocks a method of a client in a made-up context, such as a database that the agent's prompt reads."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from evaluator.functions.hook.definitions import FUNCTIONS, definitions
from evaluator.generate.discovery.agent_code import AgentCode, last_name
from evaluator.generate.discovery.samples import Sampler
from evaluator.generate.probe.mocks import mock_config, with_tools
from evaluator.suite.model import Suite
from evaluator.trace.crashes import own_frames

_MISSING_CLIENT = re.compile(r"'NoneType' object has no attribute '(\w+)'")


def with_client_mocked(suite: Suite, stderr: str) -> Suite | None:
    """Return the suite with the client that was missing, or a mock of its method that failed. Else None."""
    code = AgentCode(suite)
    fields = _fields_by_class(code, set(_keys(suite.defaults.get("context"))))
    if missing := _MISSING_CLIENT.findall(stderr):
        made = _with_client(suite, code, fields, missing[-1])
        if made:
            return made
    for path, line in own_frames(stderr):
        file = (code.python.cwd / Path(path)).resolve()
        for dotted, method, owner in definitions(code.tree(file)) if file in code.files else ():
            field = fields.get(owner.name) if isinstance(owner, ast.ClassDef) else None
            name = f"{field}_{method.name}"
            is_running = method.lineno <= line <= (method.end_lineno or 0)
            if field and is_running and not method.name.startswith("__") and name not in suite.tools:
                (definition,) = (each for each in code.python.in_file(file) if each.name == dotted)
                answer = Sampler(code).answer(method, file)
                config = mock_config(None, "example" if answer is None else answer)
                return with_tools(suite, {name: {"function": code.python.label(definition), **config}})
    return None


def _with_client(suite: Suite, code: AgentCode, fields: dict[str, str], method: str) -> Suite | None:
    """Put the client that has this method in place of a null, if its constructor can't act."""
    context = suite.defaults["context"]
    for class_name, key in fields.items():
        for node in (symbol.node for symbol in code.anywhere(class_name)):
            if not isinstance(node, ast.ClassDef) or node.bases or context.get(key, "") is not None:
                continue
            methods = {part.name: part for part in node.body if isinstance(part, FUNCTIONS)}
            constructors = [methods[name] for name in ("__new__", "__init__") if name in methods]
            acts = any(isinstance(part, ast.Call) for each in constructors for part in ast.walk(each))
            if method in methods and not acts:
                names = [each.arg for each in constructors[-1].args.args[1:]] if constructors else []
                filled = {"context": {**context, key: dict.fromkeys(names)}}
                document = {**suite.document, "defaults": {**suite.document["defaults"], **filled}}
                return replace(suite, defaults={**suite.defaults, **filled}, document=document)
    return None


def _keys(context: Any) -> Iterator[str]:
    for key, value in context.items() if isinstance(context, dict) else ():
        yield key
        yield from _keys(value)


def _fields_by_class(code: AgentCode, keys: set[str]) -> dict[str, str]:
    """Return the key of the context that each class is the type of."""
    fields = {}
    for node in code.nodes():
        if isinstance(node, ast.AnnAssign) and last_name(node.target) in keys:
            for word in ast.unparse(node.annotation).translate(str.maketrans("[]|,.'", " " * 6)).split():
                fields[word] = last_name(node.target)
    return fields
