"""All that one case's agent can reach: its provider and its tools, behind one address."""

import asyncio
import re
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response

from evaluator._util.timeout import TimeLimitExceeded
from evaluator.errors import InvalidInput
from evaluator.functions.model import Target
from evaluator.functions.reports import HookReports
from evaluator.protocols.vendors import VENDORS
from evaluator.provider.background import ReplyWatch
from evaluator.provider.budget import CostBudget, UsageMeter
from evaluator.provider.exchange import ResponseSource
from evaluator.provider.live.upstreams import BackoffClock, UpstreamFailed
from evaluator.provider.modes import record_command
from evaluator.provider.pace import Pace
from evaluator.provider.scripted import BackgroundMarker, ScriptedSource
from evaluator.provider.server import Provider
from evaluator.runner.server import error_response, under_backend
from evaluator.suite.model import Case
from evaluator.tools.backend import Backend
from evaluator.tools.functions import FunctionRoutes
from evaluator.tools.http import is_tool_request, serve_tools
from evaluator.trace import ModelMode, Problem, Recorder

if TYPE_CHECKING:
    from evaluator.provider.live.source import LiveSource

MAX_EVENTS = 50_000
_SERVICE_NAMES = ("backend", "mcp", *(vendor.name for vendor in VENDORS))


class MockServices:
    """Builds one case's provider and tool backend, and routes requests to them.

    `aborted` gets the reason when the case must end early, and `fatal_error` when the whole run must.
    """

    def __init__(
        self,
        case: Case,
        mode: ModelMode,
        volatile_values: Mapping[str, str],
        budget: CostBudget | None = None,
        flags: Sequence[str] = (),
        pace: Pace | None = None,
    ) -> None:
        """Raises InvalidInput over a damaged recording.

        `volatile_values` differ from run to run, so a recording holds their names in their place.
        `flags` go into the command that records the case again.
        """
        self._pace = pace
        self.recorder = Recorder()
        self.aborted: asyncio.Future[Problem] = asyncio.get_running_loop().create_future()
        self.fatal_error: InvalidInput | None = None
        self._deadline = time.monotonic() + case.config.timeout
        self._backoff_clock = BackoffClock()
        self._import_seconds = 0.0
        self._waited_seconds = 0.0
        self._open_waits = 0
        self._waiting_since = 0.0
        self.reply_watch = ReplyWatch(self.excusing)
        self._mcp_lock = asyncio.Lock()
        self.backend = Backend(case, self.recorder, self._deadline, self.excused_seconds)
        self._functions: FunctionRoutes | None = None

        self.live: LiveSource | None = None
        self.responses: ResponseSource
        if mode == "live":
            self.responses = self.live = self._live_source(case)
        elif mode == "replay":
            from evaluator.provider.replay.source import ReplaySource

            command = record_command(case, flags)
            self.responses = ReplaySource(
                case, self.recorder, volatile_values, command, lambda: self.seconds_left, self.reply_watch
            )
        else:
            self.responses = ScriptedSource(
                case, self.recorder, lambda: self.backend.state, lambda: self.seconds_left, self.reply_watch
            )

        meter = None
        if mode != "scripted" and case.config.background:
            self.responses = BackgroundMarker(
                self.responses, case, lambda: self.backend.state, lambda: self.seconds_left
            )
        if mode != "scripted":
            meter = UsageMeter(case, self.recorder, budget if mode == "live" else None)
        self._provider = Provider(
            case,
            self.recorder,
            self.responses,
            self.backend.record_results,
            self.abort,
            live=self.live,
            meter=meter,
        )

    def _live_source(self, case: Case) -> "LiveSource":
        from evaluator.provider.live.source import LiveSource  # httpx is slow to import.

        return LiveSource(case, self._backoff_clock, self._abort_on_error, self._pace)

    def serve_functions(self, targets: Sequence[Target], reports: HookReports) -> None:
        """Serve the agent's swapped functions too. `reports` is where the hook's reports are kept."""
        self._functions = FunctionRoutes(self.backend, self.recorder, self.abort, targets, reports)

    def missing_hook(self) -> Problem | None:
        """Return the problem if the real body of a swapped function could run."""
        return self._functions.missing_hook() if self._functions else None

    def excused_seconds(self) -> float:
        """Return the time so far that isn't the agent's: waits for an upstream, our own waits and imports."""
        ongoing = time.monotonic() - self._waiting_since if self._open_waits else 0.0
        return self._backoff_clock.seconds + self._import_seconds + self._waited_seconds + ongoing

    @contextmanager
    def excusing(self) -> Iterator[None]:
        """Excuse the block's time, which is a wait of our own. Blocks may overlap."""
        if not self._open_waits:
            self._waiting_since = time.monotonic()
        self._open_waits += 1
        try:
            yield
        finally:
            self._open_waits -= 1
            if not self._open_waits:
                self._waited_seconds += time.monotonic() - self._waiting_since

    @property
    def seconds_left(self) -> float:
        """The time until the case's `timeout`, which excused time doesn't use up."""
        return self._deadline + self.excused_seconds() - time.monotonic()

    def abort(self, problem: Problem) -> None:
        """End the case early. The first reason stands."""
        if not self.aborted.done():
            self.aborted.set_result(problem)

    def _abort_on_error(self, error: BaseException) -> None:
        if isinstance(error, InvalidInput):
            self.fatal_error = error
        if isinstance(error, UpstreamFailed):
            self.abort(Problem(check="evaluation_error", message=str(error)))
        else:
            self.abort(internal_error(error))

    async def serve(self, request: Request, path: str) -> Response:
        """Respond to a request. The first segment of `path` names the service."""
        service, _, rest = re.sub("//+", "/", path).lstrip("/").partition("/")
        if len(self.recorder.events) > MAX_EVENTS:
            self.abort(Problem(check="loop", message=f"the agent was cut off after {MAX_EVENTS:,} events"))
        try:
            if service == "mcp":
                return await self._serve_mcp(request)
            await self.wait_for_mcp()  # Or this request could overtake an MCP call that came before it.
            if service == "backend":
                return await serve_tools(self.backend, request, f"/{rest}")
            if service == "functions" and self._functions:
                return await self._functions.serve(request, rest)
            return await self._serve_provider(request, service, f"/{rest}")
        except (Exception, TimeLimitExceeded) as error:
            self._abort_on_error(error)
            return error_response(400, "evaluation_error")

    async def _serve_provider(self, request: Request, vendor_name: str, path: str) -> Response:
        """Let the provider respond, unless its response could make a real function run."""
        if not (problem := self.missing_hook()):
            response = await self._provider.serve(request, vendor_name, path)
            problem = self.missing_hook()  # Only now is it known which tools the request offers.
            if not problem:
                return response
        self.abort(problem)
        return error_response(400, problem.check)

    async def serve_bare_port(self, request: Request, path: str) -> Response:
        """Respond to a request on a port that has no case path, where a joined path looks like any other."""
        if path.lstrip("/").partition("/")[0] not in _SERVICE_NAMES:
            joined = under_backend(request)
            if is_tool_request(self.backend, joined):
                return await self.serve(joined, joined.scope["path"])
        return await self.serve(request, path)

    async def _serve_mcp(self, request: Request) -> Response:
        started = time.monotonic()
        from evaluator.tools.mcp.server import serve_mcp  # Slow to import, and most suites never ask.

        self._import_seconds += time.monotonic() - started
        async with self._mcp_lock:  # One at a time, so that calls apply in the order in which they came.
            return await serve_mcp(self.backend, request)

    async def wait_for_mcp(self) -> None:
        """Wait until the MCP calls that have arrived are recorded. Other calls are recorded on arrival."""
        async with self._mcp_lock:
            pass


def preload_imports(cases: Iterable[Case]) -> None:
    """Import the MCP server if an agent mentions MCP. Call it before the workers fork, so it costs once."""
    agents = {id(case.suite): case.suite.agent for case in cases}
    if any("mcp" in str(agent).lower() for agent in agents.values()):
        import evaluator.tools.mcp.server  # noqa: F401


def internal_error(error: BaseException) -> Problem:
    """Build the event for a bug of our own, which makes the case an error and never a pass."""
    message = f"agent-eval itself failed with {type(error).__name__}: {error}"
    stack_trace = "".join(traceback.format_exception(error))
    return Problem(check="evaluation_error", message=message, stderr=stack_trace)
