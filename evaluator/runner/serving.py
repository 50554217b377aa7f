"""One case held up for an agent that someone else runs."""

import asyncio
import os
import signal
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

from evaluator.agents.environment import Addresses, inherited_environment
from evaluator.agents.launcher import Launcher
from evaluator.jsontext import as_text, json_or_text
from evaluator.processes import STOP_SIGNALS
from evaluator.provider.modes import mode_of
from evaluator.runner.following import TurnTracker
from evaluator.runner.hooks import run_hook
from evaluator.runner.listener import Listener, drain_requests
from evaluator.runner.world import MockServices
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case
from evaluator.suite.source import invalid
from evaluator.time_limit import time_limit
from evaluator.trace import ModelMode, Problem, Reply, Trace
from evaluator.wire import BodyTooLarge, json_response, read_body

Announce = Callable[[dict[str, str]], None]

_A_YEAR = 365 * 86_400.0


@dataclass(frozen=True)
class Served:
    trace: Trace
    not_checked: tuple[str, ...]


def _refusal(status: int, message: str) -> Response:
    return json_response({"error": {"message": f"agent-eval: {message}"}}, status)


def _past_the_proxy() -> dict[str, str]:
    """Clients send even loopback requests to the user's proxy, unless they are told not to."""
    if not any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
        return {}
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    hosts = direct if direct == "*" else ",".join(filter(None, [direct, "127.0.0.1"]))
    return dict.fromkeys(("no_proxy", "NO_PROXY"), hosts)


class Serving:
    def __init__(self, case: Case, scratch: Path) -> None:
        self._case = case
        self._mode: ModelMode = "replay" if mode_of(case, "offline") == "replay" else "scripted"
        self._services = MockServices(
            replace(case, config=case.config.model_copy(update={"timeout": _A_YEAR})), self._mode
        )
        self._services.own |= {"scratch": str(scratch), "session": scratch.name}
        self._recorder = self._services.recorder
        self._launcher = Launcher()
        self._own = {
            "AGENT_EVAL_TURN": str(scratch / "turn.json"),
            "AGENT_EVAL_WORKDIR": str(scratch / "work"),
        }
        self._follower = TurnTracker(case, self._services, self._launcher, scratch, self._own)
        self._replies_are_posted = False
        self._between_turns = asyncio.Lock()
        self.stop = asyncio.Event()

    async def hold(self, listener: Listener, announce: Announce) -> Served:
        try:
            with listener.serving(self._serve) as base:
                self._services.own["url"] = base
                addresses = Addresses(base, _past_the_proxy())
                if ready := await self._prepare(addresses):
                    control = {"AGENT_EVAL_REPLY_URL": f"{base}/reply", "AGENT_EVAL_STOP_URL": f"{base}/stop"}
                    # No guard would stop the frameworks' telemetry here, so it is switched off as in a run.
                    announce({**inherited_environment({}), **addresses.variables, **self._own, **control})
                    self._services.cut.add_done_callback(lambda _: self.stop.set())
                    await self.stop.wait()
                    await drain_requests()
                    await self._between_turns.acquire()  # A turn's verify may still be running.
            if ready:
                await self._follower.conclude()
        finally:
            await self._launcher.end_case()
        note = (
            "response: a reply wasn't posted to AGENT_EVAL_REPLY_URL, so the model's last text stood for it"
        )
        return Served(
            replace(self._follower.trace(), model=self._mode), (note,) if self._follower.overheard else ()
        )

    async def _prepare(self, addresses: Addresses) -> bool:
        keys, agent = self._case.config, self._case.suite.agent
        Path(self._own["AGENT_EVAL_WORKDIR"]).mkdir()
        try:
            with time_limit(keys.timeout):
                self._follower.context = render(
                    keys.context, {"state": self._services.backend.state}, keys.at("context")
                )
        except EvaluationError as error:
            file, line = error.source
            self._recorder.add(Problem(check="evaluation_error", message=str(error), file=file, line=line))
            return False
        names = {**addresses.names, **self._follower.write_turn()}
        if agent:
            for name, value in agent.env.items():
                with suppress(EvaluationError):  # Such as {{ port }}, which only an agent that we start has.
                    self._own[name] = as_text(render(value, names, agent.at("env")))
        if not keys.setup:
            return True
        env = {**self._launcher.environment, **self._own}
        return await run_hook(
            "setup", keys.setup, keys.at("setup"), env, keys.timeout, self._launcher, self._recorder
        )

    async def _serve(self, request: Request, path: str) -> Response:
        part = path.strip("/").partition("/")[0]
        if part in ("reply", "stop") and request.method != "POST":
            return _refusal(405, "this address takes a POST.")
        if part == "stop":
            self.stop.set()
            return json_response({"stopping": True})
        if part == "reply":
            return await self._take_reply(request)
        body = b""
        if part not in ("backend", "mcp") and not self._replies_are_posted:
            with suppress(BodyTooLarge):
                body = await read_body(request)
        async with self._between_turns:
            if self._follower.opens_next_turn(body):
                await self._follower.end_turn(None)
            self._follower.begin_turn()
        return await self._services.serve(request, path)

    async def _take_reply(self, request: Request) -> Response:
        try:
            text = (await read_body(request)).decode("utf-8-sig", "replace")
        except BodyTooLarge as error:
            self._services.abort(Problem(check="agent_error", message=f"a reply was lost: {error}"))
            return _refusal(413, str(error))
        sent, reply = json_or_text(text), Reply(text=text)
        if isinstance(sent, dict) and "reply" in sent and sent.keys() <= {"reply", "error"}:
            reply = Reply(text=as_text(sent["reply"]), error=bool(sent.get("error")))
        async with self._between_turns:
            if self._follower.done:
                message = "a reply was posted after the case's last turn. Post one reply a turn"
                self._recorder.add(reply)
                self._follower.complain(message)
                return _refusal(409, message)
            self._replies_are_posted = True
            await drain_requests()
            self._follower.begin_turn()
            await self._follower.end_turn(reply)
        return json_response({"done": self._follower.done, "input": self._follower.input})


async def _hold(case: Case, port: int, scratch: Path, announce: Announce) -> Served:
    try:
        listener = Listener(port=port)
    except OSError as error:
        raise invalid(
            f"--port: {port} can't be used ({error.strerror}). Pick another, or leave it out."
        ) from None
    serving, loop = Serving(case, scratch), asyncio.get_running_loop()

    def interrupt(*_: object) -> None:
        if signal.getitimer(signal.ITIMER_REAL)[0] > 1:  # A handler that never ends would hold the loop.
            signal.setitimer(signal.ITIMER_REAL, 1, 0.1)
        loop.call_soon_threadsafe(serving.stop.set)

    handlers = [signal.signal(number, interrupt) for number in STOP_SIGNALS]
    try:
        await listener.start()
        return await serving.hold(listener, announce)
    finally:
        listener.close()
        for number, handler in zip(STOP_SIGNALS, handlers, strict=True):
            signal.signal(number, handler)


def serve_case(case: Case, port: int, announce: Announce) -> Served:
    """Until a signal or a POST ends it. `announce` gets the agent's variables once all is ready."""
    with tempfile.TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True) as scratch:
        return asyncio.run(_hold(case, port, Path(scratch), announce))
