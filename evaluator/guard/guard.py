"""One worker's guard: both layers, answering to the policy of the case that is running."""

import asyncio
from collections.abc import Callable

from evaluator.guard.hosts import is_this_machine
from evaluator.guard.kernel import Supervisor
from evaluator.guard.policy import Policy
from evaluator.guard.proxy import serve_client
from evaluator.guard.seccomp import install_filter
from evaluator.trace import GuardLevel, Recorder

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
