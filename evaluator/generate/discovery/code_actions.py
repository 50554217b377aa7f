"""Serves an agent whose model acts by writing Python, and whose tools are listed only in its prompt."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluator.generate.discovery.agent_code import AgentCode, Function, last_name
from evaluator.generate.discovery.tool_functions import is_decorated_as_tool, node_of
from evaluator.trace.messages import ToolOffer

_FINISH = "final_answer("
_JSON_TYPES = {"int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}


@dataclass(frozen=True)
class CodeBlock:
    """The marks around the code in a model's answer."""

    opening: str
    closing: str

    @property
    def condition(self) -> str:
        """A `when` for the requests that ask for such code."""
        return f"not tools and not schema and {_FINISH!r} in system and {self.opening!r} in system"

    def call(self, name: str, args: dict[str, Any]) -> dict[str, Any]:
        """Return the step that calls a tool, and prints its result for the model."""
        arguments = ", ".join(f"{key}={value!r}" for key, value in args.items())
        return self._step(f"print({name}({arguments}))")

    def answer(self, text: str) -> dict[str, Any]:
        """Return the step that ends the turn with this text."""
        return self._step(f"{_FINISH}{json.dumps(text, ensure_ascii=False)})")

    def _step(self, code: str) -> dict[str, Any]:
        return {"say": f"{self.opening}\n{code}\n{self.closing}"}


CODE_BLOCKS = (CodeBlock("<code>", "</code>"), CodeBlock("```python", "```"), CodeBlock("```py", "```"))


def code_block(system: str) -> CodeBlock | None:
    """Return the marks that a system prompt asks for, or None if it asks for no code."""
    return next((block for block in CODE_BLOCKS if _FINISH in system and block.opening in system), None)


def listed_tools(code: AgentCode, system: str) -> Iterator[ToolOffer]:
    """Yield the tools of the agent's files that its prompt lists."""
    for file in code.files:
        for definition in code.python.in_file(file):
            syntax = node_of(code, definition)
            if syntax and (definition.tool_names or is_decorated_as_tool(syntax[0])):
                name = next(iter(definition.tool_names), definition.short_name)
                if re.search(rf"(?:def|-) {re.escape(name)}[(:]", system):
                    yield ToolOffer(name, ast.get_docstring(syntax[0]) or "", _parameters(syntax[0]))


def _parameters(node: Function) -> dict[str, Any]:
    parameters = [parameter for parameter in node.args.args if parameter.arg != "self"]
    properties = {
        parameter.arg: {"type": _JSON_TYPES.get(last_name(parameter.annotation).lower(), "string")}
        for parameter in parameters
    }
    required = list(properties)[: len(parameters) - len(node.args.defaults)]
    return {"type": "object", "properties": properties, "required": required}
