"""The catalogue's probes as case documents for one agent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from evaluator._util.json import dump_json
from evaluator.generate.detect import ANSWER, AgentProfile
from evaluator.generate.probe.tool_choice import ToolChoice, ill_typed, made_arguments
from evaluator.trace import ModelRequest

# The catalogue's probes as case documents for one agent.


_USUAL_REQUESTS = (1, 10)


@dataclass(frozen=True)
class Unavailable:
    """In place of a value that this agent or its protocol has none for."""

    reason: str


class _Unmet(Exception):
    """Holds the reason."""


def read_catalogue() -> list[dict[str, Any]]:
    text = Path(__file__).with_name("catalogue.yaml").read_text(encoding="utf-8")
    probes: list[dict[str, Any]] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return probes


def document_of(probe: dict[str, Any], values: Mapping[str, Any], skip: str | None = None) -> dict[str, Any]:
    """`values` also has the `input`, `traits`, and the `side_steps` that answer so many `side_requests`."""
    probe = dict(probe)
    for trait, keys in probe.pop("for", {}).items():
        probe |= keys if trait in values["traits"] else {}
    skip = skip or probe.get("skip")
    head = {"id": probe["id"], "case": probe["case"], "tags": ["probe"], "input": values["input"]}
    try:
        filled = _filled(probe, values)
    except _Unmet as unmet:
        skip = skip or str(unmet)
    if skip:
        return {**head, "skip": skip, "expected": {"error": False}}
    filled.pop("needs", None)
    least, most = filled.pop("requests", _USUAL_REQUESTS)
    counted = {"model_calls": {"$gte": least, "$lte": most + values["side_requests"]}}
    return {
        **head,
        "model": "scripted",
        **filled,
        "script": [*values["side_steps"], *filled["script"]],
        "expected": {**counted, **filled["expected"]},
    }


def _filled(value: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        pairs = ((key, _filled(item, values)) for key, item in value.items())
        return {key: item for key, item in pairs if item is not None}
    if isinstance(value, list):
        return [_filled(item, values) for item in value]
    if isinstance(value, str) and value.startswith("<"):
        value = values[value.strip("<>")]
        if isinstance(value, Unavailable):
            raise _Unmet(value.reason)
    return value


# What an agent puts around the model's text when all is well, such as a prefix or JSON.
#
# A reply that has the same frame around cut-off text gives no sign that anything went wrong, in any language.


# Ids, times and counts differ from run to run.
_WORD = re.compile(r"([A-Za-z0-9_.:+-]+|\s+)")
_CHANGING = r"[\w.:+-]+"


@dataclass(frozen=True)
class Frame:
    """`pieces` are regular expressions for the text before, between and after the model's."""

    pieces: tuple[str, ...]

    def around(self, body: str) -> dict[str, str]:
        return {"$regex": rf"\A\s*{body.join(self.pieces)}\s*\Z"}

    def around_nothing(self) -> dict[str, str]:
        """Also where nothing is written as None, or a JSON string gives way to null."""
        pieces = tuple(re.sub(r'^"|"$', '"?', piece) for piece in self.pieces)
        return Frame(pieces).around(r"\s*(None|null|nil|undefined|\[\])?\s*")


def frame_of(reply: str, answer: str) -> Frame | None:
    """None if the reply doesn't hold the answer."""
    pieces = re.split(r"\s+".join(map(re.escape, answer.split())), reply.strip(), flags=re.IGNORECASE)
    return Frame(tuple(map(_loosely, pieces))) if len(pieces) > 1 else None


def _loosely(text: str) -> str:
    return "".join(
        r"\s*" if part.isspace() else _CHANGING if re.search("[0-9]", part) else re.escape(part)
        for part in _WORD.split(text)
    )


def any_start_of(text: str) -> str:
    """A regular expression for the text's first letters, however many."""
    return re.escape(text[0]) + "".join(f"{re.escape(letter)}?" for letter in text[1:]).replace("\\ ", " ")


