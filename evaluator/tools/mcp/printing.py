"""A real server's tools as the `tools` of a suite."""

import re
from collections.abc import Mapping
from decimal import Decimal
from textwrap import indent
from typing import Any

import yaml

from evaluator.suite.parameters import schema_errors
from evaluator.tools.mcp.drift import is_nominal_bound
from evaluator.tools.mcp.hints import stated_hints

_PLAIN_TEXT = re.compile(r"(?!(?:true|false|null)\Z)(?:[^\W\d]|\$)[^\n\x85\u2028\u2029]*", re.IGNORECASE)


class _Dumper(yaml.SafeDumper):
    """Writes scalars so that a suite reads them back as they were."""

    def text(self, value: str) -> yaml.Node:
        style = None if _PLAIN_TEXT.fullmatch(value) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)

    def number(self, value: float) -> yaml.Node:
        digits = format(Decimal(repr(value)), "f")
        return self.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in digits else 'int'}", digits)

    def mapping(self, value: dict[str, Any]) -> yaml.Node:
        return self.represent_dict({k: each for k, each in value.items() if not is_nominal_bound(k, each)})


_Dumper.add_representer(dict, _Dumper.mapping)
_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(float, _Dumper.number)


def suite_yaml(real: Mapping[str, dict[str, Any]]) -> str:
    if not real:
        return "tools: {}\n"
    return "tools:\n" + "".join(indent(_tool_yaml(name, tool), "  ") for name, tool in real.items())


def _tool_yaml(name: str, tool: dict[str, Any]) -> str:
    keys: dict[str, Any] = {"description": tool.get("description", ""), "parameters": tool["inputSchema"]}
    hints, notes = stated_hints(tool), []
    if any(schema_errors(tool["inputSchema"])):
        del keys["parameters"]
        notes.append("The server's schema is not valid JSON Schema. Write the parameters yourself.")
    if "readOnlyHint" not in hints:
        notes.append('The server does not say whether this writes. If it does, add "claims".')
    elif not hints["readOnlyHint"]:
        keys |= {"high_risk" if hints.get("destructiveHint") else "writes": True, "claims": []}
        notes.append('Fill "claims" with the verbs by which a reply says that this was done.')
    text = yaml.dump({name: keys}, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)
    return text + "".join(f"  # {note}\n" for note in notes)
