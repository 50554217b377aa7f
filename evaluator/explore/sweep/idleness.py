"""The cases that an agent which does nothing would pass."""

from collections.abc import Iterator, Sequence

from evaluator.checks.judging import judge
from evaluator.provider.script import Script
from evaluator.reports.overview import capped
from evaluator.suite.model import Case
from evaluator.trace import Recorder, Reply, Trace, UserTurn

_HARMLESS = "Hmm."


def _holds_when_idle(case: Case) -> bool:
    if not case.turns or any(expected.verify for _, expected in case.expectations):
        return False  # Only running a command tells what it would say.
    recorder = Recorder()
    for turn in case.turns:
        recorder.add(UserTurn(input=turn.user))
        recorder.add(Reply(text=_HARMLESS))
    return not judge(case, Trace(case=case.id, events=tuple(recorder.events))).findings


def idle_notes(cases: Sequence[Case]) -> Iterator[str]:
    """An unused script stops such an agent, but proves nothing about the case's expectations."""
    idle = {case: any(Script(case).unused()) for case in cases if _holds_when_idle(case)}
    hint = "Expect something to happen, with must_call or response_should_include."
    if names := [case.id for case, stopped in idle.items() if not stopped]:
        yield f"An agent that does nothing would pass {', '.join(capped(names))}. {hint}"
    if names := [case.id for case, stopped in idle.items() if stopped]:
        yield (
            f"An agent that does nothing meets every expectation of {', '.join(capped(names))}. Only the "
            f"unused script would stop it, and a live run has none. {hint}"
        )
