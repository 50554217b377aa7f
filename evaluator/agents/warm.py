"""The evaluator's side of a warm interpreter."""

import asyncio
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evaluator.agents.base import AgentContext, AgentError
from evaluator.agents.child import ChildProcess
from evaluator.agents.launcher import open_streams
from evaluator.jsontext import dump_json, utf8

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
