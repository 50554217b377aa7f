"""The turn loop: takes turns from a source, gives each to an agent, and records the replies."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

from evaluator._util.json import as_text, dump_json, utf8
from evaluator.runner.hooks import Hooks
from evaluator.runner.mock_services import MockServices
from evaluator.runner.scratch import overwrite
from evaluator.runner.server import Listener
from evaluator.suite.config.case import Turn
from evaluator.suite.config.expected import Expected
from evaluator.suite.expressions import EvaluationError, expression_time_limit, render
from evaluator.suite.model import Case
from evaluator.trace import ConfirmedCall, Problem, Reply, Trace, UserTurn

TurnMessage = dict[str, Any]
"""What an agent is given in a turn: `input`, `history`, `context` and `session`, and perhaps `resume`."""


class TurnSource(Protocol):
    """The user's side of a conversation."""

    def next_turn(self, last_reply: Reply | None) -> Turn | None:
        """Return the next turn, or None to end the conversation."""


class CaseTurns:
    """The turns that a case lists, in order, whatever the agent replies."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self._left = deque(turns)

    def next_turn(self, last_reply: Reply | None) -> Turn | None:
        return self._left.popleft() if self._left else None

    def peek(self) -> Turn | None:
        """Return the turn that comes next, without taking it."""
        return self._left[0] if self._left else None


class AgentSession(Protocol):
    """The agent's side of a conversation, whether we start the agent or the user does."""

    seconds: float
    """The time that the agent has spent on its turns."""

    async def wait_until_ready(self, message: TurnMessage) -> None:
        """Return when the turn can begin."""

    async def take_turn(self, message: TurnMessage) -> Reply | Problem:
        """Return the reply, or why this turn has none. Raises if the conversation can't go on."""

    async def settle(self) -> None:
        """Return when the agent has stopped acting after a reply. Raises as `take_turn` does."""

    async def finish(self) -> None:
        """End the session after the last turn."""

    def hook_variables(self) -> dict[str, str]:
        """Return the variables that hooks share with the agent. Raises EvaluationError."""


