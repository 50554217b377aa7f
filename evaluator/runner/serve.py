"""Serves one case's mocks to an agent that the user runs."""

import asyncio
import os
import signal
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator._util.http import BodyTooLarge, json_response, read_body
from evaluator._util.json import as_text, dump_json, json_or_text, utf8
from evaluator._util.processes import STOP_SIGNALS
from evaluator._util.timeout import time_limit
from evaluator.agents.environment import Addresses, inherited_environment
from evaluator.agents.process import Launcher
from evaluator.errors import invalid
from evaluator.provider.modes import mode_of
from evaluator.runner.conversation import user_turn
from evaluator.runner.hooks import run_hook, run_verify
from evaluator.runner.mock_services import MockServices
from evaluator.runner.server import Listener, new_case_path
from evaluator.suite.config.expected import Expected
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case
from evaluator.trace import Event, ModelAnswer, ModelMode, Problem, Reply, Trace

# Following a conversation from the model's side alone, when nobody reports the agent's replies.


def _user_texts(body: Any) -> list[str]:
    """The texts of a request's last message, if that is the user's. A tool's result has none."""
    keys = ("messages", "input", "contents")
    messages = next((body[key] for key in keys if key in body), None) if isinstance(body, dict) else None
    if not isinstance(messages, list):
        return [messages] if isinstance(messages, str) else []
    spoken = [m for m in messages if isinstance(m, dict) and m.get("role") not in ("system", "developer")]
    if not spoken or spoken[-1].get("role", "user") != "user":
        return []
    content = spoken[-1].get("content") or spoken[-1].get("parts")
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return [text.strip() for text in texts if isinstance(text, str)]


def ends_with_user_input(body: bytes, user: Any) -> bool:
    """Whether a model request ends with this input, alone or on its last lines.

    Anything looser would take "Answer yes or no" for the user's "yes", and so for a confirmation.
    """
    wanted = as_text(user).strip()
    return any(
        f"\n{text}".endswith(f"\n{wanted}") or (not isinstance(user, str) and json_or_text(text) == user)
        for text in _user_texts(json_or_text(body.decode("utf-8-sig", "replace")))
    )


def whole_answers(events: Sequence[Event], turn: int) -> list[ModelAnswer]:
    answers = (event for event in events if isinstance(event, ModelAnswer) and event.turn == turn)
    return [answer for answer in answers if answer.status == 200 and not answer.fault]


# The turns of a case whose agent someone else runs: where each begins and ends, and what it replied.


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
            self._turn_began = self._recorder.add(user_turn(self._case.turns[self._turns_done])).at

    async def end_turn(self, reply: Reply | None) -> None:
        """With no reply, the model's last text is used instead."""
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


# One case held up for an agent that someone else runs.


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
        self._listener = listener
        case_path = new_case_path()
        base = listener.base_url(case_path)
        try:
            with listener.serving(self._serve, case_path):
                self._services.own["url"] = base
                addresses = Addresses(base, _past_the_proxy())
                if ready := await self._prepare(addresses):
                    control = {"AGENT_EVAL_REPLY_URL": f"{base}/reply", "AGENT_EVAL_STOP_URL": f"{base}/stop"}
                    # No guard would stop the frameworks' telemetry here, so it is switched off as in a run.
                    announce({**inherited_environment({}), **addresses.variables, **self._own, **control})
                    self._services.cut.add_done_callback(lambda _: self.stop.set())
                    await self.stop.wait()
                    await listener.drain()
                    await self._between_turns.acquire()  # A turn's verify may still be running.
            if ready:
                await self._follower.conclude()
        finally:
            await self._launcher.end_case()
        note = "response: a reply wasn't posted to AGENT_EVAL_REPLY_URL, so the model's last text was used instead"  # noqa: E501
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
                message = "a reply was posted after the case's last turn. Post one reply per turn"
                self._recorder.add(reply)
                self._follower.complain(message)
                return _refusal(409, message)
            self._replies_are_posted = True
            await self._listener.drain()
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
