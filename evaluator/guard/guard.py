"""Starts and stops one worker's guard, and tests whether its kernel layer works on this machine."""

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
from evaluator.guard.seccomp import install_filter, next_call, read_destinations
from evaluator.guard.supervisor import Supervisor
from evaluator.trace import GuardLevel, Recorder

_SELF_TEST_SECONDS = 30


class Guard:
    """One worker's proxy and kernel layer. `port` is that of the worker's own server.

    Set `policy` for each case, and add `variables` to the agent's environment.
    """

    def __init__(self, level: GuardLevel, port: int) -> None:
        self.level = level
        self.policy = Policy(Recorder(), (), ())
        self.variables: dict[str, str] = {}
        self._port = port
        self._proxy: asyncio.Server | None = None
        self._supervisor: Supervisor | None = None
        self._tasks: set[asyncio.Task[None] | None] = set()

    async def start(self, run_on_agent_thread: Callable[[Callable[[], int]], int]) -> None:
        """Start the layers that the level asks for.

        The filter goes on the thread that starts agents, so they inherit it and our other threads don't.
        """
        if self.level == "none":
            self.variables = dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1")
            return
        self._proxy = await asyncio.start_server(self._serve_client, "127.0.0.1", 0)
        proxy_port = self._proxy.sockets[0].getsockname()[1]
        if self.level == "kernel":
            listener = run_on_agent_thread(install_filter)
            self._supervisor = Supervisor(listener, (self._port, proxy_port), lambda: self.policy)
            no_proxy = "127.0.0.1,localhost"
        else:
            self.variables["NODE_USE_ENV_PROXY"] = "1"
            # Without the kernel layer, only the proxy can see a request to another loopback port.
            no_proxy = f"127.0.0.1:{self._port}"
        url = f"http://127.0.0.1:{proxy_port}"
        proxy_variables = {"http_proxy": url, "https_proxy": url, "all_proxy": "", "no_proxy": no_proxy}
        for name, value in proxy_variables.items():
            self.variables[name] = value
            self.variables[name.upper()] = value

    def close(self) -> None:
        """Stop both layers."""
        if self._proxy:
            self._proxy.close()
        if self._supervisor:
            self._supervisor.close()

    async def _serve_client(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # The connection belongs to the case that is running as it opens.
        policy = self.policy

        async def may_reach(host: str, port: int) -> bool:
            if port == self._port and is_this_machine(host):
                return True
            return await policy.may_reach(host, port, "proxy")

        task = asyncio.current_task()
        self._tasks.add(task)  # Once its client has gone, nothing else would keep it alive.
        try:
            await serve_client(reader, writer, may_reach, policy.served)
        finally:
            self._tasks.discard(task)


@cache
def why_no_kernel_guard() -> str | None:
    """Try the kernel layer on a child process. Return why it doesn't work, or None if it does.

    This forks, so call it before any thread has started. Call it before API keys are hidden too: from then
    on only root can read a fork of this process. Agents aren't affected, since `exec` makes them readable.
    """
    if sys.platform != "linux":
        return "it needs Linux"
    parent_end, child_end = socket.socketpair()
    with parent_end, child_end, socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as target:
        target.bind(("127.0.0.1", 0))
        pid = os.fork()
        if pid == 0:
            _make_test_call(child_end, target)
        child_end.close()
        try:
            return _inspect_test_call(parent_end, target)
        except OSError as error:
            return (
                f"the kernel won't let us answer a held call ({error.strerror}); it needs Linux 5.9 or newer"
            )
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _make_test_call(parent: socket.socket, target: socket.socket) -> NoReturn:
    """In the child: install the filter, send its listener to the parent, and connect to `target`."""
    try:
        # The filter would hold the very call that hands its listener over, so it goes on another thread.
        guarded = ThreadPoolExecutor(1)
        socket.send_fds(parent, [b"listener"], [guarded.submit(install_filter).result()])
        guarded.submit(target.connect, target.getsockname()).result()
    except OSError as error:
        parent.send(str(error.strerror).encode())
    finally:
        os._exit(0)


def _inspect_test_call(child: socket.socket, target: socket.socket) -> str | None:
    """In the parent: try all that the supervisor does to a held call. Return what failed, if anything."""
    message, listeners, _, _ = socket.recv_fds(child, 200, 1)
    if not listeners:
        return f"the kernel refused a seccomp listener ({message.decode() or 'the process was killed'})"
    try:
        readable, _, _ = select.select(listeners, [], [], _SELF_TEST_SECONDS)
        call = next_call(listeners[0]) if readable else None
        if call is None or [found.port for found in read_destinations(call)] != [target.getsockname()[1]]:
            return "the kernel didn't hold a test call"
        call.protocol()
        call.swap_socket(target)
        return None
    finally:
        os.close(listeners[0])
