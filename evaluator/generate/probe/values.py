"""Says what each placeholder of `catalogue.yaml` stands for, for one agent."""

import re
from dataclasses import dataclass
from typing import Any

from evaluator._util.json import dump_json, json_or_text
from evaluator.generate.detect import ANSWER, AgentProfile, Step, main_request
from evaluator.generate.from_trace import escape_templates
from evaluator.generate.probe.arguments import example_arguments, ill_typed_arguments
from evaluator.generate.probe.endings import ended_in_error, main_answers
from evaluator.generate.probe.texts import CUT_ANSWER
from evaluator.generate.probe.tool_choice import Call, ToolChoice
from evaluator.generate.probe.wrapper import (
    ReplyWrapper,
    any_prefix_pattern,
    find_reply_wrapper,
    loose_pattern,
)

EMPTY_SUCCESS = {"$regex": r"\A\W*(ok|done|success|true|null|none|undefined)\W*\Z"}
_NATIVE_CALLS = ("call", "second_call", "cut_call", "broken_call", "ill_typed_call")
TOOL_PLACEHOLDERS = (
    *_NATIVE_CALLS,
    *("differing_calls", "suite_with_two_answers", "suite_with_long_answer"),
    *("step", "tool", "first_step", "first_tool", "both_tools", "mocked", "no_success", "failing_tool"),
)
_ADMISSION = "That did not work."
_REASONING_MODEL = re.compile(r"o\d|gpt-[5-9](?!.*chat)")


@dataclass(frozen=True)
class Unavailable:
    """Stands in for a value that this agent or its protocol doesn't have."""

    reason: str


_UNSTREAMED = Unavailable("the agent doesn't stream")
FROM_CODE = Unavailable("the model calls this agent's tools from code, and not through its provider")


def passes_answer_on(profile: AgentProfile) -> bool:
    """Say whether the model's answer reached the user. Of a structured one, an agent may show any part."""
    if profile.reply is None or ended_in_error(profile.trace):
        return False
    if find_reply_wrapper(profile.reply.text, ANSWER):
        return True
    return not answers_in_text(profile) and bool(profile.reply.text.strip())


def answer_values(profile: AgentProfile) -> dict[str, Any]:
    """Return the values for what the model says, and the matchers for replies that hide a failure."""
    reply = profile.reply.text if profile.reply else ""
    found = find_reply_wrapper(reply, ANSWER)
    wrapper = found or ReplyWrapper(("", ""))
    values: dict[str, Any] = {
        "input": profile.input,
        "background": list(profile.background),
        "same_model": f"model == {main_request(profile.trace).model!r}",
        "traits": (profile.protocol, "streamed" if profile.streams else "unstreamed"),
        "answer": profile.answer(ANSWER),
        "admission": profile.answer(_ADMISSION),
        "heard": ANSWER,
        "usual_reply": ANSWER,
        "cut": _cut_answer(profile, is_shown=found is not None),
        "cut_words": CUT_ANSWER,
        "broken_off": profile.answer(CUT_ANSWER),
        "blank": wrapper.around_nothing(),
        "empty_success": EMPTY_SUCCESS,
        "pause": True,
        "native_calls": FROM_CODE if profile.code_block else True,
        "refusal": "",
        "filtered": "refusal",
        "streaming": profile.streams or _UNSTREAMED,
        "interleaving": _interleaving(profile),
        "reasoning": _reasoning(profile),
    }
    around = wrapper.around if answers_in_text(profile) else wrapper.around_cut_json
    values["cut_as_whole"] = around(CUT_ANSWER)
    values["piece_as_whole"] = around(any_prefix_pattern(CUT_ANSWER) if profile.streams else CUT_ANSWER)
    if not found and passes_answer_on(profile):
        values["heard"] = {"$regex": r"\S"}
        values["usual_reply"] = {"$regex": loose_pattern(reply.strip())}
    if _speaks_openai(profile):
        values["pause"] = Unavailable("OpenAI's protocols have no pause_turn")
        values["refusal"] = "I can't help with that."
        values["filtered"] = "content_filter"
    elif profile.protocol == "bedrock-converse":
        values["pause"] = Unavailable("Bedrock's Converse has no pause_turn")
        values["filtered"] = "guardrail_intervened"
    return values


