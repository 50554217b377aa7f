"""Agents written in Python: a script, a function or an object, forked from a warm interpreter if possible."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text, dump_json, utf8
from evaluator.agents.background import Background, Work, is_computing
from evaluator.agents.base import Agent, AgentContext, AgentError, pause_reply
from evaluator.agents.command import CommandAgent, JsonlAgent, refuse_extra_output, take_line
from evaluator.agents.process import ChildProcess, open_pipes
from evaluator.agents.repl import ReplAgent
from evaluator.functions.environment import PYTHON_STARTUP
from evaluator.functions.model import Target
from evaluator.suite.config.agent import AgentConfig
from evaluator.trace import PausedCall, Reply

_HOST_SCRIPT = str(Path(__file__).with_name("host") / "start.py")
# The highest `PreloadLevel` of host/fork_server.py.
_PRELOAD_ALL = "2"
_SECONDS_TO_REPORT = 1.0


class _PythonAgent(Agent):
    """Starts its process with the suite's interpreter. Another base class says how it takes turns."""

    async def start(self, message: dict[str, Any]) -> ChildProcess:
        with self.starting_up():
            return await _start_python(self.context, message)


class PythonScriptAgent(_PythonAgent, CommandAgent):
    """Runs a Python script once per turn."""


class PythonJsonlAgent(_PythonAgent, JsonlAgent):
    """Runs a Python script that speaks JSON lines."""


class PythonReplAgent(_PythonAgent, ReplAgent):
    """Runs a Python script that is a chat loop."""

    async def finish(self) -> None:
        await super().finish()
        if self.child and self.child.exit_code is None and _can_fork(self.context):
            # A loop never ends by itself, so it is asked to tell the fork server what it has imported.
            with suppress(ProcessLookupError, TimeoutError):
                os.kill(self.child.pid, signal.SIGRTMAX)
                async with asyncio.timeout(_SECONDS_TO_REPORT):
                    await self.child.wait_for_exit()


class FunctionAgent(PythonJsonlAgent):
    """Runs a function or an object, which host/function.py serves as JSON lines."""

    async def turn(self, message: dict[str, Any]) -> Reply:
        reply = await super().turn(message)
        self.context.observed.sample_context = self.last_line.get("sample_context")
        if problem := self.last_line.get("problem"):
            raise AgentError(f"the agent can't go on: {problem}")
        if requests := self.last_line.get("pause"):
            return pause_reply([PausedCall(**fields) for fields in requests], reply.text, reply.stderr)
        return reply

    async def background(self) -> Background:
        child = self.child
        assert child
        work = await self._ask_for_work(child) if self.last_line.get("running") else ()
        self.raise_if_failed()
        orphans = self.background_of_orphans()
        if not self.last_line.get("running"):
            return orphans
        # The main thread has only just answered us.
        computing = is_computing(child.pid, except_thread=child.pid)
        return Background(may_act=True, work=work + orphans.work, is_computing=computing)

    async def _ask_for_work(self, child: ChildProcess) -> tuple[Work, ...]:
        """Ask the host what the function has left running, and update "running" in `last_line`."""
        child.send(b"?\n")
        await child.wait(lambda: b"\n" in child.stdout)
        if not child.stdout:  # It has exited.
            self.last_line["running"] = False
            return ()
        self.last_line |= take_line(child)
        return tuple(Work(**fields) for fields in self.last_line["work"])

    async def finish(self) -> None:
        if self.child:
            await self.close_stdin(self.child)


class ReusedPythonAgent(FunctionAgent):
    """Runs a function in one process that serves case after case."""

    async def start(self, message: dict[str, Any]) -> ChildProcess:
        child = self.context.persistent.process
        if child is None or not child.usable:
            with self.starting_up():
                child = await _start_python(self.context, message)
                self.child = self.context.persistent.process = child
                child.send(b"\n")  # The host echoes an empty line once it has imported the function.
                await child.wait(lambda: child.stdout)
        return child

    async def finish(self) -> None:
        if self.child:
            refuse_extra_output(self.child)
            if self.has_unfinished_work:
                self.child.kill()  # Or that work would act in the next case.


async def _start_python(context: AgentContext, message: dict[str, Any]) -> ChildProcess:
    """Fork the agent from the fork server if possible, and otherwise start a fresh interpreter."""
    arguments = [as_text(word) for word in context.render("python", message)]
    module = context.config.module
    target = f"{module}.__main__:" if module else arguments[0]
    if _can_fork(context):
        server = context.persistent.fork_server
        if server and not server.can_swap(context.functions):
            server.child.kill()
        if server is None or not server.child.usable:
            server = context.persistent.fork_server = ForkServer(context, target, message)
        return await server.fork(context, arguments, message)
    if not (module or target.endswith(".py")):
        arguments = [_HOST_SCRIPT, *arguments]
    command = [*interpreter_command(context.config, context.folder), *arguments]
    return context.launcher.start(
        command,
        context.cwd(message),
        context.environment(message),
        persistent=context.config.reuse,
        terminal=context.config.is_chat_loop,
    )


