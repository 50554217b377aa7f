"""Agents written in Python: a script or a function, forked from a warm interpreter where that is possible."""

import asyncio
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evaluator._util.json import as_text, dump_json, utf8
from evaluator.agents.base import AgentContext, AgentError
from evaluator.agents.command import CommandAgent, JsonlAgent, refuse_extra_output
from evaluator.agents.process import ChildProcess, open_streams

# The evaluator's side of a warm interpreter.


HOST = str(Path(__file__).with_name("host") / "start.py")
_PRELOAD_ALL = "2"


class WarmParent:
    """Lasts from case to case. Variables that differ between cases are set only after the fork."""

    def __init__(
        self, stage: AgentContext, interpreter: Sequence[str], target: str, message: dict[str, Any]
    ) -> None:
        self._varying = stage.varying_variables
        env = {name: value for name, value in stage.environment(message).items() if name not in self._varying}
        self._socket, theirs = socket.socketpair()
        with theirs:
            command = [*interpreter, HOST, target, str(theirs.fileno()), _PRELOAD_ALL, *self._varying]
            try:
                self.child = stage.launcher.start(
                    command, stage.cwd(message), env, persistent=True, passing=[theirs.fileno()]
                )
            except BaseException:
                self._socket.close()
                raise
        self._heard = b""
        self._started: asyncio.Future[int] | None = None
        self._forked: ChildProcess | None = None
        self._early_exit: int | None = None
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._socket.fileno(), self._hear)
        self._socket.setblocking(True)  # uvloop has switched it, and a long request would be cut.

    async def fork(
        self, stage: AgentContext, arguments: Sequence[str], message: dict[str, Any]
    ) -> ChildProcess:
        """Raises AgentError."""
        env = stage.environment(message)
        request = utf8(
            dump_json({"arguments": arguments, "env": {name: env[name] for name in self._varying}})
        )
        self._started, self._forked, self._early_exit = self._loop.create_future(), None, None
        with open_streams() as (theirs, ours):
            try:
                socket.send_fds(self._socket, [b"%8d" % len(request)], theirs)
                self._socket.sendall(request)
                pid = await self._started
            except OSError:
                await self.child.gone()
                why = self.child.take_stderr().strip().rpartition("\n")[2]
                raise AgentError(f"the agent's interpreter ended before it ran the agent: {why}") from None
            except asyncio.CancelledError:
                self.child.kill()
                raise
            forked = self._forked = stage.launcher.adopt(ChildProcess(pid, *ours))
        if self._early_exit is not None:
            forked.exited(self._early_exit)
        return forked

    def _hear(self) -> None:
        """Two lines for each fork: its process id, then its exit code."""
        try:
            data = self._socket.recv(4096)
        except OSError:
            data = b""
        *lines, self._heard = (self._heard + data).split(b"\n")
        for word, number in map(bytes.split, lines):
            if self._started is None or self._started.done():
                self._exited(int(number))
            elif word == b"start":  # An exit before it is that of a fork which was killed as it waited.
                self._started.set_result(int(number))
        if not data:
            self._loop.remove_reader(self._socket.fileno())
            self._socket.close()
            self.child.kill()
            if self._started and not self._started.done():
                self._started.set_exception(ConnectionError())
            else:
                self._exited(-9)

    def _exited(self, code: int) -> None:
        if self._forked is None:
            self._early_exit = code
        elif self._forked.exit_code is None:
            self._forked.exited(code)


# Agents written in Python: a script or a function, forked from a warm interpreter where that is possible.


def _interpreter(stage: AgentContext) -> list[str]:
    """A path is relative to the suite, wherever the agent runs."""
    program, *options = stage.config.interpreter
    return [str(stage.folder / program) if "/" in program else program, *options]


async def _start(stage: AgentContext, message: dict[str, Any]) -> ChildProcess:
    arguments = [as_text(word) for word in stage.fill("python", message)]
    interpreter = _interpreter(stage)
    # Elsewhere a fork without an exec can crash in system libraries.
    if (
        sys.platform == "linux"
        and len(interpreter) == 1
        and not (stage.config.reuse or "{{" in stage.config.cwd)
    ):
        parent = stage.persistent.get("parent")
        if parent is None or not parent.child.usable:
            parent = stage.persistent["parent"] = WarmParent(stage, interpreter, arguments[0], message)
        return await parent.fork(stage, arguments, message)
    command = [*interpreter, *([] if arguments[0].endswith(".py") else [HOST]), *arguments]
    return stage.launcher.start(
        command, stage.cwd(message), stage.environment(message), persistent=stage.config.reuse
    )


class ScriptAgent(CommandAgent):
    async def start(self, message: dict[str, Any]) -> ChildProcess:
        with self.starting_up():
            return await _start(self.stage, message)


class ForkedJsonlAgent(JsonlAgent):
    """A function, which the host serves as JSON lines, or a script that speaks them itself."""

    async def start(self, message: dict[str, Any]) -> ChildProcess:
        with self.starting_up():
            return await _start(self.stage, message)


class ReusedAgent(JsonlAgent):
    async def start(self, message: dict[str, Any]) -> ChildProcess:
        child: ChildProcess | None = self.stage.persistent.get("process")
        if child is None or not child.usable:
            with self.starting_up():
                child = self.child = self.stage.persistent["process"] = await _start(self.stage, message)
                child.send(b"\n")  # The host echoes an empty line once it has imported the function.
                await child.until(lambda: child.stdout)
        return child

    async def finish(self) -> None:
        if self.child:
            refuse_extra_output(self.child)
