"""What the catalogue's <names> stand for, given what the agent was seen to do."""

import re
from typing import Any

from evaluator.explore.probes.arguments import ill_typed, made_arguments
from evaluator.explore.probes.catalogue import Unavailable
from evaluator.explore.probes.frames import Frame, any_start_of
from evaluator.explore.probes.tool_choice import ToolChoice
from evaluator.explore.scouting import ANSWER, AgentProfile
from evaluator.jsontext import dump_json
from evaluator.trace import ModelRequest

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
