"""Answers an unknown agent's requests for structure while it runs, and never by calling a real tool."""

from typing import Any

from evaluator.generate.discovery.agent_code import AgentCode
from evaluator.generate.discovery.handoffs import does_nothing
from evaluator.generate.discovery.script_functions import is_bodiless
from evaluator.generate.discovery.tool_functions import find_function
from evaluator.generate.discovery.verdicts import passing_fields, pick_key
from evaluator.suite.model import Suite
from evaluator.trace.messages import ToolOffer
from evaluator.trace.output_tools import is_finishing, is_marked_output


class Chooser:
    """One case's `FieldChooser`. `picks` holds the fields of an output's first answer, by `pick_key`."""

    def __init__(self, suite: Suite, picks: dict[str, dict[str, Any]]) -> None:
        self._suite = suite  # Not its code, since a case may be pickled.
        self._picks = picks
        self._answered: set[str] = set()

    def __call__(self, name: str, schema: dict[str, Any], tool: ToolOffer | None) -> dict[str, Any] | None:
        if tool and not only_carries_answer(AgentCode(self._suite), tool):
            return None
        key = pick_key(name, schema)
        is_repeat = key in self._answered
        self._answered.add(key)
        fields = passing_fields(schema, is_repeat=is_repeat)
        if not is_repeat:
            fields = self._picks.get(key, fields)
        # Of several output tools, another might fit the fields as well.
        return {name: fields} if tool and fields and name not in fields else fields


def only_carries_answer(code: AgentCode, tool: ToolOffer) -> bool:
    """Say whether a tool that the model must call surely runs nothing. A real one can be forced too."""
    if is_marked_output(tool):
        return True
    if code.is_node:
        return is_bodiless(code, tool.name)
    if function := find_function(code, tool):
        return is_finishing(tool.name) and function.node is not None and does_nothing(function.node)
    is_from_framework = (
        tool.name == "final_answer" and code.uses("smolagents") and not code.python.named(tool.name)
    )
    return is_from_framework or code.is_data_class(tool.name)
