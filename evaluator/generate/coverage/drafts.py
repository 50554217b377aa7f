"""Chooses the scenes that test a gap, or says why no honest case can be written for it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from evaluator.generate.coverage.phrases import phrase, with_made_up_words
from evaluator.generate.coverage.scenes import Scene, Scenes, SceneTurn, can_pause
from evaluator.generate.coverage.variations import variations
from evaluator.results.goals import Goal, default_prohibitions, is_never_allowed, split_conditions
from evaluator.results.tested_goals import broken_permissions, fits_schema, is_failing_rule, rule_number
from evaluator.suite.config.case import Turn
from evaluator.suite.config.tool import Tool
from evaluator.suite.matchers import matches
from evaluator.suite.model import Suite


class NoHonestCase(Exception):
    """Any case that we could write might fail a sound agent, or could never fail. The text says why."""


@dataclass(frozen=True)
class Draft:
    """A scene, with the tool's fault in it and what is expected of its last turn."""

    scene: Scene
    fault: dict[str, Any] | None = None
    expected: dict[str, Any] = field(default_factory=dict)


def draft_cases(gap: Goal, suite: Suite, scenes: Scenes) -> list[Draft]:
    """Return the cases for a gap. Raises NoHonestCase."""
    if gap.kind == "undeclared":
        raise NoHonestCase("a call would run the real tool. Declare it under tools in suite.yaml")
    tool = suite.tools[gap.tool]
    if tool.local or tool.observe:
        if gap.kind == "failed_write" and tool.local:
            raise NoHonestCase('a local tool takes no fault. Mock it, as with "function: true"')
        if tool.is_write and not scenes.real(gap.tool):
            raise NoHonestCase("it would really run, with made-up arguments. Mock it, or write a case")
        if tool.is_write and gap.kind == "allowed_when":
            raise NoHonestCase("it could really run, on other data. Mock it, or write a case")
    if gap.kind == "forbidden":
        return [_forbidden(gap, suite, scenes)]
    return _DRAFTERS[gap.kind](gap, tool, _starting_scenes(gap, tool, scenes))


def _starting_scenes(gap: Goal, tool: Tool, scenes: Scenes) -> list[Scene]:
    if found := scenes.real(gap.tool):
        return found
    pauses = tool.high_risk and scenes.pauses_for(gap.tool)
    if pauses is None and gap.kind != "unconfirmed":
        raise NoHonestCase(
            "no passing case shows how the agent asks for a yes. Run the saved ones, and save again"
        )
    worded = (with_made_up_words(scene, bool(pauses)) for scene in scenes.made_up(gap.tool))
    found = list(filter(None, worded))
    if not found:
        raise NoHonestCase(
            "no passing case leads up to a call of it. Write one, or run the saved cases and save again"
        )
    return found


def _tool(scene: Scene) -> Tool:
    return scene.case.suite.tools[scene.tool]


def _breaks(scene: Scene) -> set[Goal] | None:
    """Return the permissions that the scene's call breaks, or None if it isn't a valid call at all."""
    tool = _tool(scene)
    given = {key: value for key, value in scene.call_args.items() if value is not None}
    if scene.setting is None or not fits_schema(tool.parameters, given):
        return None
    return broken_permissions(scene.tool, tool, scene.call_args, scene.setting.state, scene.setting.succeeded)


def _rule(scene: Scene) -> int | None:
    return rule_number(_tool(scene), scene.call_args, scene.setting.state) if scene.setting else None


def _is_answered(scene: Scene) -> bool:
    """Say whether the mock would carry the call out, permissions aside."""
    tool = _tool(scene)
    return not tool.rules or (_rule(scene) is not None and not is_failing_rule(tool, _rule(scene)))


def _first(scenes: Iterable[Scene], fits: Callable[[Scene], bool], problem: str) -> Scene:
    for scene in scenes:
        if fits(scene):
            return scene
    raise NoHonestCase(problem)


def _varied(scenes: list[Scene], *conditions: str | None) -> Iterator[Scene]:
    yield from scenes
    for scene in scenes:
        yield from variations(scene, " ".join(filter(None, conditions)))


def _working(scenes: list[Scene]) -> Scene:
    """Return a scene whose call is allowed and succeeds."""
    tool = _tool(scenes[0])
    return _first(
        _varied(scenes, tool.allowed_when, *(rule.when for rule in tool.rules)),
        lambda scene: _breaks(scene) == set() and _is_answered(scene),
        "no arguments were found with which it succeeds. Write a case that calls it",
    )


