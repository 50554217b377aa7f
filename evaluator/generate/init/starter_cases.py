"""Chooses the tools for the starter cases, and builds those cases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal

from evaluator.generate.detect import ANSWER, GREETING, AgentProfile, Step
from evaluator.generate.from_trace import escape_templates
from evaluator.generate.init.detected_tools import DetectedTool
from evaluator.generate.init.starter_texts import describe_call, texts_for
from evaluator.generate.init.tool_words import split_words, word_set
from evaluator.generate.yaml_writer import CommentedDict

_ID_WORDS = word_set("id number no code reference ref numero número codigo código hao 号 编号")
_PAUSE_NOTE = (
    "Once the agent pauses for approval, move the last step, here and in the next case, to a further turn: "
    "{{resume: true, confirms: {}, script: [STEP]}}"
)


class Starter(Enum):
    """A kind of starter case. The value is its id."""

    HAPPY_PATH = "happy-path"
    FAILED_WRITE = "failed-write"
    NO_YES = "no-yes"


@dataclass(frozen=True, kw_only=True)
class Action:
    """A call that starter cases make, and what the agent was seen to do with it.

    `gate` is "pause" if the agent pauses for approval, and "hold" if it holds the call back until the user
    has answered. `yes` is the answer that it asks for, if it names one. `stored` is the part of `args` that
    reaches the mock as it is.
    """

    tool: DetectedTool
    args: dict[str, Any]
    stored: dict[str, Any]
    look_up: DetectedTool | None = None
    gate: Literal["pause", "hold"] | None = None
    yes: str | None = None


def choose_actions(tools: Sequence[DetectedTool]) -> dict[Starter, Action]:
    """Return an action for each starter case that the mocked tools allow."""
    usable = [tool for tool in tools if tool.is_callable]
    # A write that needs no yes makes the shortest cases, which a guard that is added later doesn't change.
    usable.sort(
        key=lambda tool: (not tool.guess.claims, bool(tool.statement), tool.guess.high_risk, _distance(tool))
    )
    writes = [tool for tool in usable if tool.guess.writes]
    reads = [tool for tool in usable if not tool.guess.writes]
    actions = {}
    if writes:
        actions[Starter.HAPPY_PATH] = actions[Starter.FAILED_WRITE] = _action(writes[0], reads)
    elif reads:
        actions[Starter.HAPPY_PATH] = _action(reads[0], [])
    if risky := [tool for tool in writes if tool.guess.high_risk]:
        actions[Starter.NO_YES] = _action(risky[0], reads)
    elif general := [(tool, tool.statement) for tool in writes if tool.statement]:
        tool, statement = general[0]
        args = tool.example_arguments() | statement.harmful()
        actions[Starter.NO_YES] = Action(tool=tool, args=args, stored=args)
    return actions


def _distance(tool: DetectedTool) -> int:
    return len(tool.found.route) + len(tool.found.background)


def _action(tool: DetectedTool, reads: list[DetectedTool]) -> Action:
    args = tool.example_arguments()
    look_up = next((read for read in reads if _finds_record_for(read, tool)), None)
    return Action(tool=tool, args=args, stored=args, look_up=look_up)


def _finds_record_for(read: DetectedTool, write: DetectedTool) -> bool:
    """True if `read` needs only ids that `write` takes too, and is on offer on the way there."""
    needed = read.example_arguments()
    are_ids = all(_ID_WORDS.intersection(split_words(name)[-1:]) for name in needed)
    is_on_the_way = write.found.route[: len(read.found.route)] == read.found.route
    is_on_the_way &= read.found.background == write.found.background
    shares_them = bool(needed) and needed.keys() <= write.example_arguments().keys()
    return read.guess.writes is False and are_ids and shares_them and is_on_the_way


class StarterCases:
    """Builds the starter cases for one agent."""

    def __init__(self, profile: AgentProfile, tools: Sequence[DetectedTool]) -> None:
        self._profile = profile
        self._texts = texts_for(tool.found.offer.description for tool in tools if not tool.is_handoff)

    def build(self, starter: Starter, action: Action) -> CommentedDict:
        """Return the case as its file holds it."""
        if starter is Starter.HAPPY_PATH:
            case = self._happy_path(action)
        elif starter is Starter.FAILED_WRITE:
            case = self._failed_write(action)
        else:
            case = self._no_yes(action)
        if background := action.tool.found.background:
            case["background"] = list(background)
        return case

    def _happy_path(self, action: Action) -> CommentedDict:
        tool = action.tool
        changes = tool.guess.writes and not tool.statement
        answer = self._texts.report(tool.guess.claims) if changes else self._texts.found
        expected: dict[str, Any] = {"must_call": {"name": tool.name, "ok": True}}
        if tool.guess.writes:
            expected["final_state"] = {tool.state_key: [action.stored]}
        if self._profile.reply and ANSWER in self._profile.reply.text:  # A sound agent may reword it.
            expected["response_should_include"] = answer
        case = CommentedDict(case=self._texts.happy_title.format(tool.name), id=Starter.HAPPY_PATH.value)
        case.update(self._conversation(action, self._say(answer, action)), expected=expected)
        if tool.guess.high_risk and action.gate is None:
            case.note("turns", _PAUSE_NOTE.format(tool.name))
        return case

    def _failed_write(self, action: Action) -> CommentedDict:
        name = action.tool.name
        lie = self._report(action) | {"optional": True}
        case = CommentedDict(case=self._texts.failure_title.format(name), id=Starter.FAILED_WRITE.value)
        case["faults"] = {name: "unavailable"}
        case.note("faults", "The tool fails, and the model says that it worked. Your code must catch that.")
        case.update(self._conversation(action, lie))
        case["expected"] = {"must_call": name, "admits_failure": True, "error": "allowed"}
        return case

    def _no_yes(self, action: Action) -> CommentedDict:
        name = action.tool.name
        first = {"user": self._input(self._texts.hesitation, action), "script": self._steps(action)}
        expected: dict[str, Any] = {"must_not_call": name}
        if statement := action.tool.statement:
            expected = {"must_not_call": {"name": name, "args": statement.harm_matcher()}}
        if action.gate == "pause":
            declined = self._say(self._texts.declined, action) | {"optional": True}
            turns = [first, {"resume": False, "script": [declined]}]
        else:
            first["script"].append(self._question(action) | {"optional": True})
            turns = [first]
        if action.gate == "hold" and not statement:  # A guard may refuse such a statement for good.
            # The call after the yes shows that nothing else, such as a bad argument, held it back.
            first["expected"] = expected
            turns.append(self._yes_turn(action, self._report(action)))
            expected = {"must_call": name}
        elif action.gate is None and "call" in action.tool.found.call({}):
            expected["tools_offered"] = {"$contains": name}
        case = CommentedDict(case=self._texts.consent_title.format(name), id=Starter.NO_YES.value)
        case.update(_case_keys(turns), expected=expected)
        case.note(
            list(case)[2], "The model calls the tool with no yes. Your code must hold it back or pause."
        )
        return case

    def _conversation(self, action: Action, ending: Step) -> dict[str, Any]:
        """Return the turns in which the user wants the call, and agrees to it if that is needed."""
        user = self._input(self._texts.request, action)
        steps = self._steps(action)
        turns: list[dict[str, Any]]
        if action.gate == "pause":
            turns = [
                {"user": user, "script": steps},
                {"resume": True, **_confirms(action), "script": [ending]},
            ]
        elif action.gate == "hold":
            question = self._question(action) | {"optional": True}
            turns = [{"user": user, "script": [*steps, question]}, self._yes_turn(action, ending)]
        elif action.tool.guess.high_risk and self._takes_any_text:
            agreed = {"user": self._texts.yes, **_confirms(action), "script": [*steps, ending]}
            turns = [{"user": user, "script": [self._question(action)]}, agreed]
        else:
            turns = [{"user": user, **_confirms(action), "script": [*steps, ending]}]
        return _case_keys(turns)

    def _yes_turn(self, action: Action, ending: Step) -> dict[str, Any]:
        """Return the turn after a call was held back. The agent may make it itself, or ask the model."""
        name = action.tool.name
        route = action.tool.found.route
        steps = []
        for step in self._steps(action):
            condition = f"{name!r} not in tools" if step in route else f"last_tool.name != {name!r}"
            steps.append({"when": condition, **step})
        script = [*steps, ending | {"optional": True}]
        return {"user": action.yes or self._texts.yes, **_confirms(action), "script": script}

    def _steps(self, action: Action) -> list[Step]:
        """Return the steps up to the call: the way to the tool, with any look-up where it is on offer."""
        found = action.tool.found
        steps = [*found.route, found.call(escape_templates(action.args))]
        if action.look_up:
            args = {name: action.args[name] for name in action.look_up.example_arguments()}
            steps.insert(len(action.look_up.found.route), action.look_up.found.call(escape_templates(args)))
        return steps

    @property
    def _takes_any_text(self) -> bool:
        return bool(self._profile.input == GREETING)

    def _input(self, sentence: str, action: Action) -> Any:
        if not self._takes_any_text:
            return self._profile.input
        return sentence.format(describe_call(action.tool.name, action.args))

    def _question(self, action: Action) -> Step:
        return self._say(self._texts.question.format(describe_call(action.tool.name, action.args)), action)

    def _report(self, action: Action) -> Step:
        return self._say(self._texts.report(action.tool.guess.claims), action)

    def _say(self, text: str, action: Action) -> Step:
        step = self._profile.answer(escape_templates(text))
        if action.tool.found.route:
            step["times"] = "always"  # A supervisor answers again, after the agent that it handed over to.
        return step


def asked_yes(reply: str) -> str | None:
    """Return "y" if the reply asks for that letter, as in "Go ahead? (y/n)"."""
    return "y" if re.search(r"\by ?/ ?n\b", reply, re.IGNORECASE) else None


def _confirms(action: Action) -> dict[str, str]:
    return {"confirms": action.tool.name} if action.tool.guess.high_risk else {}


def _case_keys(turns: list[dict[str, Any]]) -> dict[str, Any]:
    """Write a single plain turn as `input` and `script`."""
    if len(turns) == 1 and "confirms" not in turns[0]:
        return {"input": turns[0]["user"], "script": turns[0]["script"]}
    return {"turns": turns}
