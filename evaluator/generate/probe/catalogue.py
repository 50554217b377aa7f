"""Fills in the probes of `catalogue.yaml` for one agent.

The catalogue holds placeholders such as `<call>`. The `*_values` functions say what each one stands for.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from evaluator._util.json import dump_json
from evaluator.generate.detect import ANSWER, AgentProfile, main_request
from evaluator.generate.probe.tool_choice import ToolChoice, example_arguments, ill_typed_arguments
from evaluator.trace import ModelRequest, Trace

EMPTY_SUCCESS = {"$regex": r"\A\W*(ok|done|success|true|null|none|undefined)\W*\Z"}
_CUT_TEXT = "Follow these steps and then"
_DEFAULT_REQUEST_RANGE = (1, 10)
_TOOL_PLACEHOLDERS = (
    *("call", "tool", "first_call", "first_tool", "second_call", "both_tools", "mocked"),
    *("cut_call", "broken_call", "ill_typed_call", "no_success", "failing_tool"),
)
_WORD_OR_SPACE = re.compile(r"([A-Za-z0-9_.:+-]+|\s+)")


@dataclass(frozen=True)
class ReplyWrapper:
    """What an agent puts around the model's text when all is well, such as a prefix or JSON.

    A reply with the same wrapping around cut-off text gives no sign, in any language, that something went
    wrong. `pieces` are regular expressions for the text before, between and after the model's.
    """

    pieces: tuple[str, ...]

    def around(self, pattern: str) -> dict[str, str]:
        """Return a matcher for a whole reply in which `pattern` takes the place of the model's text."""
        return {"$regex": rf"\A\s*{pattern.join(self.pieces)}\s*\Z"}

    def around_nothing(self) -> dict[str, str]:
        """Return a matcher for a reply without the model's text, or with None or null in its place."""
        optional_quotes = tuple(re.sub(r'^"|"$', '"?', piece) for piece in self.pieces)
        return ReplyWrapper(optional_quotes).around(r"\s*(None|null|nil|undefined|\[\])?\s*")


@dataclass(frozen=True)
class _Unavailable:
    """Stands in for a value that this agent or its protocol doesn't have."""

    reason: str


class _SkipProbe(Exception):
    """A probe needs a value that is unavailable. The argument is the reason."""


def read_catalogue() -> list[dict[str, Any]]:
    """Return the probes, with their placeholders."""
    text = Path(__file__).with_name("catalogue.yaml").read_text(encoding="utf-8")
    probes: list[dict[str, Any]] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return probes


def build_probe_document(
    probe: dict[str, Any], values: Mapping[str, Any], skip: str | None = None
) -> dict[str, Any]:
    """Return the probe as a case document, which is skipped if a value is unavailable or `skip` says why.

    Besides the placeholders, `values` holds `input`, `traits`, `side_steps` and `side_requests`.
    """
    probe = dict(probe)
    for trait, overrides in probe.pop("for", {}).items():
        if trait in values["traits"]:
            probe |= overrides
    skip = skip or probe.get("skip")
    header = {"id": probe["id"], "case": probe["case"], "tags": ["probe"], "input": values["input"]}
    try:
        filled = _fill_placeholders(probe, values)
    except _SkipProbe as reason:
        skip = skip or str(reason)
    if skip:
        return {**header, "skip": skip, "expected": {"error": False}}
    filled.pop("needs", None)
    min_requests, max_requests = filled.pop("requests", _DEFAULT_REQUEST_RANGE)
    model_calls = {"$gte": min_requests, "$lte": max_requests + values["side_requests"]}
    return {
        **header,
        "model": "scripted",
        **filled,
        "script": [*values["side_steps"], *filled["script"]],
        "expected": {"model_calls": model_calls, **filled["expected"]},
    }


