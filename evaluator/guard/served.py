"""The hosts that the mocks answer in one case, and whether each client of one got its request through.

Some clients give up without a sign, so a host that was tried and got no request counts as refused. Such a
client is missed if another one reached the same host in that case.
"""

import asyncio
import ipaddress
import socket
import ssl
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress

from evaluator.guard.certificates import run_authority
from evaluator.guard.policy import Endpoint, is_listed, is_this_machine
from evaluator.guard.proxy import relay
from evaluator.suite.config.network import parse_endpoint
from evaluator.trace import Recorder, StrayRequest, StrayWay

Adopt = Callable[[str, str, socket.socket, ssl.SSLContext | None], Awaitable[object]]
"""Has the mocks serve a socket, given its host and that host's entry in `serve`."""

_TLS_HANDSHAKE = b"\x16"
# A look-up of a served host gets a loopback address from here on, which can lead nowhere outside.
_FIRST_ADDRESS = ipaddress.IPv4Address("127.101.0.1")
# Kept from case to case, since an agent that outlives one may remember an address.
_addresses_by_host: dict[str, str] = {}


class ServedHosts:
    """Hands the agent's connections to the `entries` of `network.serve` over to the mocks.

    A client that can't be served is recorded as a stray request, or its call would go unseen.
    """

    def __init__(self, entries: Iterable[str], recorder: Recorder, adopt: Adopt) -> None:
        self._endpoints = {entry: parse_endpoint(entry) for entry in entries}
        self._recorder = recorder
        self._adopt = adopt
        self._answered: set[str] = set()
        self._attempts: dict[str, tuple[int | None, StrayWay]] = {}
        self._refused: set[str] = set()

    def covers(self, host: str, port: int | None) -> bool:
        """Say whether a host, or the address that it was given, is served. A look-up has no port."""
        return any(self._entries(self.name_of(host), port))

    def name_of(self, address: str) -> str:
        """Return the served host that was given an address, or else the address."""
        return next((host for host, given in _addresses_by_host.items() if given == address), address)

    def look_up(self, host: str) -> str:
        """Return the address to give the agent for a served host."""
        self._attempts.setdefault(host, (None, "lookup"))
        return _addresses_by_host.setdefault(host, str(_FIRST_ADDRESS + len(_addresses_by_host)))

    async def serve(
        self,
        destination: tuple[str, int],
        way: StrayWay,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        head: bytes = b"",
    ) -> None:
        """Serve a connection, with or without TLS, until it ends. `head` was already read from it."""
        host, port = self.name_of(destination[0]), destination[1]
        try:
            head = head or await reader.read(65536)
            if head:
                await self._pass_on(host, port, way, reader, writer, head)
        finally:
            self.note_attempt(host, port, way)

    def note_request(self, host: str) -> None:
        """Remember that a request has reached the mocks, perhaps on a connection of an earlier case."""
        self._answered.add(host)

    def note_attempt(self, host: str, port: int, way: StrayWay) -> None:
        """Remember a connection that has ended, in case no request to its host ever arrives."""
        self._attempts[self.name_of(host)] = (port, way)

    async def _pass_on(
        self,
        host: str,
        port: int,
        way: StrayWay,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        head: bytes,
    ) -> None:
        entry = min(self._entries(host, port), key=lambda entry: _exactness_order(self._endpoints[entry]))
        tls = None
        if head.startswith(_TLS_HANDSHAKE):
            # Without the proxy we see only an address, so the certificate takes its name from the entry.
            is_local = way == "connection" and is_this_machine(host)
            tls = run_authority().server_context(self._endpoints[entry][0] if is_local else host)
        ours, theirs = socket.socketpair()
        adopted = self._adopt(host, entry, theirs, tls)

        async def await_handshake() -> None:
            with suppress(OSError):
                try:
                    await adopted
                except ssl.SSLError:
                    self._refuse(host, port, way)

        async def copy() -> None:
            mocks_reader, mocks_writer = await asyncio.open_connection(sock=ours)
            mocks_writer.write(head)
            await relay(reader, writer, mocks_reader, mocks_writer)

        await asyncio.gather(await_handshake(), copy())

    def finish(self, recorded: Iterable[str]) -> None:
        """End the case: record each host that was tried and got no request, if not yet `recorded`.

        Some clients, such as Node's, reject a certificate only after the handshake, and don't say so.
        """
        self._refused.update(recorded)
        for host, (port, way) in self._attempts.items():
            if host not in self._answered:
                self._refuse(host, port, way)

    def _entries(self, host: str, port: int | None) -> Iterator[str]:
        return (entry for entry, endpoint in self._endpoints.items() if is_listed([endpoint], host, port))

    def _refuse(self, host: str, port: int | None, way: StrayWay) -> None:
        if host not in self._refused:
            self._refused.add(host)
            self._recorder.add(StrayRequest(host=host, port=port, way=way))


def _exactness_order(endpoint: Endpoint) -> tuple[bool, int, bool]:
    """Order entries so that the most exact one comes first."""
    host, port = endpoint
    return "*" in host, -len(host), port is None
