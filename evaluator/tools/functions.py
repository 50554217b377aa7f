"""The routes for the hook in the agent's process: calls of swapped functions, and its own reports."""

from collections.abc import Callable, Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator._util.http import BodyTooLarge, Hang, json_response, read_body
from evaluator._util.json import as_text, parse_json
from evaluator.functions.model import Target
from evaluator.functions.reports import HookReports
from evaluator.tools.backend import Backend
from evaluator.tools.http import error_object
from evaluator.tools.rules import Outcome
from evaluator.trace import ModelRequest, Problem, Recorder, ToolCall
from evaluator.trace.tool_results import parse_tool_result

_WHY_NOT_LOADED = {
    "python": (
        "Python must start without -I, -S and -E, and keep the PYTHONPATH that it is given. In a script, "
        'write "PYTHONPATH=src:$PYTHONPATH"'
    ),
    "javascript": (
        "The agent must run on Node, not Bun or Deno, and keep the NODE_OPTIONS that it is given. In a "
        'script, write NODE_OPTIONS="$NODE_OPTIONS --your-flag"'
    ),
}
_NOT_FOUND = (
    "the agent offers it, but the hook did not find it in a framework. If the app is bundled, start it from "
    'its sources, as in "npx tsx src/agent.ts". Otherwise write "function: FILE:NAME"'
)


class FunctionRoutes:
    """Serves one case's swapped functions, and knows whether the hook is in place.

    `reports` holds what the hook has reported. It lasts as long as the agent's process may.
    """

    def __init__(
        self,
        backend: Backend,
        recorder: Recorder,
        abort: Callable[[Problem], None],
        targets: Sequence[Target],
        reports: HookReports,
    ) -> None:
        self._backend = backend
        self._recorder = recorder
        self._abort = abort
        self._targets = targets
        self._reports = reports
        self._events_read = 0
        self._offered: set[str] = set()

    async def serve(self, request: Request, route: str) -> Response:
        """Respond to one of the hook's requests."""
        try:
            body = parse_json(await read_body(request))
        except (BodyTooLarge, ValueError) as error:
            body = {"message": f"a function's arguments or result can't be recorded: {error}"}
            route = "problem"
        match route, body:
            case "call", {"tool": str(name), "args": args}:
                return await self._call(name, args)
            case "result", {"id": int(number)} if self._backend.is_observing(number):
                return self._result(number, body)
            case "loaded" | "hooked", {"name": str(name)}:
                self._reports.add(route, name)
            case "problem", {"message": str(message)}:
                self._abort(Problem(check="evaluation_error", message=message))
            case _:
                return json_response({"error": "this case expects no such request"}, 400)
        return json_response({})

    def missing_hook(self) -> Problem | None:
        """Return the problem if a real body could run: no hook has loaded, or one missed an offered tool."""
        for event in self._recorder.events[self._events_read :]:
            if isinstance(event, ModelRequest):
                self._offered.update(event.tools)
        self._events_read = len(self._recorder.events)
        for target in self._targets:
            if cause := self._why_not_swapped(target):
                file, line = self._backend.case.suite.tools[target.tool].at("function")
                message = f"the real body of {target.tool} could run, so the case was stopped: {cause}"
                return Problem(check="evaluation_error", message=message, file=file, line=line)
        return None

    def _why_not_swapped(self, target: Target) -> str | None:
        if not self._reports.has("loaded", target.language):
            return f"the agent never loaded the hook that swaps it. {_WHY_NOT_LOADED[target.language]}"
        # A target with no file is found by its name in a framework, at the latest when the model is asked.
        should_be_found = not target.file and target.tool in self._offered
        if should_be_found and not self._reports.has("hooked", target.tool):
            return _NOT_FOUND
        return None

    async def _call(self, name: str, args: Any) -> Response:
        call = self._backend.call(name, args, "function")
        await self._backend.wait_for_answer(call)
        if self._backend.is_observing(call.n):
            # With a fault to come, a generator's items must be held until the result is known.
            return json_response({"action": "run", "id": call.n, "hold": self._backend.has_fault(call.n)})
        return self._answer(call)

    def _result(self, number: int, body: dict[str, Any]) -> Response:
        started = self._recorder.events[number - 1]
        assert isinstance(started, ToolCall)
        if body.get("paused"):
            self._backend.hold_back_observed(started)
            return json_response({"action": "keep"})
        value = body.get("value")
        if error := body.get("error"):
            real = Outcome(error.get("message"), error.get("type") or "Error")
        else:
            # Many tools return their failure.
            rules = self._backend.case.suite.result_rules(started.name)
            read = parse_tool_result(as_text(value), False, rules, started.args)
            real = Outcome(value, (read.code or "ERROR") if read.failed or read.declined else None)
        call = self._backend.finish_observing(started, real)
        is_changed = call.fault or call.result != real.result
        return self._answer(call) if is_changed else json_response({"action": "keep"})

    def _answer(self, call: ToolCall) -> Response:
        if call.fault == "hang":
            return Hang()
        if call.ok:
            answer = {"action": "return", "value": call.result, "failed": False, "fault": call.fault}
            return json_response(answer)
        tool = self._backend.case.suite.tools.get(call.name)
        if tool and tool.on_error == "return":
            return json_response({"action": "return", "value": error_object(call), "failed": True})
        return json_response({"action": "raise", "code": call.error_code, "message": as_text(call.result)})
