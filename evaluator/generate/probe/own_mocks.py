"""Gives a tool other answers than the suite's, for the probes that follow a result on its way to the model.

They keep the shape of the answer that worked in the trial, so that the agent can still read them.
"""

import re
from collections.abc import Iterator
from typing import Any

from evaluator.generate.from_trace import escape_templates
from evaluator.generate.probe import texts
from evaluator.generate.probe.mocks import with_tools
from evaluator.generate.probe.tool_choice import Call, ToolChoice
from evaluator.generate.probe.values import FROM_CODE, Unavailable, with_args
from evaluator.protocols.common import as_object
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.model import Suite

# Long enough for a call that began later to end first.
_SLOW_ANSWER = "150ms"
_ADDED_TO_NUMBERS = 4711
_LAST_DIGIT = re.compile(r"\d(?=\D*$)")
_REPLACED_KEYS = ("rules", "handler", "allowed_when")
_PROSE_KEYS = ("note", "notes", "description", "summary", "text", "comment", "details", "body")
_NO_MOCK = Unavailable("this needs a tool whose answer is mocked")
_NO_SECOND_CALL = Unavailable("no tool that the probes call has an argument that can be varied")


def own_mock_values(choice: ToolChoice) -> dict[str, Any]:
    """Return the values for the probes of results. Without a call, `tool_values` gives the reason."""
    values: dict[str, Any] = {"end_of_result": texts.END_OF_RESULT}
    pair_names = ("differing_calls", "suite_with_two_answers")
    mocked = [call for call in choice.calls if _is_mocked(choice.suite, call)]
    if not mocked or mocked[0] is not choice.calls[0]:
        return values | dict.fromkeys((*pair_names, "suite_with_long_answer"), _NO_MOCK)
    first = mocked[0]
    assert first.made
    long_answer = _lengthened(first.made.result)
    values["suite_with_long_answer"] = Unavailable(f"the answer of {first.tool.name} has no place for text")
    if long_answer != first.made.result:
        rules = [{"returns": escape_templates(long_answer)}]
        values["suite_with_long_answer"] = _with_rules(choice.suite, first, rules)
    if first.tool.code_block:
        return values | dict.fromkeys(pair_names, FROM_CODE)
    for call in mocked:
        for key, other in _other_arguments(choice.suite, call):
            return values | _pair_values(choice, call, key, other)
    return values | dict.fromkeys(pair_names, _NO_SECOND_CALL)


def _is_mocked(suite: Suite, call: Call) -> bool:
    tool = suite.tools[call.tool.name]
    return call.made is not None and call.made.ok and not (tool.local or tool.observe)


def _pair_values(choice: ToolChoice, call: Call, key: str, other: Any) -> dict[str, Any]:
    """Return the call, which is slow, and one with another value that gets another answer."""
    assert call.made
    usual = call.made.args[key]
    rules = [
        {
            "when": f"args[{key!r}] == {usual!r}",
            "returns": escape_templates(call.made.result),
            "takes": _SLOW_ANSWER,
        },
        {"returns": escape_templates(_other_result(call.made.result, usual, other))},
    ]
    other_tools = [each for each in choice.calls if each.tool.name != call.tool.name]
    calls = [with_args(each, each.args) for each in (call, *other_tools[:1])]
    calls.append(with_args(call, call.args | {key: escape_templates(other)}))
    return {"differing_calls": calls, "suite_with_two_answers": _with_rules(choice.suite, call, rules)}


def _with_rules(suite: Suite, call: Call, rules: list[dict[str, Any]]) -> Suite:
    written = suite.document["tools"][call.tool.name] or {}
    config = {key: value for key, value in written.items() if key not in _REPLACED_KEYS}
    return with_tools(suite, {call.tool.name: {**config, "rules": rules}})


def _other_arguments(suite: Suite, call: Call) -> Iterator[tuple[str, Any]]:
    """Yield each argument with another value that the tool's schemas allow."""
    assert call.made
    offered = call.tool.offer.parameters
    made = {key: value for key, value in as_object(call.made.args).items() if key in call.args}
    for key, value in made.items():
        choices = as_object(as_object(as_object(offered).get("properties")).get(key)).get("enum")
        for other in choices if isinstance(choices, list) else _neighbours(value):
            schemas = (offered, suite.tools[call.tool.name].parameters)
            if other != value and all(_allows(schema, made | {key: other}) for schema in schemas):
                yield key, other


def _allows(schema: Any, args: dict[str, Any]) -> bool:
    try:
        return not validate_arguments(schema, args)
    except (LookupError, TypeError, ValueError):  # An agent may offer a schema that can't be applied.
        return False


def _neighbours(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, (int, float)):
        return [value + 1, value - 1]
    if not isinstance(value, str):
        return []
    if _LAST_DIGIT.search(value):
        return [_LAST_DIGIT.sub(lambda digit: "2" if digit[0] == "1" else "1", value)]
    return [f"other{value}"]


def _other_result(result: Any, usual: Any, other: Any) -> Any:
    """Return an answer that is plainly for another record. Words stay if they can, as they may be enums."""
    if isinstance(result, str):
        return f"{result.replace(str(usual), str(other))} (record {_ADDED_TO_NUMBERS})"
    varied = _with_other_numbers(result, usual, other)
    return varied if varied != result else _with_text(result, f"record {_ADDED_TO_NUMBERS}")


def _with_other_numbers(value: Any, usual: Any, other: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_other_numbers(item, usual, other) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_other_numbers(item, usual, other) for item in value]
    if isinstance(value, bool):
        return value
    if value == usual:
        return other
    return value + _ADDED_TO_NUMBERS if isinstance(value, (int, float)) else value


def _lengthened(result: Any) -> Any:
    return texts.LONG_RESULT if isinstance(result, str) else _with_text(result, texts.LONG_RESULT)


def _with_text(result: Any, text: str) -> Any:
    """Return the answer with the text in a field for prose, or as it is if it has no place for one."""
    if isinstance(result, dict):
        prose = (key for key in _PROSE_KEYS if isinstance(result.get(key), str))
        return {**result, next(prose, "remarks"): text}
    if isinstance(result, list) and result:
        return [*result[:-1], _with_text(result[-1], text)]
    return f"{result} {text}" if isinstance(result, str) else result
