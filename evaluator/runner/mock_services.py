"""All that one case's agent can reach: its provider and its tools, behind one address."""

import asyncio
import re
import time
import traceback
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from evaluator._util.http import json_response
from evaluator._util.timeout import TimeLimitExceeded
from evaluator.errors import InvalidInput
from evaluator.provider.budget import CostBudget, UsageMeter
from evaluator.provider.exchange import ResponseSource
from evaluator.provider.live.upstreams import BackoffClock, UpstreamFailed
from evaluator.provider.modes import record_command
from evaluator.provider.scripted import ScriptedSource
from evaluator.provider.server import Provider
from evaluator.suite.model import Case
from evaluator.tools.backend import Backend
from evaluator.tools.http import serve_tools
from evaluator.trace import ModelMode, Problem, Recorder

if TYPE_CHECKING:
    from evaluator.provider.live.source import LiveSource

MAX_EVENTS = 50_000


def preload_imports(cases: Iterable[Case]) -> None:
    """Before the workers fork, so that it costs once and no case's time."""
    if any("mcp" in str(agent).lower() for agent in {id(c.suite): c.suite.agent for c in cases}.values()):
        import evaluator.tools.mcp.server  # noqa: F401


class MockServices:
    """`cut` gets the reason when the case must end early, and `fatal` when the whole run must."""

    def __init__(
        self,
        case: Case,
        mode: ModelMode = "scripted",
        budget: CostBudget | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        """Raises InvalidInput over a damaged recording. `flags` go into the command that records it again."""
        self._flags = flags
        self.own: dict[str, str] = {}
        """Values that differ from run to run, by name, which a recording must not hold."""
        self.recorder = Recorder()
        self.waiting = BackoffClock()
        self._import_seconds = 0.0
        self.live: LiveSource | None = None
        self.fatal: InvalidInput | None = None
        self._deadline = time.monotonic() + case.config.timeout
        self.cut: asyncio.Future[Problem] = asyncio.get_running_loop().create_future()
        self.interrupt: asyncio.Future[Problem] = asyncio.get_running_loop().create_future()
        self.backend = Backend(case, self.recorder, self.deadline)
        self.answers = self._source(case, mode)
        self._provider = Provider(case, self.recorder, self.answers, self.backend.see_results, self.abort)
        self._provider.live = self.live
        if mode != "scripted":
            self._provider.meter = UsageMeter(case, self.recorder, budget if mode == "live" else None)

    @property
    def deadline(self) -> float:
        return self._deadline + self.excused_seconds

    @property
    def excused_seconds(self) -> float:
        """The time that isn't the agent's: waits for an upstream, and our own imports."""
        return self.waiting.seconds + self._import_seconds

    async def _serve_mcp(self, request: Request) -> Response:
        started = time.monotonic()
        from evaluator.tools.mcp.server import serve_mcp  # Slow to import, and most suites never ask.

        self._import_seconds += time.monotonic() - started
        self.backend.deadline = self.deadline
        return await serve_mcp(self.backend, request)

    def _source(self, case: Case, mode: ModelMode) -> ResponseSource:
        if mode == "live":
            from evaluator.provider.live.source import LiveSource  # httpx is slow to import.

            self.live = LiveSource(case, self.waiting, self._fail)
            return self.live
        if mode == "replay":
            from evaluator.provider.replay.source import ReplaySource

            command = record_command(case, self._flags)
            return ReplaySource(case, self.recorder, self.own, command, self.deadline)
        return ScriptedSource(case, self.recorder, lambda: self.backend.state, self.deadline)

    def abort(self, problem: Problem) -> None:
        if not self.cut.done():
            self.cut.set_result(problem)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, InvalidInput):
            self.fatal = error
        if isinstance(error, UpstreamFailed):
            self.abort(Problem(check="evaluation_error", message=str(error)))
        else:
            self.abort(internal_error(error))

    async def serve(self, request: Request, path: str) -> Response:
        part, _, rest = (re.sub("//+", "/", path) if "//" in path else path).lstrip("/").partition("/")
        self.backend.deadline = self.deadline
        if len(self.recorder.events) > MAX_EVENTS:
            self.abort(Problem(check="loop", message=f"the agent was cut off after {MAX_EVENTS:,} events"))
        try:
            if part == "mcp":
                return await self._serve_mcp(request)
            if part == "backend":
                return await serve_tools(self.backend, request, f"/{rest}")
            return await self._provider.serve(request, f"/{rest}")
        except ClientDisconnect:
            raise
        except (Exception, TimeLimitExceeded) as error:
            self._fail(error)
            return json_response({"error": {"message": "agent-eval: evaluation_error"}}, 400)


def internal_error(error: BaseException) -> Problem:
    """The evaluator's own bug makes an error, never a pass."""
    message = f"agent-eval itself failed with {type(error).__name__}: {error}"
    return Problem(
        check="evaluation_error", message=message, stderr="".join(traceback.format_exception(error))
    )
