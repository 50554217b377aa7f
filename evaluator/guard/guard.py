"""One worker's guard: both layers, answering to the policy of the case that is running."""

import asyncio
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NoReturn

from evaluator.guard.policy import Policy, is_this_machine
from evaluator.guard.proxy import serve_client
from evaluator.guard.seccomp import destinations, install_filter, next_call
from evaluator.guard.supervisor import Supervisor
from evaluator.trace import GuardLevel, Recorder

# One worker's guard: both layers, answering to the policy of the case that is running.


PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


class Guard:
    """`port` is the listener's. Set `policy` for each case."""

    def __init__(self, level: GuardLevel, port: int) -> None:
        self.level = level
        self.policy = Policy(Recorder(), (), ())
        self.variables: dict[str, str] = {}
        self._port = port
        self._proxy: asyncio.Server | None = None
        self._supervisor: Supervisor | None = None

    async def start(self, on_agents_thread: Callable[[Callable[[], int]], int]) -> None:
        """The filter goes on the thread that starts agents, so they inherit it and we stay free."""
        if self.level == "none":
            self.variables = dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1")
            return
        self._proxy = await asyncio.start_server(self._serve_client, "127.0.0.1", 0)
        proxy_port = self._proxy.sockets[0].getsockname()[1]
        if self.level == "kernel":
            listener = on_agents_thread(install_filter)
            self._supervisor = Supervisor(listener, (self._port, proxy_port), lambda: self.policy)
        else:
            self.variables["NODE_USE_ENV_PROXY"] = "1"
        # Without the kernel layer, only the proxy can see a request to another loopback port.
        direct = "127.0.0.1,localhost" if self._supervisor else f"127.0.0.1:{self._port}"
        url = f"http://127.0.0.1:{proxy_port}"
        for name, value in zip(PROXY_VARIABLES, (url, url, "", direct), strict=True):
            self.variables[name] = self.variables[name.upper()] = value

    def close(self) -> None:
        if self._proxy:
            self._proxy.close()
        if self._supervisor:
            self._supervisor.close()

    async def _serve_client(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        policy = self.policy

        async def may_reach(host: str, port: int) -> bool:
            return (port == self._port and is_this_machine(host)) or await policy.may_reach(
                host, port, "proxy"
            )

        await serve_client(reader, writer, may_reach)


# Finding out, by trying it, whether the kernel layer works on this machine.


_SECONDS = 30


@cache
def why_no_kernel_guard() -> str | None:
    """None if it works. Call it before any thread has started."""
    if sys.platform != "linux":
        return "it needs Linux"
    ours, theirs = socket.socketpair()
    with ours, theirs, socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as target:
        target.bind(("127.0.0.1", 0))
        pid = os.fork()
        if pid == 0:
            _be_guarded(theirs, target)
        theirs.close()
        try:
            return _supervise(ours, target)
        except OSError as error:
            return (
                f"the kernel won't let us answer a held call ({error.strerror}); it needs Linux 5.9 or newer"
            )
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _be_guarded(parent: socket.socket, target: socket.socket) -> NoReturn:
    try:
        # The filter would hold the very call that hands its listener over, so it binds another thread.
        guarded = ThreadPoolExecutor(1)
        socket.send_fds(parent, [b"listener"], [guarded.submit(install_filter).result()])
        guarded.submit(target.connect, target.getsockname()).result()
    except OSError as error:
        parent.send(str(error.strerror).encode())
    finally:
        os._exit(0)


def _supervise(child: socket.socket, target: socket.socket) -> str | None:
    message, listeners, _, _ = socket.recv_fds(child, 200, 1)
    if not listeners:
        return f"the kernel refused a seccomp listener ({message.decode() or 'the process was killed'})"
    try:
        call = next_call(listeners[0]) if select.select(listeners, [], [], _SECONDS)[0] else None
        if call is None or [each.port for each in destinations(call)] != [target.getsockname()[1]]:
            return "the kernel didn't hold a test call"
        call.protocol()
        call.swap_socket(target)
        return None
    finally:
        os.close(listeners[0])
