"""One case held up for an agent that someone else runs."""

import asyncio
import signal
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator.agents.environment import Addresses
from evaluator.agents.launcher import Launcher
from evaluator.jsontext import as_text, dump_json, json_or_text, utf8
from evaluator.runner.hooks import run_hook
from evaluator.runner.listener import Listener, hear_out
from evaluator.runner.overhearing import brings, whole_answers
from evaluator.runner.world import World
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.keys.expected import Expected
from evaluator.suite.model import Case
from evaluator.suite.source import invalid
from evaluator.time_limit import time_limit
from evaluator.trace import Problem, Reply, Trace, UserTurn, dump_trace
from evaluator.wire import MAX_BODY_BYTES, BodyTooLarge, json_response, read_body

Announce = Callable[[dict[str, str]], None]

_A_YEAR = 365 * 86_400.0
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass(frozen=True)
class Served:
    trace: Trace
    not_checked: tuple[str, ...]


def _refusal(status: int, message: str) -> Response:
    return json_response({"error": {"message": f"agent-eval: {message}"}}, status)


class Serving:
    """A turn begins with the first request after the last reply, so time spent before that isn't counted."""

    def __init__(self, case: Case, scratch: Path) -> None:
        self._case = case
        self._scratch = scratch
        self._world = World(replace(case, keys=case.keys.model_copy(update={"timeout": _A_YEAR})))
        self._recorder = self._world.recorder
        self._launcher = Launcher()
        self._own = {
            "AGENT_EVAL_TURN": str(scratch / "turn.json"),
            "AGENT_EVAL_WORKDIR": str(scratch / "work"),
        }
        self._context: Any = {}
        self._history: list[dict[str, str]] = []
        self._turns_done = 0
        self._turn_began = self._seconds = 0.0
        self._replies_are_posted = self._overheard = False
        self._between_turns = asyncio.Lock()
        self.stop = asyncio.Event()

    async def hold(self, listener: Listener, announce: Announce) -> Served:
        try:
            with listener.serving(self._serve) as base:
                addresses = Addresses(base, {})
                if ready := await self._prepare(addresses):
                    control = {"AGENT_EVAL_REPLY_URL": f"{base}/reply", "AGENT_EVAL_STOP_URL": f"{base}/stop"}
                    announce({**addresses.variables, **self._own, **control})
                    self._world.cut.add_done_callback(lambda _: self.stop.set())
                    await self.stop.wait()
                    await hear_out()
                    await self._between_turns.acquire()  # A turn's verify may still be running.
            if ready:
                await self._conclude()
        finally:
            await self._launcher.end_case()
        note = (
            "response: a reply wasn't posted to AGENT_EVAL_REPLY_URL, so the model's last text stood for it"
        )
        return Served(self._trace(), (note,) if self._overheard else ())

    def _trace(self) -> Trace:
        case, events = self._case, tuple(self._recorder.events)
        return Trace(case=case.id, suite=case.suite.name, seconds=round(self._seconds, 4), events=events)

    async def _prepare(self, addresses: Addresses) -> bool:
        keys, agent = self._case.keys, self._case.suite.agent
        Path(self._own["AGENT_EVAL_WORKDIR"]).mkdir()
        try:
            with time_limit(keys.timeout):
                self._context = render(keys.context, {"state": self._world.backend.state}, keys.at("context"))
        except EvaluationError as error:
            file, line = error.source
            self._recorder.add(Problem(check="evaluation_error", message=str(error), file=file, line=line))
            return False
        names = {**addresses.names, **self._write_turn()}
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

    def _write_turn(self) -> dict[str, Any]:
        message = {
            "input": self._case.turns[self._turns_done].user,
            "history": self._history,
            "context": self._context,
            "session": self._scratch.name,
        }
        (self._scratch / "turn.json").write_bytes(utf8(dump_json(message)))
        return message

    async def _serve(self, request: Request, path: str) -> Response:
        part = path.strip("/").partition("/")[0]
        if part in ("reply", "stop") and request.method != "POST":
            return _refusal(405, "this address takes a POST.")
        if part == "stop":
            self.stop.set()
            return json_response({"stopping": True})
        if part == "reply":
            return await self._take_reply(request)
        may_move_on = part not in ("backend", "mcp") and not self._replies_are_posted
        readable = may_move_on and int(request.headers.get("content-length", 0)) <= MAX_BODY_BYTES
        body = await request.body() if readable else b""
        async with self._between_turns:
            turn, turns = self._recorder.turn, self._case.turns
            if turn < len(turns) and brings(body, turns[turn].user) and self._may_be_over(turn):
                await self._end_turn(None)
            self._begin_turn()
        return await self._world.serve(request, path)

    def _may_be_over(self, turn: int) -> bool:
        """Where two turns have the same text, a retry mustn't be taken for the second."""
        if turn == self._turns_done:
            return False
        answers, turns = whole_answers(self._recorder.events, turn), self._case.turns
        repeats = as_text(turns[turn - 1].user).strip().endswith(as_text(turns[turn].user).strip())
        return not repeats or bool(answers and not answers[-1].calls)

    async def _take_reply(self, request: Request) -> Response:
        try:
            text = (await read_body(request)).decode("utf-8-sig", "replace")
        except BodyTooLarge as error:
            self._world.cut_off(Problem(check="agent_error", message=f"a reply was lost: {error}"))
            return _refusal(413, str(error))
        sent, reply = json_or_text(text), Reply(text=text)
        if isinstance(sent, dict) and "reply" in sent and sent.keys() <= {"reply", "error"}:
            reply = Reply(text=as_text(sent["reply"]), error=bool(sent.get("error")))
        turns = self._case.turns
        async with self._between_turns:
            if self._turns_done == len(turns):
                message = "a reply was posted after the case's last turn. Post one reply a turn"
                self._recorder.add(reply)
                self._recorder.add(Problem(check="agent_error", message=message))
                return _refusal(409, message)
            self._replies_are_posted = True
            await hear_out()
            self._begin_turn()
            await self._end_turn(reply)
        done = self._turns_done == len(turns)
        return json_response({"done": done, "input": None if done else turns[self._turns_done].user})

    def _begin_turn(self) -> None:
        if self._recorder.turn == self._turns_done < len(self._case.turns):
            self._turn_began = self._recorder.add(UserTurn(input=self._case.turns[self._turns_done].user)).at

    async def _end_turn(self, reply: Reply | None) -> None:
        turn, last_heard = self._case.turns[self._turns_done], self._recorder.events[-1].at
        self._recorder.abandon_requests(
            sparing=[n for n, tool in self._case.suite.tools.items() if tool.local]
        )
        texts = [each.text for each in whole_answers(self._recorder.events, self._recorder.turn) if each.text]
        if reply:
            last_heard = self._recorder.add(reply).at
        elif texts:
            self._overheard, reply = True, self._recorder.add(Reply(text=texts[-1]))
            vars(reply)["at"] = last_heard  # The wait until now was the user's, not the agent's.
        else:
            message = f"turn {self._recorder.turn} has no reply. POST it to AGENT_EVAL_REPLY_URL"
            self._recorder.add(Problem(check="agent_error", message=message))
        self._seconds += last_heard - self._turn_began
        self._history += [
            {"role": "user", "content": as_text(turn.user)},
            {"role": "assistant", "content": reply.text if reply else ""},
        ]
        await self._verify(turn.expected)
        self._turns_done += 1
        if self._turns_done < len(self._case.turns):
            self._write_turn()

    async def _conclude(self) -> None:
        recorder = self._recorder
        if self._world.cut.done():
            recorder.add(self._world.cut.result())
        if recorder.turn > self._turns_done:
            await self._end_turn(None)
        recorder.abandon_requests()
        if not recorder.turn:
            message = "no request and no reply came. Export the variables where the agent runs, then run it"
            recorder.add(Problem(check="agent_error", message=message))
            return
        if recorder.turn < len(self._case.turns):
            message = (
                f"turn {recorder.turn + 1} was never seen. If it ran, POST each reply to "
                "AGENT_EVAL_REPLY_URL, which marks where a turn ends"
            )
            recorder.add(Problem(check="agent_error", message=message))
        if not any(isinstance(event, Problem) for event in recorder.events):
            self._world.answers.finish()
        await self._verify(self._case.keys.expected)

    async def _verify(self, expected: Expected) -> None:
        if expected.verify:
            file = self._scratch / "trace.json"
            file.write_bytes(dump_trace(self._trace()))
            env = {**self._launcher.environment, **self._own, "AGENT_EVAL_TRACE": str(file)}
            seconds, source = self._case.keys.timeout, expected.at("verify")
            await run_hook("verify", expected.verify, source, env, seconds, self._launcher, self._recorder)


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

    handlers = [signal.signal(number, interrupt) for number in _SIGNALS]
    try:
        await listener.start()
        return await serving.hold(listener, announce)
    finally:
        listener.close()
        for number, handler in zip(_SIGNALS, handlers, strict=True):
            signal.signal(number, handler)


def serve_case(case: Case, port: int, announce: Announce) -> Served:
    """Until a signal or a POST ends it. `announce` gets the agent's variables once all is ready."""
    with tempfile.TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True) as scratch:
        return asyncio.run(_hold(case, port, Path(scratch), announce))