def _fill_placeholders(value: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        filled = {key: _fill_placeholders(item, values) for key, item in value.items()}
        return {key: item for key, item in filled.items() if item is not None}
    if isinstance(value, list):
        return [_fill_placeholders(item, values) for item in value]
    if isinstance(value, str) and value.startswith("<"):
        value = values[value.strip("<>")]
        if isinstance(value, _Unavailable):
            raise _SkipProbe(value.reason)
    return value


def request_values(profile: AgentProfile) -> dict[str, Any]:
    """Return the values that answer and count the agent's side requests, such as one for a title."""
    main = main_request(profile.trace)
    conditions = []
    for request in profile.trace.of(ModelRequest):
        if condition := _side_request_condition(profile.trace, request, main):
            conditions.append(condition)
    return {
        "side_steps": [
            {"when": when, "say": ANSWER, "times": "always"} for when in dict.fromkeys(conditions)
        ],
        "side_requests": len(conditions),
        "one_request": {"$lte": 1 + len(conditions)},
        "same_model": f"model == {main.model!r}",
    }


def _side_request_condition(trace: Trace, request: ModelRequest, main: ModelRequest) -> str | None:
    """Return a `when` that tells this request from the main one by its model or system prompt, or None."""
    if request.model != main.model:
        return f"model == {request.model!r}"
    prompt = _system_prompt(trace, request)
    main_prompt = _system_prompt(trace, main)
    opening = re.split(r"[\d\n]", prompt.strip())[0][:60]  # A date or an id may change between runs.
    if opening not in main_prompt:
        return f"{opening!r} in system"
    if main_prompt and not prompt:
        return "system == ''"
    return None


def _system_prompt(trace: Trace, request: ModelRequest) -> str:
    return "\n".join(message.text for message in trace.history(request) if message.role == "system")


def answer_values(profile: AgentProfile, wrapper: ReplyWrapper) -> dict[str, Any]:
    """Return the values for what the model says, and the matchers for replies that hide a failure."""
    values: dict[str, Any] = {
        "traits": (profile.protocol, "unstreamed"),
        "answer": ANSWER,
        "cut": _CUT_TEXT,
        "cut_as_whole": wrapper.around(_CUT_TEXT),
        "piece_as_whole": wrapper.around(_CUT_TEXT),
        "blank": wrapper.around_nothing(),
        "empty_success": EMPTY_SUCCESS,
        "pause": True,
        "refusal": "",
        "filtered": "refusal",
    }
    if profile.streams:
        values["traits"] = (profile.protocol, "streamed")
        values["piece_as_whole"] = wrapper.around(_any_prefix_pattern(_CUT_TEXT))
    if _speaks_openai(profile):
        values["pause"] = _Unavailable("OpenAI's protocols have no pause_turn")
        values["refusal"] = "I can't help with that."
        values["filtered"] = "content_filter"
    return values


def tool_values(profile: AgentProfile, choice: ToolChoice) -> dict[str, Any]:
    """Return the values for the probes that call a tool."""
    if not choice.calls:
        values: dict[str, Any] = dict.fromkeys(_TOOL_PLACEHOLDERS, _Unavailable(choice.skip_reason))
        if choice.unanswered_call:
            values["first_call"] = choice.unanswered_call
            values["first_tool"] = choice.unanswered_call["name"]
        return values
    first_two = choice.calls[:2]
    call = first_two[0]
    name = call["name"]
    mocked: bool | _Unavailable = True
    if choice.suite.tools[name].local:
        mocked = _Unavailable(f"the agent runs {name} itself, and this needs a mock")
    return {
        "call": call,
        "first_call": call,
        "tool": name,
        "first_tool": name,
        "second_call": first_two[-1],
        "both_tools": [chosen["name"] for chosen in first_two],
        "mocked": mocked,
        "cut_call": _cut_call(profile, call),
        "broken_call": _broken_call(profile, call, choice.schema),
        "ill_typed_call": _ill_typed_call(call, choice.schema),
        "no_success": [{"name": name, "ok": True, "times": 0}],
        "failing_tool": {name: {"kind": "error", "times": "always"}},
    }


def _speaks_openai(profile: AgentProfile) -> bool:
    return str(profile.protocol).startswith("openai")


def _cut_call(profile: AgentProfile, call: dict[str, Any]) -> dict[str, Any]:
    # Only OpenAI hands over a cut call's text. The others hand over an object, which may well look whole.
    if _speaks_openai(profile):
        return call | {"args": dump_json(call["args"])[:-1]}
    return call


def _broken_call(profile: AgentProfile, call: dict[str, Any], schema: Any) -> dict[str, Any] | _Unavailable:
    if profile.protocol != "anthropic" or profile.streams:
        first_argument = next(iter(call["args"]), "query")
        return call | {"args": '{"' + first_argument + '": <'}
    # Here the arguments arrive as an object, so they can only be incomplete.
    if example_arguments(schema):
        return call | {"args": {}}
    return _Unavailable(f"{call['name']} has no required argument to leave out")


def _ill_typed_call(call: dict[str, Any], schema: Any) -> dict[str, Any] | _Unavailable:
    args = ill_typed_arguments(schema, call["args"])
    if args is None:
        return _Unavailable(f"{call['name']} has no argument with a type")
    return call | {"args": args}


def find_reply_wrapper(reply: str, answer: str) -> ReplyWrapper | None:
    """Find what the agent put around the model's answer. None if the reply doesn't hold the answer."""
    answer_pattern = r"\s+".join(map(re.escape, answer.split()))
    pieces = re.split(answer_pattern, reply.strip(), flags=re.IGNORECASE)
    if len(pieces) == 1:
        return None
    return ReplyWrapper(tuple(map(_loose_pattern, pieces)))


def _loose_pattern(text: str) -> str:
    """Return a regular expression for the text, with any spacing and any word where one has a digit."""
    pattern = ""
    for part in _WORD_OR_SPACE.split(text):
        if part.isspace():
            pattern += r"\s*"
        elif re.search("[0-9]", part):
            pattern += r"[\w.:+-]+"  # Ids, times and counts differ from run to run.
        else:
            pattern += re.escape(part)
    return pattern


def _any_prefix_pattern(text: str) -> str:
    """Return a regular expression for the text's first letters, however many."""
    optional_letters = "".join(f"{re.escape(letter)}?" for letter in text[1:])
    return re.escape(text[0]) + optional_letters.replace("\\ ", " ")