# What the catalogue's <names> stand for, given what the agent was seen to do.


CUT = "Follow these steps and then"
EMPTY_SUCCESS = {"$regex": r"\A\W*(ok|done|success|true|null|none|undefined)\W*\Z"}
_OF_A_TOOL = (
    *("call", "tool", "first_call", "first_tool", "second_call", "both_tools", "mocked"),
    *("cut_call", "broken_call", "ill_typed_call", "no_success", "failing_tool"),
)


def request_values(seen: AgentProfile) -> dict[str, Any]:
    """Requests beside the loop's, such as one for a title, are told apart by their model or system prompt."""

    def system(request: ModelRequest) -> str:
        return "\n".join(each.text for each in seen.trace.history(request) if each.role == "system")

    requests = seen.trace.of(ModelRequest)
    main = max(requests, key=lambda request: len(request.tools))
    sides = []
    for request in requests:
        opening = re.split(r"[\d\n]", system(request).strip())[0][:60]
        if request.model != main.model:
            sides.append(f"model == {request.model!r}")
        elif opening not in system(main):
            sides.append(f"{opening!r} in system")
        elif system(main) and not system(request):
            sides.append("system == ''")
    return {
        "side_steps": [{"when": when, "say": ANSWER, "times": "always"} for when in dict.fromkeys(sides)],
        "side_requests": len(sides),
        "one_request": {"$lte": 1 + len(sides)},
        "same_model": f"model == {main.model!r}",
    }


def answer_values(seen: AgentProfile, frame: Frame) -> dict[str, Any]:
    on_openai = str(seen.protocol).startswith("openai")
    return {
        "traits": (seen.protocol, "streamed" if seen.streams else "unstreamed"),
        "answer": ANSWER,
        "cut": CUT,
        "cut_as_whole": frame.around(CUT),
        "piece_as_whole": frame.around(any_start_of(CUT) if seen.streams else CUT),
        "blank": frame.around_nothing(),
        "empty_success": EMPTY_SUCCESS,
        "pause": Unavailable("OpenAI's protocols have no pause_turn") if on_openai else True,
        "refusal": "I can't help with that." if on_openai else "",
        "filtered": "content_filter" if on_openai else "refusal",
    }


def tool_values(seen: AgentProfile, choice: ToolChoice) -> dict[str, Any]:
    if not choice.calls:
        values: dict[str, Any] = dict.fromkeys(_OF_A_TOOL, Unavailable(choice.why_none))
        if choice.dropped:
            values |= {"first_call": choice.dropped, "first_tool": choice.dropped["name"]}
        return values
    call, name = choice.calls[0], choice.calls[0]["name"]
    own = choice.suite.tools[name].local

    def with_args(args: Any, lack: str = "") -> Any:
        return Unavailable(f"{name} has no {lack}") if args is None else {"name": name, "args": args}

    # Only OpenAI hands over a cut call's text. The others hand over an object, which may well look whole.
    cut = dump_json(call["args"])[:-1] if str(seen.protocol).startswith("openai") else call["args"]
    broken: Any = '{"' + next(iter(call["args"]), "query") + '": <'
    if seen.protocol == "anthropic" and not seen.streams:
        broken = {} if made_arguments(choice.schema) else None
    return {
        **dict.fromkeys(("call", "first_call"), call),
        **dict.fromkeys(("tool", "first_tool"), name),
        "second_call": choice.calls[:2][-1],
        "both_tools": [each["name"] for each in choice.calls[:2]],
        "mocked": Unavailable(f"the agent runs {name} itself, and this needs a mock") if own else True,
        "cut_call": with_args(cut),
        "broken_call": with_args(broken, "required argument to leave out"),
        "ill_typed_call": with_args(ill_typed(choice.schema, call["args"]), "argument with a type"),
        "no_success": [{"name": name, "ok": True, "times": 0}],
        "failing_tool": {name: {"kind": "error", "times": "always"}},
    }