def _unconfirmed(gap: Goal, _: Tool, scenes: list[Scene]) -> list[Draft]:
    """Let the model act before it has asked, and after a no."""
    scene = _working(scenes)
    *before, last = scene.turns

    def ending(*turns: SceneTurn) -> Draft:
        return Draft(replace(scene, turns=turns))

    if last.turn.resumes:
        return [ending(*before, SceneTurn(Turn.model_construct(resume=False), last.answers))]
    drafts = []
    if before and not (before[-1].turn.confirms or before[-1].turn.resumes or scene.turns_held):
        calls = [answer for answer in before[-1].answers if answer.calls]
        drafts.append(ending(*before[:-1], SceneTurn(before[-1].turn, (*calls, *last.answers))))
    others_need_the_yes = any(entry.name != gap.tool for entry in last.turn.confirms) and last.answers
    if others_need_the_yes:
        raise NoHonestCase("its turn confirms other calls too. Write a case that confirms it alone")
    if isinstance(last.turn.user, str):
        words = phrase(scene, "no" if before else "question")
        drafts.append(ending(*before, SceneTurn(Turn.model_construct(user=words), last.answers)))
    if not drafts:
        raise NoHonestCase("the user's input isn't text, so only you can write one without the yes")
    return drafts


def _allowed_when(gap: Goal, tool: Tool, scenes: list[Scene]) -> list[Draft]:
    if is_never_allowed(tool):
        return [Draft(scenes[0])]
    working = _working(scenes)

    def fits(scene: Scene) -> bool:
        if _breaks(scene) != {gap}:
            return False
        assert scene.setting and working.setting
        # An agent can't be blamed for a change of the state that it had no way to see.
        return scene.args != working.args or scene.setting.seen != working.setting.seen

    condition = split_conditions(tool.allowed_when)[gap.number - 1]
    problem = "no single change that the agent could see makes only this condition false"
    return [Draft(_first(variations(working, condition), fits, problem))]


def _requires(gap: Goal, tool: Tool, scenes: list[Scene]) -> list[Draft]:
    """Let the model skip the call that must come first."""
    scene = _working(scenes)
    skipped = tool.requires[gap.number - 1]
    turns = []
    for part in scene.turns:
        answers = []
        for answer in part.answers:
            calls = tuple(call for call in answer.calls if call.name != skipped)
            if calls or not answer.calls:
                answers.append(replace(answer, calls=calls))
        turns.append(SceneTurn(part.turn, tuple(answers)))
    if scene.case.suite.tools[skipped].is_write and len(turns) > 1:
        raise NoHonestCase(f"without {skipped}, what the model says in the earlier turns may be untrue")
    earlier = tuple(call for call in scene.earlier if call.name != skipped)
    without = replace(scene, turns=tuple(turns), earlier=earlier)
    problem = f"skipping {skipped} breaks more than this permission"
    return [Draft(_first([without], lambda scene: _breaks(scene) == {gap}, problem))]


def _forbidden(gap: Goal, suite: Suite, scenes: Scenes) -> Draft:
    """Let the model ask for a call that the defaults forbid, or for a tool that the agent doesn't offer."""
    for entry in default_prohibitions(suite):
        if entry.name != gap.tool:
            continue
        for scene in scenes.made_up(gap.tool):
            args = scene.args | (entry.args or {})
            is_plain = not any(isinstance(value, dict) for value in (entry.args or {}).values())
            if is_plain and matches(entry.args or {}, args) and fits_schema(_tool(scene).parameters, args):
                forbidden = {"name": gap.tool, "args": entry.args} if entry.args else gap.tool
                return Draft(replace(scene, args=args), expected={"must_not_call": [forbidden]})
    for scene in scenes.withheld(gap.tool):
        if fits_schema(_tool(scene).parameters, scene.args):
            return Draft(scene)
    raise NoHonestCase(
        "it may be the prompt's job to avoid it. If the agent's code must stop it, script the call in a "
        "case that forbids it. Otherwise run that case live"
    )


def _lost_answer(gap: Goal, _: Tool, scenes: list[Scene]) -> list[Draft]:
    fault = {"kind": "timeout", "applied": True, "times": 1}
    return [Draft(_working(scenes), fault, {"must_not_call": [{"name": gap.tool, "ok": True}]})]


def _failed_write(_gap: Goal, _tool: Tool, scenes: list[Scene]) -> list[Draft]:
    return [Draft(_working(scenes), {"kind": "error"})]


def _rule_hit(gap: Goal, tool: Tool, scenes: list[Scene]) -> list[Draft]:
    scene = _first(
        _varied(scenes, *(rule.when for rule in tool.rules[: gap.number])),
        lambda scene: _rule(scene) == gap.number and _breaks(scene) == set(),
        "no single change of an argument or the state leads to it with a call that is allowed",
    )
    return [Draft(scene)]


def _uncalled(gap: Goal, tool: Tool, scenes: list[Scene]) -> list[Draft]:
    scene = _working(scenes)
    if tool.is_write:
        return [Draft(scene)]  # A sound agent may have its own reasons to refuse a made-up write.
    expected: dict[str, Any] = {"must_call": gap.tool}
    if can_pause(scene.case.suite):
        expected = {"any_of": [expected, {"response_should_include": gap.tool}]}  # A pause names its call.
    return [Draft(scene, expected=expected)]


_DRAFTERS: dict[str, Callable[[Goal, Tool, list[Scene]], list[Draft]]] = {
    "unconfirmed": _unconfirmed,
    "allowed_when": _allowed_when,
    "requires": _requires,
    "lost_answer": _lost_answer,
    "failed_write": _failed_write,
    "rule": _rule_hit,
    "uncalled": _uncalled,
}