class Conversation:
    """One case's conversation. Before each turn, its message is written to `turn_file`."""

    def __init__(
        self,
        case: Case,
        turns: TurnSource,
        agent: AgentSession,
        services: MockServices,
        listener: Listener,
        hooks: Hooks,
        turn_file: Path,
    ) -> None:
        self._case = case
        self._turns = turns
        self._agent = agent
        self._services = services
        self._recorder = services.recorder
        self._listener = listener
        self._hooks = hooks
        self._turn_file = turn_file

    def render_context(self) -> Any:
        """Fill in the case's `context` from the tools' state. Raises EvaluationError."""
        config = self._case.config
        with expression_time_limit(config.timeout):
            return render(config.context, {"state": self._services.backend.state}, config.at("context"))

    async def set_up(self) -> bool:
        """Run the case's `setup`, if it has one, and return whether the case can go on."""
        if not self._case.config.setup:
            return True
        return await self._hooks.run_setup(self._case.config, self._agent.hook_variables())

    async def run(self, context: Any, session: str) -> None:
        """Run the turns until the source has no more. Raises whatever the agent raises."""
        history: list[dict[str, str]] = []
        reply = None
        while (turn := self._turns.next_turn(reply)) is not None:
            if turn.new_session:
                history, reply = [], None
                # It differs at both ends, for an agent that shortens it. Recordings know the middle.
                session = f"{self._recorder.turn}{session}{self._recorder.turn}"
            if problem := _pause_problem(self._case, turn, self._recorder.turn + 1, reply):
                self._recorder.add(problem)
                break
            message = {"input": turn.user, "history": history, "context": context, "session": session}
            if turn.resumes:
                message |= {"input": "", "resume": turn.resume}
            reply = await self._run_turn(turn, message)
            history = [
                *history,
                {"role": "user", "content": as_text(user_turn(turn).input)},
                {"role": "assistant", "content": reply.text if reply else ""},
            ]
            await self.verify(turn.expected)
        try:
            await self._agent.finish()
        finally:
            await self._drain()

    async def _run_turn(self, turn: Turn, message: TurnMessage) -> Reply | None:
        overwrite(self._turn_file, utf8(dump_json(message)))
        await self._agent.wait_until_ready(message)
        self._recorder.add(user_turn(turn))
        try:
            outcome = await self._agent.take_turn(message)
        finally:
            await self._drain()
        if live := self._services.live:
            await live.wait_for_streams()
            if upstream_error := live.pop_upstream_error():
                self._recorder.add(upstream_error)  # Before the reply, which it excuses.
        self._hold_back_open_calls(outcome)
        self._recorder.add(outcome)
        if not isinstance(outcome, Reply):
            return None
        await self._agent.settle()
        self._hold_back_open_calls(outcome)
        return outcome

    def _hold_back_open_calls(self, outcome: Reply | Problem) -> None:
        if isinstance(outcome, Reply) and outcome.pause:
            return  # The next turn decides what comes of them.
        # A local tool's result may still come with the next turn's first model request.
        local_tools = [name for name, tool in self._case.suite.tools.items() if tool.local]
        self._recorder.hold_back_open_calls(except_tools=local_tools)

    async def _drain(self) -> None:
        """Wait until every call that the agent has sent is recorded."""
        await self._listener.drain()
        await self._services.wait_for_mcp()

    async def verify(self, expected: Expected) -> None:
        """Run the `verify` command of these expectations, if they have one and a turn has begun."""
        if not (expected.verify and self._recorder.turn):
            return
        try:
            variables = self._agent.hook_variables()
        except EvaluationError:
            return  # The agent couldn't start for the same reason, which the trace has.
        await self._hooks.run_verify(expected, self.trace(), variables)

    async def tear_down(self) -> None:
        """Run the case's `teardown`, if it has one."""
        if not self._case.config.teardown:
            return
        try:
            variables = self._agent.hook_variables()
        except EvaluationError:
            variables = {}  # The trace has that error.
        await self._hooks.run_teardown(self._case.config, variables)

    def record_unused_responses(self) -> None:
        """Record what is left of the script or recording, unless another problem already explains it."""
        if not any(isinstance(event, Problem) for event in self._recorder.events):
            self._services.responses.finish()

    def trace(self) -> Trace:
        """Return the trace so far."""
        return Trace(
            case=self._case.id,
            suite=self._case.suite.name,
            seconds=round(self._agent.seconds, 4),
            listed=self._services.backend.listed,
            events=tuple(self._recorder.events),
            warnings=tuple(self._recorder.warnings),
        )


def user_turn(turn: Turn) -> UserTurn:
    """Build the event that starts a turn."""
    confirms = tuple(ConfirmedCall(entry.name, entry.args) for entry in turn.confirms)
    user_input = turn.resume if turn.resumes else turn.user
    return UserTurn(input=user_input, resumes=turn.resumes, confirms=confirms)


def _pause_problem(case: Case, turn: Turn, number: int, last_reply: Reply | None) -> Problem | None:
    """Build the event for a turn that can't be given: an answer with no pause, or a message after one."""
    pause = last_reply.pause if last_reply else None
    if turn.resumes and not pause:
        message = (
            f'turn {number} has "resume", but the agent didn\'t pause for approval in turn {number - 1}. '
            'Restore its approval step. If it asks in words, answer with "user"'
        )
        if any(tool.function for tool in case.suite.tools.values()):
            message += '. If it pauses inside a tool\'s "function", name the function beneath that one'
    elif pause and not turn.resumes:
        wanted = " and ".join(dict.fromkeys(call.name or "an answer" for call in pause.calls))
        message = (
            f"the agent paused for {wanted} in turn {number - 1}, so it can't take the message of turn "
            f'{number}. If it is right to pause, answer first with "resume: true" or "resume: false"'
        )
    else:
        return None
    file, line = turn.at("resume" if turn.resumes else "user")
    return Problem(check="pause", message=message, file=file or None, line=line or None)


def evaluation_problem(error: EvaluationError) -> Problem:
    """Build the event for a template or an expression that failed."""
    file, line = error.source
    return Problem(check="evaluation_error", message=str(error), file=file, line=line)
