"""The turns of a case whose agent someone else runs: where each begins and ends, and what it replied."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evaluator.agents.launcher import Launcher
from evaluator.jsontext import as_text, dump_json, utf8
from evaluator.runner.hooks import run_verify
from evaluator.runner.overhearing import ends_with_user_input, whole_answers
from evaluator.runner.world import MockServices
from evaluator.suite.keys.expected import Expected
from evaluator.suite.model import Case
from evaluator.trace import Problem, Reply, Trace, UserTurn


class TurnTracker:
    """A turn begins with the first request after the last reply, so time spent before that isn't counted.

    `variables` are what `verify` gets besides our own environment.
    """

    def __init__(
        self,
        case: Case,
        services: MockServices,
        launcher: Launcher,
        scratch: Path,
        variables: Mapping[str, str],
    ) -> None:
        self._case = case
        self._services = services
        self._recorder = services.recorder
        self._launcher = launcher
        self._scratch = scratch
        self._variables = variables
        self._history: list[dict[str, str]] = []
        self._turns_done = 0
        self._turn_began = self._seconds = 0.0
        self.context: Any = {}
        self.overheard = False

    @property
    def done(self) -> bool:
        return self._turns_done == len(self._case.turns)

    @property
    def input(self) -> Any:
        """Of the turn that has no reply yet."""
        return None if self.done else self._case.turns[self._turns_done].user

    def trace(self) -> Trace:
        return Trace(
            case=self._case.id,
            suite=self._case.suite.name,
            seconds=round(self._seconds, 4),
            listed=self._services.backend.listed,
            events=tuple(self._recorder.events),
        )

    def write_turn(self) -> dict[str, Any]:
        message = {
            "input": self.input,
            "history": self._history,
            "context": self.context,
            "session": self._scratch.name,
        }
        Path(self._variables["AGENT_EVAL_TURN"]).write_bytes(utf8(dump_json(message)))
        return message

    def opens_next_turn(self, model_request: bytes) -> bool:
        turn, turns = self._recorder.turn, self._case.turns
        if turn in (self._turns_done, len(turns)) or not ends_with_user_input(
            model_request, turns[turn].user
        ):
            return False
        # Where two turns have the same text, a retry mustn't be taken for the second.
        answers = whole_answers(self._recorder.events, turn)
        repeats = as_text(turns[turn - 1].user).strip().endswith(as_text(turns[turn].user).strip())
        return not repeats or bool(answers and not answers[-1].calls)

    def begin_turn(self) -> None:
        """Does nothing in the middle of a turn, or after the last."""
        if self._recorder.turn == self._turns_done and not self.done:
            self._turn_began = self._recorder.add(UserTurn(input=self.input)).at

    async def end_turn(self, reply: Reply | None) -> None:
        """With no reply, the model's last text stands for it."""
        turn, last_heard = self._case.turns[self._turns_done], self._recorder.events[-1].at
        local_tools = [name for name, tool in self._case.suite.tools.items() if tool.local]
        self._recorder.abandon_requests(sparing=local_tools)
        texts = [each.text for each in whole_answers(self._recorder.events, self._recorder.turn) if each.text]
        if reply:
            last_heard = self._recorder.add(reply).at
        elif texts:
            self.overheard, reply = True, self._recorder.add(Reply(text=texts[-1]))
            vars(reply)["at"] = last_heard  # The wait until now was the user's, not the agent's.
        else:
            self.complain(f"turn {self._recorder.turn} has no reply. POST it to AGENT_EVAL_REPLY_URL")
        self._seconds += last_heard - self._turn_began
        self._history += [
            {"role": "user", "content": as_text(turn.user)},
            {"role": "assistant", "content": reply.text if reply else ""},
        ]
        await self._verify(turn.expected)
        self._turns_done += 1
        if not self.done:
            self.write_turn()

    async def conclude(self) -> None:
        recorder = self._recorder
        if self._services.cut.done():
            recorder.add(self._services.cut.result())
        if recorder.turn > self._turns_done:
            await self.end_turn(None)
        recorder.abandon_requests()
        if not recorder.turn:
            self.complain(
                "no request and no reply came. Export the variables where the agent runs, then run it"
            )
            return
        if not self.done:
            self.complain(
                f"turn {recorder.turn + 1} was never seen. If it ran, POST each reply to "
                "AGENT_EVAL_REPLY_URL, which marks where a turn ends"
            )
        if not any(isinstance(event, Problem) for event in recorder.events):
            self._services.answers.finish()
        await self._verify(self._case.config.expected)

    def complain(self, message: str) -> None:
        self._recorder.add(Problem(check="agent_error", message=message))

    async def _verify(self, expected: Expected) -> None:
        if expected.verify:
            seconds, launcher = self._case.config.timeout, self._launcher
            env = {**launcher.environment, **self._variables}
            await run_verify(expected, self.trace(), self._scratch, env, seconds, launcher, self._recorder)
