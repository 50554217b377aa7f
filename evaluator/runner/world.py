"""All that one case's agent can reach: its provider and its tools, behind one address."""

import asyncio
import re
import time
import traceback
from collections.abc import Iterable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from evaluator.provider.endpoint import Provider
from evaluator.provider.exchange import AnswerSource
from evaluator.provider.meter import Meter
from evaluator.provider.purse import Purse
from evaluator.provider.scripted import ScriptedAnswers
from evaluator.suite.model import Case
from evaluator.time_limit import Overdue
from evaluator.tools.backend import Backend
from evaluator.tools.http import serve_tools
from evaluator.trace import ModelMode, Problem, Recorder
from evaluator.wire import json_response

MAX_EVENTS = 50_000


def load_what_is_slow(cases: Iterable[Case]) -> None:
    """Before the workers fork, so that it costs once and no case's time."""
    if any("mcp" in str(agent).lower() for agent in {id(c.suite): c.suite.agent for c in cases}.values()):
        import evaluator.tools.mcp.server  # noqa: F401


class World:
    """`cut` gets the reason when the case must end early."""

    def __init__(self, case: Case, mode: ModelMode = "scripted", purse: Purse | None = None) -> None:
        self.recorder = Recorder()
        self.deadline = time.monotonic() + case.keys.timeout
        self.cut: asyncio.Future[Problem] = asyncio.get_running_loop().create_future()
        self.backend = Backend(case, self.recorder, self.deadline)
        self.answers = self._source(case, mode)
        self._provider = Provider(case, self.recorder, self.answers, self.backend.see_results, self.cut_off)
        if mode != "scripted":
            self._provider.meter = Meter(case, self.recorder, purse if mode == "live" else None)

    def _source(self, case: Case, mode: ModelMode) -> AnswerSource:
        if mode == "live":
            from evaluator.provider.live import LiveAnswers  # httpx is slow to import.

            return LiveAnswers(case)
        return ScriptedAnswers(case, self.recorder, lambda: self.backend.state, self.deadline)

    def cut_off(self, problem: Problem) -> None:
        if not self.cut.done():
            self.cut.set_result(problem)

    async def serve(self, request: Request, path: str) -> Response:
        part, _, rest = re.sub("//+", "/", path).lstrip("/").partition("/")
        if len(self.recorder.events) > MAX_EVENTS:
            self.cut_off(Problem(check="loop", message=f"the agent was cut off after {MAX_EVENTS:,} events"))
        try:
            if part == "mcp":
                from evaluator.tools.mcp.server import serve_mcp  # Slow to import, and most suites never ask.

                return await serve_mcp(self.backend, request)
            if part == "backend":
                return await serve_tools(self.backend, request, f"/{rest}")
            return await self._provider.serve(request, f"/{rest}")
        except ClientDisconnect:
            raise
        except (Exception, Overdue) as error:
            self.cut_off(own_failure(error))
            return json_response({"error": {"message": "agent-eval: evaluation_error"}}, 400)


def own_failure(error: BaseException) -> Problem:
    """The evaluator's own bug makes an error, never a pass."""
    message = f"agent-eval itself failed with {type(error).__name__}: {error}"
    return Problem(
        check="evaluation_error", message=message, stderr="".join(traceback.format_exception(error))
    )