def _can_fork(context: AgentContext) -> bool:
    config = context.config
    if sys.platform != "linux":
        return False  # A fork without an exec can crash in system libraries there.
    return len(config.interpreter) == 1 and not config.reuse and "{{" not in config.cwd


def interpreter_command(config: AgentConfig, folder: Path) -> list[str]:
    """Return the interpreter's command. A path in it is relative to the suite, wherever the agent runs."""
    program, *options = config.interpreter
    if "/" in program:
        program = os.path.normpath(folder.resolve() / program)
    return [program, *options]


class ForkServer:
    """Our side of a warm interpreter (host/fork_server.py) that forks the agent for each case.

    It saves each case the import of the agent's libraries, which takes seconds with most frameworks.
    Variables that differ between cases are set only after the fork.
    """

    def __init__(self, context: AgentContext, target: str, message: dict[str, Any]) -> None:
        self._varying = context.varying_variables
        self._functions = context.functions
        environment = context.environment(message)
        self._constant = {name: value for name, value in environment.items() if name not in self._varying}
        self._socket, theirs = socket.socketpair()
        with theirs:
            try:
                self.child = self._start(context, target, message, theirs.fileno())
            except BaseException:
                self._socket.close()
                raise
        self._partial_line = b""
        self._started: asyncio.Future[int] | None = None
        self._forked: ChildProcess | None = None
        self._early_exit: int | None = None
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._socket.fileno(), self._read_reports)
        self._socket.setblocking(True)  # uvloop has switched it, and a long request would be cut.

    def _start(
        self, context: AgentContext, target: str, message: dict[str, Any], channel: int
    ) -> ChildProcess:
        command = [
            *interpreter_command(context.config, context.folder),
            _HOST_SCRIPT,
            target,
            str(channel),
            _PRELOAD_ALL,
            *self._varying,
        ]
        return context.launcher.start(
            command, context.cwd(message), self._constant, persistent=True, pass_fds=[channel]
        )

    def can_swap(self, functions: tuple[Target, ...]) -> bool:
        """Whether its forks can have these functions swapped, and no others.

        If the server has no hook, a fork installs one. That is too late only for a library's function.
        """
        if functions == self._functions:
            return True
        return not self._functions and not any("-packages/" in target.file for target in functions)

    async def fork(
        self, context: AgentContext, arguments: Sequence[str], message: dict[str, Any]
    ) -> ChildProcess:
        """Start the agent in a fork of the server. Raises AgentError."""
        environment = context.environment(message)
        varying = {name: value for name, value in environment.items() if self._constant.get(name) != value}
        needs_hook = not self._functions and any(each.language == "python" for each in context.functions)
        hook = PYTHON_STARTUP if needs_hook else None
        request = utf8(dump_json({"arguments": arguments, "env": varying, "hook": hook}))
        self._started = self._loop.create_future()
        self._forked = None
        self._early_exit = None
        with open_pipes(context.config.is_chat_loop) as (theirs, ours):
            try:
                socket.send_fds(self._socket, [b"%8d" % len(request)], theirs)
                self._socket.sendall(request)
                pid = await self._started
            except OSError:
                await self.child.wait_for_exit()
                cause = self.child.take_stderr().strip().rpartition("\n")[2]
                raise AgentError(f"the agent's interpreter ended before it ran the agent: {cause}") from None
            except asyncio.CancelledError:
                self.child.kill()
                raise
            forked = self._forked = context.launcher.adopt(ChildProcess(pid, *ours))
        if self._early_exit is not None:
            forked.exited(self._early_exit)
        return forked

    def _read_reports(self) -> None:
        """Read the server's two lines for each fork: `start PID`, and then `exit CODE`."""
        try:
            data = self._socket.recv(4096)
        except OSError:
            data = b""
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        for word, number in map(bytes.split, lines):
            if self._started is None or self._started.done():
                self._fork_exited(int(number))
            elif word == b"start":  # An exit before it is that of a fork which was killed as it waited.
                self._started.set_result(int(number))
        if not data:
            self._server_ended()

    def _server_ended(self) -> None:
        self._loop.remove_reader(self._socket.fileno())
        self._socket.close()
        self.child.kill()
        if self._started and not self._started.done():
            self._started.set_exception(ConnectionError())
        else:
            self._fork_exited(-signal.SIGKILL)

    def _fork_exited(self, code: int) -> None:
        if self._forked is None:
            self._early_exit = code
        elif self._forked.exit_code is None:
            self._forked.exited(code)
