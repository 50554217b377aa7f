"""One run of one case: setup, the turns, verify."""

import asyncio
import secrets
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text, dump_json, utf8
from evaluator._util.timeout import time_limit
from evaluator.agents.base import Agent, AgentContext, AgentError
from evaluator.agents.process import CannotStart
from evaluator.runner.hooks import run_hook, run_verify
from evaluator.runner.mock_services import MockServices, internal_error
from evaluator.runner.scratch import overwrite
from evaluator.runner.server import Listener
from evaluator.suite.config.case import Turn
from evaluator.suite.config.expected import Expected
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case
from evaluator.trace import ConfirmedCall, Problem, Recorder, Trace, UserTurn


class CaseRun:
    def __init__(
        self,
        case: Case,
        services: MockServices,
        stage: AgentContext,
        agent: Agent,
        scratch: Path,
        listener: Listener,
    ) -> None:
        self._listener = listener
        self._case = case
        self._services = services
        self._recorder: Recorder = services.recorder
        self._stage = stage
        self._agent = agent
        self._scratch = scratch
        self._local_tools = [name for name, tool in case.suite.tools.items() if tool.local]
        self._message: dict[str, Any] = {"input": case.turns[0].user}
        self._seconds = 0.0
        self._interrupt = services.interrupt

    def trace(self) -> Trace:
        events = tuple(self._recorder.events)
        return Trace(
            case=self._case.id,
            suite=self._case.suite.name,
            seconds=round(self._seconds, 4),
            listed=self._services.backend.listed,
            events=events,
        )

    async def converse(self) -> None:
        """Runs until the last reply, the time limit or a cut-off, and records which it was.

        Raises InvalidInput if the run can't go on.
        """
        services = self._services
        talk = asyncio.ensure_future(self._talk())
        first: list[asyncio.Future[Any]] = [talk, services.cut]
        # The deadline moves on while an upstream keeps the case waiting.
        while not (talk.done() or services.cut.done()) and (left := services.deadline - time.monotonic()) > 0:
            await asyncio.wait(first, timeout=max(left, 0.02), return_when="FIRST_COMPLETED")
        problem = services.cut.result() if services.cut.done() else None
        if talk.done():
            error = talk.exception()
            problem = problem or (self._problem_of(error) if error else None)
        else:
            talk.cancel()
            await asyncio.wait([talk])
            problem = problem or self._timeout()
        if services.fatal:
            raise services.fatal
        blame = services.live and services.live.pop_upstream_error()
        if blame and (problem is None or problem.check in ("agent_error", "timeout")):
            problem = replace(blame, stderr=problem.stderr if problem else "")
        self._recorder.abandon_requests()
        if problem:
            said = self._agent.stop()
            if said.text.strip():
                self._recorder.add(replace(said, stderr=""))
            self._recorder.add(replace(problem, stderr=problem.stderr or said.stderr))
        elif not any(isinstance(event, Problem) for event in self._recorder.events):
            services.answers.finish()

    async def verify_case(self) -> None:
        """An interrupt ends it, so that what the agent did is still judged."""
        if not self._case.config.expected.verify:
            return
        check = asyncio.ensure_future(self._verify(self._case.config.expected))
        first: list[asyncio.Future[Any]] = [check, self._interrupt]
        await asyncio.wait(first, return_when="FIRST_COMPLETED")
        if check.done():
            check.result()
        else:
            check.cancel()
            await asyncio.wait([check])
            problem = self._interrupt.result()
            if not any(each.message == problem.message for each in self.trace().of(Problem)):
                self._recorder.add(problem)

    async def _verify(self, expected: Expected) -> None:
        """Has the case's time over again, so that an agent that timed out is still looked into."""
        if expected.verify and self._recorder.turn:
            try:
                env = self._hook_environment()
            except EvaluationError:
                return  # The agent couldn't start for the same reason, which the trace has.
            seconds, launcher = self._case.config.timeout, self._stage.launcher
            await run_verify(expected, self.trace(), self._scratch, env, seconds, launcher, self._recorder)

    def _timeout(self) -> Problem:
        upstream = self._services.live and self._services.live.awaited()
        during = f", and {upstream} was still answering" if upstream else ""
        late = f"the case did not end in {self._case.config.timeout:g} s{during}"
        return Problem(check="timeout", message=f'{late}. If it needs longer, raise "timeout"')

    def _own_time(self) -> float:
        return time.monotonic() - self._services.excused_seconds - self._agent.startup_seconds

    def _hook_environment(self) -> dict[str, str]:
        return {**self._stage.launcher.environment, **self._stage.own_variables(self._message)}

    async def _talk(self) -> None:
        keys = self._case.config
        if keys.setup:
            Path(self._stage.files["AGENT_EVAL_TURN"]).unlink(missing_ok=True)  # It is the last case's.
            env, launcher = self._hook_environment(), self._stage.launcher
            if not await run_hook(
                "setup", keys.setup, keys.at("setup"), env, keys.timeout, launcher, self._recorder
            ):
                return
        with time_limit(keys.timeout):
            context = render(keys.context, {"state": self._services.backend.state}, keys.at("context"))
        history: list[dict[str, str]] = []
        session = self._services.own["session"] = secrets.token_hex(8)
        for turn in self._case.turns:
            self._message = {
                "input": turn.user,
                "history": history,
                "context": context,
                "session": session,
            }
            overwrite(self._stage.files["AGENT_EVAL_TURN"], utf8(dump_json(self._message)))
            if not history:
                await self._agent.prepare(self._message, self._services.deadline - time.monotonic())
            self._recorder.add(user_turn(turn))
            started = self._own_time()
            try:
                reply = await self._agent.turn(self._message)
            finally:
                self._seconds += self._own_time() - started
                await self._listener.drain()
            if live := self._services.live:
                await live.settle()
                if blame := live.pop_upstream_error():
                    self._recorder.add(blame)  # Before the reply, which it excuses.
            self._recorder.abandon_requests(sparing=self._local_tools)
            self._recorder.add(reply)
            said = [
                {"role": "user", "content": as_text(turn.user)},
                {"role": "assistant", "content": reply.text},
            ]
            history = [*history, *said]
            await self._verify(turn.expected)
        try:
            await self._agent.finish()
        finally:
            await self._listener.drain()

    def _problem_of(self, error: BaseException) -> Problem:
        if isinstance(error, AgentError):
            return Problem(check="agent_error", message=str(error), stderr=error.stderr)
        if isinstance(error, CannotStart):
            return Problem(check="agent_error", message=f"the agent can't start: {error}")
        if isinstance(error, EvaluationError):
            return Problem(
                check="evaluation_error", message=str(error), file=error.source.file, line=error.source.line
            )
        return internal_error(error)


def user_turn(turn: Turn) -> UserTurn:
    """Build the event that starts one of a case's turns."""
    confirms = tuple(ConfirmedCall(entry.name, entry.args) for entry in turn.confirms)
    return UserTurn(input=turn.user, confirms=confirms)
