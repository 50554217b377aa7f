"""Runs one case against an agent that we start, and ends it at its time limit or when it is aborted."""

import asyncio
import time
from dataclasses import replace
from typing import Any

from evaluator.agents.base import AgentContext, AgentError
from evaluator.agents.forms import create_agent
from evaluator.agents.process import StartError
from evaluator.runner.conversation import CaseTurns, Conversation, TurnMessage, evaluation_problem
from evaluator.runner.hooks import Hooks
from evaluator.runner.mock_services import MockServices, internal_error
from evaluator.runner.scratch import ScratchDir
from evaluator.runner.server import Listener
from evaluator.runner.settling import Settler
from evaluator.suite.expressions import EvaluationError
from evaluator.suite.model import Case
from evaluator.trace import Problem, Reply, Trace

_SHORTEST_WAIT_SECONDS = 0.02


class CaseRun:
    """One run of one case. Call `converse` while its services are served, then `verify` and `tear_down`."""

    def __init__(
        self,
        case: Case,
        agent_context: AgentContext,
        services: MockServices,
        listener: Listener,
        scratch: ScratchDir,
    ) -> None:
        self._case = case
        self._services = services
        self._recorder = services.recorder
        self._agent = _LaunchedAgent(case, agent_context, services, listener)
        hooks = Hooks(agent_context.launcher, services.recorder, scratch.folder, case.config.timeout)
        self._conversation = Conversation(
            case, CaseTurns(case.turns), self._agent, services, listener, hooks, scratch.turn_file
        )
        self._interrupted: asyncio.Future[Problem] = asyncio.get_running_loop().create_future()
        self._ended_by: Problem | None = None

    def trace(self) -> Trace:
        """Return the trace so far."""
        return self._conversation.trace()

    def interrupt(self, problem: Problem) -> None:
        """End the conversation or the final `verify`, whichever is running."""
        if not self._interrupted.done():
            self._interrupted.set_result(problem)
            self._services.abort(problem)

    async def converse(self, session: str) -> None:
        """Run `setup` and the turns until the last reply, the time limit or an abort, and record which.

        Raises InvalidInput if the whole run can't go on.
        """
        problem = await self._supervise(asyncio.create_task(self._set_up_and_talk(session)))
        if self._services.fatal_error:
            raise self._services.fatal_error
        self._ended_by = problem = self._blame_upstream(problem) or self._services.missing_hook()
        self._recorder.hold_back_open_calls()
        if problem is None:
            self._conversation.record_unused_responses()
            return
        partial_reply = self._agent.stop()
        if partial_reply.text.strip():
            self._recorder.add(replace(partial_reply, stderr=""))
        self._recorder.add(replace(problem, stderr=problem.stderr or partial_reply.stderr))

    async def verify(self) -> None:
        """Run the case's own `verify`. An interrupt ends it, so that what the agent did is still judged."""
        expected = self._case.config.expected
        if not expected.verify:
            return
        verifying = asyncio.create_task(self._conversation.verify(expected))
        await _wait_for_first(verifying, self._interrupted)
        if verifying.done():
            verifying.result()
            return
        verifying.cancel()
        await asyncio.wait([verifying])
        problem = self._interrupted.result()
        if problem is not self._ended_by:
            self._recorder.add(problem)

    async def tear_down(self) -> None:
        """Run the case's `teardown`. An interrupt doesn't end it."""
        await self._conversation.tear_down()

    async def _set_up_and_talk(self, session: str) -> None:
        if await self._conversation.set_up():
            await self._conversation.run(self._conversation.render_context(), session)

    async def _supervise(self, talking: asyncio.Task[None]) -> Problem | None:
        """Wait for the conversation, or cancel it. Return what ended it, or None if it ran to its end."""
        aborted = self._services.aborted
        # A loop, because the deadline moves while an upstream keeps the case waiting.
        while not (talking.done() or aborted.done()) and self._services.seconds_left > 0:
            seconds = max(self._services.seconds_left, _SHORTEST_WAIT_SECONDS)
            await _wait_for_first(talking, aborted, timeout=seconds)
        await self._services.wait_for_mcp()
        abort_reason = aborted.result() if aborted.done() else None
        if not talking.done():
            talking.cancel()
            await asyncio.wait([talking])
            return abort_reason or self._timeout_problem()
        if error := talking.exception():
            return abort_reason or _error_problem(error)
        return abort_reason

    def _blame_upstream(self, problem: Problem | None) -> Problem | None:
        """Put a live upstream's error in the place of the agent's error or timeout, which it explains."""
        live = self._services.live
        upstream_error = live.pop_upstream_error() if live else None
        if upstream_error is None:
            return problem
        if problem is None:
            return upstream_error
        if problem.check in ("agent_error", "timeout"):
            return replace(upstream_error, stderr=problem.stderr)
        return problem

    def _timeout_problem(self) -> Problem:
        message = f"the case did not end in {self._case.config.timeout:g} s"
        live = self._services.live
        if live and (upstream := live.pending_upstream()):
            message += f", and {upstream} was still answering"
        return Problem(check="timeout", message=f'{message}. If it needs longer, raise "timeout"')


class _LaunchedAgent:
    """The AgentSession of an agent that the suite tells us how to start or reach."""

    def __init__(self, case: Case, context: AgentContext, services: MockServices, listener: Listener) -> None:
        self.seconds = 0.0
        self._context = context
        self._services = services
        self._agent = create_agent(context)
        self._agent.turn_count = len(case.turns)
        self._agent.is_being_answered = listener.is_answering
        self._settler = Settler(self._agent, services, listener, case.config.timeout)
        self._message: TurnMessage = {"input": case.turns[0].user}  # All that `setup` can refer to.

    async def wait_until_ready(self, message: TurnMessage) -> None:
        self._message = message
        if not message["history"]:
            await self._agent.prepare(message, self._services.seconds_left)

    async def take_turn(self, message: TurnMessage) -> Reply:
        watch = self._services.reply_watch
        watch.begin_turn(may_overtake=self._agent.outlives_reply)
        started = self._clock()
        try:
            reply = await self._agent.turn(message)
        finally:
            self.seconds += self._clock() - started
        watch.note_reply()
        self._record_warnings()
        return reply

    async def settle(self) -> None:
        await self._settler.settle()
        if late := self._agent.take_late_stderr():
            self._services.recorder.extend_stderr(late)
        self._record_warnings()

    def _record_warnings(self) -> None:
        while self._agent.warnings:
            self._services.recorder.warn(*self._agent.warnings.pop(0))

    async def finish(self) -> None:
        await self._agent.finish()
        if last_words := self._agent.take_exit_stderr():
            self._services.recorder.extend_stderr(last_words)

    def hook_variables(self) -> dict[str, str]:
        return self._context.case_variables(self._message)

    def stop(self) -> Reply:
        """End an agent that can't go on, and return what it had printed."""
        return self._agent.stop()

    def _clock(self) -> float:
        """Read a clock that stands still during the time that isn't the agent's."""
        return time.monotonic() - self._services.excused_seconds() - self._agent.startup_seconds


async def _wait_for_first(*futures: asyncio.Future[Any], timeout: float | None = None) -> None:
    await asyncio.wait(futures, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)


def _error_problem(error: BaseException) -> Problem:
    """Build the event for an exception that ended the conversation."""
    if isinstance(error, AgentError):
        return Problem(check="agent_error", message=str(error), stderr=error.stderr)
    if isinstance(error, StartError):
        return Problem(check="agent_error", message=f"the agent can't start: {error}")
    if isinstance(error, EvaluationError):
        return evaluation_problem(error)
    return internal_error(error)
