"""Serves one case's mocks to an agent that the user runs, and follows its turns from its requests."""

import asyncio
import os
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from evaluator._util.http import BodyTooLarge, json_response, read_body
from evaluator._util.json import as_text, json_or_text
from evaluator._util.processes import STOP_SIGNALS
from evaluator.agents.base import WORKDIR_VARIABLE
from evaluator.agents.cloud_environment import shell_cloud_variables
from evaluator.agents.environment import Addresses, inherited_environment
from evaluator.agents.process import Launcher
from evaluator.errors import invalid
from evaluator.functions.environment import URL_VARIABLE, hook_variables
from evaluator.functions.reports import HookReports
from evaluator.functions.targets import find_targets
from evaluator.protocols.common import last_user_texts
from evaluator.provider.modes import choose_mode
from evaluator.runner.conversation import CaseTurns, Conversation, TurnMessage, evaluation_problem
from evaluator.runner.google_sign_in import write_google_credentials
from evaluator.runner.hooks import Hooks
from evaluator.runner.mock_services import MockServices
from evaluator.runner.scratch import WORK_FOLDER
from evaluator.runner.server import A_YEAR, Listener, error_response, new_case_path
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, ModelMode, ModelRequest, Problem, Recorder, Reply, Trace

Announce = Callable[[dict[str, str]], None]


@dataclass(frozen=True)
class Served:
    """What came of serving a case. `used_model_text`: the model's last text stood in for a reply."""

    trace: Trace
    used_model_text: bool


def serve_case(case: Case, port: int, announce: Announce) -> Served:
    """Serve a case until a signal or a POST ends it. `announce` gets the agent's variables once ready."""
    with tempfile.TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True) as scratch:
        return asyncio.run(_listen_and_serve(case, port, Path(scratch), announce))


async def _listen_and_serve(case: Case, port: int, scratch: Path, announce: Announce) -> Served:
    try:
        listener = Listener(port)
    except OSError as error:
        message = f"--port: {port} can't be used ({error.strerror}). Pick another, or leave it out."
        raise invalid(message) from None
    await listener.start()
    with closing(listener):
        server = _CaseServer(case, listener, scratch)
        with _stop_on_signals(server.stop_requested):
            return await server.run(announce)


