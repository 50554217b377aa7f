"""Writes a draft as an ordinary case."""

from pathlib import Path
from typing import Any

from evaluator.generate.coverage.drafts import Draft
from evaluator.generate.coverage.scenes import Scene, SceneTurn, asking_for
from evaluator.generate.from_trace import answer_to_step, neutral_reply
from evaluator.generate.hooks import hooks_from
from evaluator.generate.sweep.expectations import call_limit
from evaluator.generate.yaml_writer import CommentedDict
from evaluator.trace import ModelRequest, Reply, ToolCall

# What the case keeps of the one that it starts from, beside its hooks.
_KEPT_KEYS = ("context", "tools", "leaks", "timeout", "background")
# The defaults that describe another conversation.
_DROPPED_DEFAULTS = ("expected", "faults", "tolerate", "advice", "skip", "trials")
# With one of these tolerated, a failure that is handled badly would pass.
_NEVER_TOLERATED = ("hidden_tool_error", "empty_reply", "fault_not_fired")


def case_document(draft: Draft, name: str, title: str, advice: str, folder: Path) -> CommentedDict:
    """Return the case for a file in `folder`."""
    scene = draft.scene
    case = scene.case
    document = CommentedDict(id=name, case=title, role="regression", tags=["coverage"], advice=advice)
    document.note("id", f'Made by agent-eval coverage, from the case "{case.id}".')
    tolerated = [check for check in case.config.tolerate if check not in _NEVER_TOLERATED]
    if scene.is_made_up:
        document.review(
            "turns", f"No passing case calls {scene.tool}, so this is made up. Make it realistic."
        )
        tolerated += ["fault_not_fired"] if draft.fault else []
    dropped = [key for key in _DROPPED_DEFAULTS if key in case.suite.defaults]
    precondition = case.document.get("precondition") or {}
    optional = {
        "without_defaults": list(dict.fromkeys([*dropped, *case.config.without_defaults])),
        "tolerate": tolerated,
        **hooks_from(case, folder),
        # The changes come last, so that they win over a mapping that holds them.
        "precondition": {key: precondition[key] for key in precondition if key not in scene.changes}
        | scene.changes,
        "faults": {scene.tool: draft.fault} if draft.fault else None,
    }
    document.update({key: case.document[key] for key in _KEPT_KEYS if key in case.document})
    document.update({key: value for key, value in optional.items() if value})
    document.update(
        model="scripted",
        turns=_turns(draft),
        script=[_closing_step(scene)],
        expected={"max_tool_calls": call_limit(len(scene.trace.of(ToolCall)))},
    )
    return document


def _turns(draft: Draft) -> list[dict[str, Any]]:
    scene = draft.scene
    parts = list(scene.turns)
    # After a pause, the call that goes ahead was asked for in the turn before.
    asking = len(parts) - 1 - scene.turns_held
    while parts[asking].turn.resumes and not parts[asking].answers and not _asks_after_resume(scene, asking):
        asking -= 1
    parts[asking] = SceneTurn(
        parts[asking].turn, (*parts[asking].answers, asking_for(scene.tool, scene.args))
    )
    turns = [_turn(part, scene) for part in parts]
    for number, turn in enumerate(turns, 1):
        is_silent = any(not reply.text.strip() for reply in scene.trace.of(Reply, number))
        turn["expected"] = {"error": "any" if is_silent else "allowed"}
    turns[-1]["expected"] |= draft.expected
    return turns


def _asks_after_resume(scene: Scene, index: int) -> bool:
    """Say whether, in the case that passed, the model asked for the scene's call in this turn."""
    call = next((call for call in scene.trace.of(ToolCall) if call.name == scene.tool), None)
    return bool(call and call.round and scene.trace.events[call.round - 1].turn == index + 1)


def _turn(part: SceneTurn, scene: Scene) -> dict[str, Any]:
    turn = part.turn
    written: dict[str, Any] = {"resume": turn.resume} if turn.resumes else {"user": turn.user}
    if turn.confirms:
        # The scene's arguments may have been varied, and the user agrees to them as they are now.
        written["confirms"] = [
            {"name": entry.name, "args": entry.args}
            if entry.args and entry.name != scene.tool
            else entry.name
            for entry in turn.confirms
        ]
    if part.answers:
        # A sound agent may stop before the model has had its say.
        written["script"] = [answer_to_step(answer) | {"optional": True} for answer in part.answers]
    return written


def _closing_step(scene: Scene) -> dict[str, Any]:
    """Return what the model says after the call. It claims nothing, whatever came of that."""
    step: dict[str, Any] = {"say": neutral_reply(scene.trace), "times": "always", "optional": True}
    if any(request.schema and not request.background for request in scene.trace.of(ModelRequest)):
        step["json"] = {}
    return step
