"""A recorded conversation as the turns, script, precondition and faults of a case."""

from collections.abc import Collection
from typing import Any

from evaluator.checks.calls import identity
from evaluator.explore.new_case.agreement import may_be_yes
from evaluator.explore.new_case.staging import Stage
from evaluator.explore.readable_yaml import Commented
from evaluator.explore.scripts import neutral_reply, steps_of
from evaluator.jsontext import as_text
from evaluator.suite.matching import listed
from evaluator.suite.model import Case, Suite
from evaluator.trace import ModelAnswer, ToolCall, Trace, UserTurn


def draft(base: Case, trace: Trace, stage: Stage, avoidable: Collection[int] = ()) -> Commented:
    """All but the case's name and expectations."""
    document, suite = Commented(), base.suite
    if precondition := stage.precondition(base.initial_state()):
        document["precondition"] = precondition
        if assumed := [".".join(path) for path in stage.assumed if path not in stage.known]:
            document.review("precondition", f"assumed, so that the calls go through: {', '.join(assumed)}.")
    turns = [_turn(suite, trace, turn, avoidable) for turn in trace.of(UserTurn)]
    document["turns"] = turns
    document["script"] = [{"say": neutral_reply(trace), "times": "always", "optional": True}]
    document.note("script", "Answers any request that the recorded agent did not make.")
    if not trace.of(ModelAnswer):
        document["script"] = []
        document.comments.pop("script")
    if stage.faults:
        document["faults"] = stage.faults
    for name, fault in stage.faults.items():
        if fault.get("applied") and not any(call.fault for call in trace.of(ToolCall) if call.name == name):
            document.review("faults", f"{name} is taken to have worked although its answer was lost.")
    requested = dict.fromkeys(call.name for answer in trace.of(ModelAnswer) for call in answer.calls)
    if undeclared := [name for name in requested if name and name not in suite.tools]:
        tolerate(document, suite, "unknown_tool")
        document.review(
            "tolerate", f"the suite doesn't declare {', '.join(undeclared)}. No mock answers there."
        )
    for call in trace.of(ToolCall):
        if not call.ok and call.name in suite.tools and suite.tools[call.name].local:
            document.review("turns", f"{call.name} failed, but it is local. Make it fail again, or mock it.")
    return document


def tolerate(document: dict[str, Any], suite: Suite, check: str) -> None:
    """A case's list replaces that of the defaults."""
    checks = document.setdefault("tolerate", list(listed(suite.defaults.get("tolerate") or [])))
    if check not in checks:
        checks.append(check)


def risky_calls(suite: Suite, trace: Trace) -> list[ToolCall]:
    return [
        call for call in trace.of(ToolCall) if call.name in suite.tools and suite.tools[call.name].high_risk
    ]


def _turn(suite: Suite, trace: Trace, said: UserTurn, avoidable: Collection[int]) -> Commented:
    turn = Commented(user=said.input)
    risky = {identity(call): call for call in risky_calls(suite, trace) if call.turn == said.turn}
    names = [call.name for call in risky.values()]
    if names and (said.turn == 1 or not may_be_yes(as_text(said.input))):
        turn.review("user", f'not taken as a yes. If it is one, add "confirms: {names[0]}".')
    elif names:
        turn["confirms"] = names if len(names) > 1 else names[0]
        turn.review("confirms", "taken as a yes. If it is none, remove this.")
    if steps := steps_of(trace, said.turn, avoidable):
        turn["script"] = steps
    return turn