@contextmanager
def _stop_on_signals(stop: asyncio.Event) -> Iterator[None]:
    loop = asyncio.get_running_loop()

    def on_signal(*_: object) -> None:
        # A tool's handler that never ends would hold the loop, so its time limit is cut to a second.
        seconds_left, _interval = signal.getitimer(signal.ITIMER_REAL)
        if seconds_left > 1:
            signal.setitimer(signal.ITIMER_REAL, 1, 0.1)
        loop.call_soon_threadsafe(stop.set)

    previous = {number: signal.signal(number, on_signal) for number in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class _CaseServer:
    """Serves one case, with no time limit, and the two routes by which the user posts a reply or stops it."""

    def __init__(self, case: Case, listener: Listener, scratch: Path) -> None:
        self.stop_requested = asyncio.Event()
        self._case = case
        self._listener = listener
        self._session = scratch.name
        self._case_path = new_case_path()
        base_url = listener.base_url(self._case_path)
        self._addresses = Addresses(
            base_url, _proxy_bypass_variables(), write_google_credentials(scratch, listener.port)
        )
        self._mode: ModelMode = "replay" if choose_mode(case, "offline") == "replay" else "scripted"
        untimed_case = replace(case, config=case.config.model_copy(update={"timeout": A_YEAR}))
        volatile_values = {"scratch": str(scratch), "session": self._session, "url": base_url}
        self._services = MockServices(untimed_case, self._mode, volatile_values)
        self._targets = find_targets(case.suite)
        if self._targets:
            self._services.serve_functions(self._targets, HookReports(scratch))
        self._recorder = self._services.recorder
        self._launcher = Launcher()

        turn_file = scratch / "turn.json"
        work_folder = scratch / WORK_FOLDER
        work_folder.mkdir()
        variables = {"AGENT_EVAL_TURN": str(turn_file), WORKDIR_VARIABLE: str(work_folder)}
        self._agent = _ExternalAgent(case, self._recorder, self._addresses, variables)
        self._turns = CaseTurns(case.turns)
        hooks = Hooks(self._launcher, self._recorder, scratch, case.config.timeout)
        self._conversation = Conversation(
            case, self._turns, self._agent, self._services, listener, hooks, turn_file
        )
        self._replies_are_posted = False
        self._turn_lock = asyncio.Lock()  # Requests wait while a turn begins or ends.

    async def run(self, announce: Announce) -> Served:
        """Serve the case until it is stopped."""
        try:
            context = self._conversation.render_context()
        except EvaluationError as error:
            self._recorder.add(evaluation_problem(error))
        else:
            await self._converse(context, announce)
        finally:
            await self._conversation.tear_down()
            await self._launcher.end_case()
        return Served(replace(self._conversation.trace(), model=self._mode), self._agent.used_model_text)

    async def _converse(self, context: Any, announce: Announce) -> None:
        talking = asyncio.create_task(self._conversation.run(context, self._session))
        try:
            await self._agent.follow(talking)
            with self._listener.serving(self._serve, self._case_path):
                if not await self._conversation.set_up():
                    return
                announce(self._agent_variables())
                await self._wait_for_stop()
            await self._conclude()
        finally:
            talking.cancel()

    def _agent_variables(self) -> dict[str, str]:
        base_url = self._addresses.base
        variables = {
            # No guard would stop the frameworks' telemetry here, so it is switched off as in a run.
            **inherited_environment({}),
            **shell_cloud_variables(os.environ),
            **self._addresses.variables,
            **self._agent.hook_variables(),
            "AGENT_EVAL_REPLY_URL": f"{base_url}/reply",
            "AGENT_EVAL_STOP_URL": f"{base_url}/stop",
        }
        if self._targets:
            variables |= hook_variables(self._targets, {**os.environ, **variables})
            variables[URL_VARIABLE] = f"{base_url}/functions"
        return variables

    async def _wait_for_stop(self) -> None:
        self._services.aborted.add_done_callback(lambda _: self.stop_requested.set())
        await self.stop_requested.wait()
        await self._listener.drain()
        await self._turn_lock.acquire()  # A turn's verify may still be running.
        await self._services.wait_for_mcp()

    async def _conclude(self) -> None:
        """End the open turn, record what never happened, and run the case's `verify`."""
        if self._services.aborted.done():
            self._recorder.add(self._services.aborted.result())
        elif self._recorder.turn and (problem := self._services.missing_hook()):
            self._recorder.add(problem)
        if self._agent.is_in_turn:
            await self._agent.end_turn(None)
        self._agent.raise_conversation_error()
        self._recorder.hold_back_open_calls()
        if not self._recorder.turn:
            self._record_agent_error(
                "no request and no reply came. Export the variables where the agent runs, then run it"
            )
            return
        if not self._agent.is_done:
            self._record_agent_error(
                f"turn {self._recorder.turn + 1} was never seen. If it ran, POST each reply to "
                "AGENT_EVAL_REPLY_URL, which marks where a turn ends"
            )
        self._conversation.record_unused_responses()
        await self._conversation.verify(self._case.config.expected)

    def _record_agent_error(self, message: str) -> None:
        self._recorder.add(Problem(check="agent_error", message=message))

    async def _serve(self, request: Request, path: str) -> Response:
        service = path.strip("/").partition("/")[0]
        if service in ("reply", "stop") and request.method != "POST":
            return error_response(405, "this address takes a POST.")
        if service == "stop":
            self.stop_requested.set()
            return json_response({"stopping": True})
        if service == "reply":
            return await self._receive_reply(request)
        if service == "functions" and not path.endswith("/call"):  # The hook's reports begin no turn.
            return await self._services.serve(request, path)
        model_request = b""
        if service not in ("backend", "mcp", "functions") and not self._replies_are_posted:
            with suppress(BodyTooLarge):
                model_request = await read_body(request)
        async with self._turn_lock:
            if self._opens_next_turn(model_request):
                await self._agent.end_turn(None)
            await self._agent.begin_turn()
        return await self._services.serve(request, path)

    def _opens_next_turn(self, model_request: bytes) -> bool:
        """Whether the agent has gone on to the next turn's input, without posting this turn's reply."""
        upcoming = self._turns.peek()
        if not self._agent.is_in_turn or upcoming is None:
            return False
        if not _ends_with_user_input(model_request, upcoming.user):
            return False
        if not as_text(self._agent.input).strip().endswith(as_text(upcoming.user).strip()):
            return True
        # The two turns have the same text, and a retry mustn't be taken for the second.
        answers = _complete_answers(self._recorder)
        return bool(answers) and not answers[-1].calls

    async def _receive_reply(self, request: Request) -> Response:
        try:
            reply = _parse_reply(await read_body(request))
        except BodyTooLarge as error:
            self._services.abort(Problem(check="agent_error", message=f"a reply was lost: {error}"))
            return error_response(413, str(error))
        async with self._turn_lock:
            if self._agent.is_done:
                message = "a reply was posted after the case's last turn. Post one reply per turn"
                self._recorder.add(reply)
                self._record_agent_error(message)
                return error_response(409, message)
            self._replies_are_posted = True
            await self._agent.begin_turn()
            await self._agent.end_turn(reply)
        return json_response({"done": self._agent.is_done, "input": self._agent.input})


class _ExternalAgent:
    """The AgentSession of an agent that the user runs.

    The conversation pauses in `wait_until_ready` and in `take_turn`. The server resumes it with
    `begin_turn` and `end_turn`, which return once it has paused again or ended. A turn begins with the
    first request after the last reply, so the time before that isn't counted.
    """

    def __init__(self, case: Case, recorder: Recorder, addresses: Addresses, files: dict[str, str]) -> None:
        self.seconds = 0.0
        self.input: Any = None
        """The input of the turn that has no reply yet."""
        self.is_in_turn = False
        self.used_model_text = False
        self._config = case.suite.agent
        self._recorder = recorder
        self._addresses = addresses
        self._variables = files
        self._paused = asyncio.Event()
        self._resumed: asyncio.Queue[Reply | None] = asyncio.Queue()

    async def wait_until_ready(self, message: TurnMessage) -> None:
        self.input = message["input"]
        if not message["history"]:
            self._variables = {**self._variables, **self._render_env(message)}
        await self._pause()

    async def take_turn(self, message: TurnMessage) -> Reply | Problem:
        began = self._recorder.events[-1].at
        self.is_in_turn = True
        posted = await self._pause()
        self.is_in_turn = False
        self.input = None
        if posted:
            self.seconds += self._recorder.elapsed() - began
            return posted
        ended = self._recorder.events[-1].at  # The wait since then was the user's, not the agent's.
        self.seconds += ended - began
        texts = [answer.content for answer in _complete_answers(self._recorder) if answer.content]
        if not texts:
            problem = f"turn {self._recorder.turn} has no reply. POST it to AGENT_EVAL_REPLY_URL"
            return Problem(check="agent_error", message=problem)
        self.used_model_text = True
        return Reply(text=texts[-1], at=ended)

    async def settle(self) -> None:
        """The user says when a turn is over."""

    async def finish(self) -> None:
        """The user ends the agent."""

    def hook_variables(self) -> dict[str, str]:
        return self._variables

    async def follow(self, conversation: asyncio.Task[None]) -> None:
        """Take the task that runs the conversation, and wait for its first pause."""
        self._conversation = conversation
        conversation.add_done_callback(lambda _: self._paused.set())
        await self._paused.wait()
        self.raise_conversation_error()

    @property
    def is_done(self) -> bool:
        """Whether the conversation has ended."""
        return self._conversation.done()

    def raise_conversation_error(self) -> None:
        """Raise the exception that ended the conversation, if one did."""
        if self.is_done:
            self._conversation.result()

    async def begin_turn(self) -> None:
        """Begin the next turn. Does nothing in the middle of a turn, or after the last."""
        if not (self.is_in_turn or self.is_done):
            await self._resume(None)

    async def end_turn(self, reply: Reply | None) -> None:
        """End the open turn and run its `verify`. With no reply, the model's last text is used."""
        await self._resume(reply)

    async def _pause(self) -> Reply | None:
        self._paused.set()
        return await self._resumed.get()

    async def _resume(self, reply: Reply | None) -> None:
        self._paused.clear()
        self._resumed.put_nowait(reply)
        await self._paused.wait()

    def _render_env(self, message: TurnMessage) -> dict[str, str]:
        """Fill in the `env` of the suite's agent, as far as it can be."""
        if self._config is None:
            return {}
        names = {**self._addresses.urls, "workdir": self._variables[WORKDIR_VARIABLE], **message}
        variables = {}
        for name, template in self._config.env.items():
            with suppress(EvaluationError):  # Such as {{ port }}, which only an agent that we start has.
                variables[name] = as_text(render(template, names, self._config.at("env")))
        return variables


def _complete_answers(recorder: Recorder) -> list[ModelAnswer]:
    """List the model's answers in the current turn that had no error or fault, but for background ones."""
    requests = [event for event in recorder.events if isinstance(event, ModelRequest)]
    background = {request.n for request in requests if request.background}
    answers = [event for event in recorder.events if isinstance(event, ModelAnswer)]
    in_turn = [
        answer for answer in answers if answer.turn == recorder.turn and answer.request not in background
    ]
    return [answer for answer in in_turn if answer.status == 200 and not answer.fault]


def _parse_reply(body: bytes) -> Reply:
    """Read a posted reply: plain text, or a JSON object with `reply` and perhaps `error`."""
    text = body.decode("utf-8-sig", "replace")
    data = json_or_text(text)
    if isinstance(data, dict) and "reply" in data and data.keys() <= {"reply", "error"}:
        return Reply(text=as_text(data["reply"]), error=bool(data.get("error")))
    return Reply(text=text)


def _ends_with_user_input(model_request: bytes, user_input: Any) -> bool:
    """Whether a model request ends with this input, alone or on its last lines.

    Anything looser would take "Answer yes or no" for the user's "yes", and so for a confirmation.
    """
    last_lines = "\n" + as_text(user_input).strip()
    for text in last_user_texts(json_or_text(model_request.decode("utf-8-sig", "replace"))):
        if f"\n{text}".endswith(last_lines):
            return True
        if not isinstance(user_input, str) and json_or_text(text) == user_input:
            return True
    return False


def _proxy_bypass_variables() -> dict[str, str]:
    """Add loopback to `no_proxy`. Otherwise clients send even those requests to the user's proxy."""
    if not any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
        return {}
    hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if not hosts:
        hosts = "127.0.0.1"
    elif hosts != "*":
        hosts += ",127.0.0.1"
    return {"no_proxy": hosts, "NO_PROXY": hosts}
