"""Waits after each reply until the agent has stopped acting, so that a late call counts in its own turn."""

import asyncio
import time
from collections.abc import Collection, Iterable

from evaluator.agents.background import Background, Work
from evaluator.agents.base import Agent, AgentError
from evaluator.runner.mock_services import MockServices
from evaluator.runner.server import Listener
from evaluator.trace import Event, ModelAnswer, ModelRequest, Recorder
from evaluator.trace.polls import poll_key

# How long work that is expected to end is waited for, unless `settle` is longer.
WORK_SECONDS = 5.0
# How long a poll is waited for, since the agent may act when it gives up. Then it is a heartbeat.
_POLLING_SECONDS = 2.0
# An agent that is waiting for a processor isn't quiet. But it may spin for ever.
_MAX_COMPUTING_SECONDS = 1.0
_SECONDS_TO_ANSWER = 5.0
_FIRST_POLL_SECONDS = 0.001
_POLL_SECONDS = 0.01


class Settler:
    """Waits for one case's agent. All the waits of a case together take at most its `timeout`."""

    def __init__(self, agent: Agent, services: MockServices, listener: Listener, timeout: float) -> None:
        self._agent = agent
        self._services = services
        self._listener = listener
        self._timeout = timeout
        self._seconds_left = timeout
        self._quiet_seconds = agent.context.config.settle
        self._work_seconds = max(WORK_SECONDS, self._quiet_seconds)
        self._writes = services.backend.case.suite.writing_tools
        self._polling_seconds = max(_POLLING_SECONDS, self._quiet_seconds)
        self._permanent = agent.context.persistent.permanent_work

    async def settle(self) -> None:
        """Return when nothing is left that could act, or the agent has been quiet. Raises AgentError."""
        started = time.monotonic()
        with self._services.excusing():
            background = await self._wait(started)
        self._seconds_left -= time.monotonic() - started
        self._report_unfinished(background.work)

    async def _wait(self, started: float) -> Background:
        quiet = _QuietClock(self._services.recorder, self._writes, self._polling_seconds)
        pause = _FIRST_POLL_SECONDS
        while (background := await self._look(started)).may_act:
            waited = time.monotonic() - started
            awaited = [work for work in background.work if self._is_awaited(work)]
            if waited > self._work_seconds:
                self._permanent.update(work.name for work in awaited if work.daemon)
                awaited = []
            await self._listener.drain()
            is_quiet = quiet.read(background.is_computing) >= self._quiet_seconds
            if is_quiet and not awaited:
                break
            if waited > self._seconds_left:
                if quiet.heard_agent and not is_quiet:
                    self._warn_never_quiet()
                break
            await asyncio.sleep(pause)
            pause = min(2 * pause, _POLL_SECONDS)
        if pause > _FIRST_POLL_SECONDS:
            await self._listener.drain()  # What has just ended may have sent a call without waiting.
            await self._services.wait_for_mcp()
        return background

    async def _look(self, started: float) -> Background:
        """Look at the agent. A function can't be asked while one of its tasks blocks the event loop."""
        seconds = started + self._seconds_left - time.monotonic()
        try:
            async with asyncio.timeout(max(seconds, 0) + _SECONDS_TO_ANSWER):
                return await self._agent.background()
        except TimeoutError:
            raise AgentError("a task that the agent left running blocked its event loop") from None

    def _is_awaited(self, work: Work) -> bool:
        return work.delay <= self._work_seconds and work.name not in self._permanent

    def _warn_never_quiet(self) -> None:
        self._services.recorder.warn(
            "settle",
            f"the agent was still making requests after its reply when the timeout of {self._timeout:g} s "
            'ran out, so later ones weren\'t seen. Raise "timeout", or if it polls, set "settle" below '
            "its interval",
        )

    def _report_unfinished(self, leftovers: Iterable[Work]) -> None:
        """Warn of work that the case won't see end. What is due only after its timeout is housekeeping."""
        for work in leftovers:
            if not work.daemon and work.delay <= self._timeout:
                self._agent.has_unfinished_work = True
                self._services.recorder.warn(
                    "settle",
                    f"{work.name} had not ended when the wait after the reply did, so what it does later "
                    'wasn\'t seen. Finish it before replying, or raise "settle" in the agent block',
                )


class _QuietClock:
    """Measures the time since the agent's last request. It stands at zero while a model is answering."""

    def __init__(self, recorder: Recorder, writes: Collection[str], polling_seconds: float) -> None:
        self.heard_agent = False
        self._writes = writes
        self._polling_seconds = polling_seconds
        self._first_polled: dict[tuple[str, str], float] = {}
        self._events = recorder.events
        self._events_seen = len(recorder.events)
        self._unanswered: set[int] = set()
        self._last_read = time.monotonic()
        self._seconds = 0.0
        self._computing_seconds = 0.0

    def read(self, is_computing: bool) -> float:
        """Return the quiet seconds so far. Time that the agent spent computing doesn't count."""
        now = time.monotonic()
        passed = now - self._last_read
        self._last_read = now
        if self._take_new_events() or self._unanswered:
            self.heard_agent = True
            self._seconds = 0.0
        elif is_computing and self._computing_seconds < _MAX_COMPUTING_SECONDS:
            self._computing_seconds += passed
        else:
            # If we were kept from running ourselves, the agent may have been too.
            self._seconds += min(passed, 5 * _POLL_SECONDS)
        return self._seconds

    def _take_new_events(self) -> bool:
        events = self._events[self._events_seen :]
        self._events_seen += len(events)
        for event in events:
            if isinstance(event, ModelRequest):
                self._unanswered.add(event.n)
            elif isinstance(event, ModelAnswer):
                self._unanswered.discard(event.request)
        heartbeats = [event for event in events if self._is_heartbeat(event)]
        return len(events) > len(heartbeats)

    def _is_heartbeat(self, event: Event) -> bool:
        key = poll_key(event, self._writes)
        if key is None:
            return False
        return event.at - self._first_polled.setdefault(key, event.at) > self._polling_seconds