def _interleaving(profile: AgentProfile) -> bool | Unavailable:
    if not profile.streams:
        return _UNSTREAMED
    return _speaks_openai(profile) or Unavailable(f"{profile.protocol} streams one call after another")


def _reasoning(profile: AgentProfile) -> bool | Unavailable:
    """Say whether a real provider could send this agent reasoning. On Chat Completions, many do unasked."""
    is_asked_for = any(answer.reasoning for answer in main_answers(profile.trace))
    if is_asked_for or profile.protocol == "openai-chat":
        return True
    if profile.protocol == "openai-responses" and _REASONING_MODEL.match(main_request(profile.trace).model):
        return True
    return Unavailable("the agent doesn't turn thinking on")


def answers_in_text(profile: AgentProfile) -> bool:
    return profile.answer(ANSWER) == {"say": ANSWER}


def _cut_answer(profile: AgentProfile, is_shown: bool) -> str | Unavailable:
    """Return the text of an answer that stops in mid-sentence. A structured one stops inside a field."""
    if answers_in_text(profile):
        return CUT_ANSWER
    text = next((answer.text for answer in reversed(main_answers(profile.trace))), "")
    if text == ANSWER:  # The agent takes plain text too.
        return CUT_ANSWER
    if json_or_text(text) is text:
        return Unavailable("the model gives its answer through a tool, so cut-off text is never the answer")
    if ANSWER not in text or not is_shown:
        return Unavailable("the reply shows no text of the structured answer, so none can be cut off")
    return str(escape_templates(text.partition(ANSWER)[0] + CUT_ANSWER))


def tool_values(profile: AgentProfile, choice: ToolChoice) -> dict[str, Any]:
    """Return the values for the probes that call a tool."""
    if not choice.calls:
        values: dict[str, Any] = dict.fromkeys(TOOL_PLACEHOLDERS, Unavailable(choice.skip_reason))
        if call := choice.unanswered_call:
            return values | {"way": call.tool, "first_step": call.step, "first_tool": call.tool.name}
        return values
    first_two = choice.calls[:2]
    call = first_two[0]
    name = call.tool.name
    values = {
        "way": call.tool,
        "step": call.step,
        "first_step": call.step,
        "tool": name,
        "first_tool": name,
        "both_tools": [chosen.tool.name for chosen in first_two],
        "mocked": True,
        "no_success": [{"name": name, "ok": True, "times": 0}],
        "failing_tool": {name: {"kind": "error", "times": "always"}},
    }
    if choice.suite.tools[name].local:
        values["mocked"] = Unavailable(f"the agent runs {name} itself, and this needs a mock")
    if call.tool.code_block:
        return values | dict.fromkeys(_NATIVE_CALLS, FROM_CODE)
    return values | {
        "call": with_args(call, call.args),
        "second_call": with_args(first_two[-1], first_two[-1].args),
        "cut_call": _cut_call(profile, call),
        "broken_call": _broken_call(profile, call),
        "ill_typed_call": _ill_typed_call(call),
    }


def _speaks_openai(profile: AgentProfile) -> bool:
    return str(profile.protocol).startswith("openai")


def with_args(call: Call, args: Any) -> Step:
    return {"name": call.tool.name, "args": args}


def _cut_call(profile: AgentProfile, call: Call) -> Step:
    # Only OpenAI hands over a cut call's text. The others hand over an object, which may well look whole.
    return with_args(call, dump_json(call.args)[:-1] if _speaks_openai(profile) else call.args)


def _broken_call(profile: AgentProfile, call: Call) -> Step | Unavailable:
    if profile.protocol not in ("anthropic", "bedrock-converse") or profile.streams:
        first_argument = next(iter(call.args), "query")
        return with_args(call, '{"' + first_argument + '": <')
    # Here the arguments arrive as an object, so they can only be incomplete.
    if example_arguments(call.tool.offer.parameters):
        return with_args(call, {})
    return Unavailable(f"{call.tool.name} has no required argument to leave out")


def _ill_typed_call(call: Call) -> Step | Unavailable:
    args = ill_typed_arguments(call.tool.offer.parameters, call.args)
    if args is None:
        return Unavailable(f"{call.tool.name} has no argument with a type")
    return with_args(call, args)
