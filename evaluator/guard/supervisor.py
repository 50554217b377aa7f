"""The guard's second layer: decides on the held system calls of clients that ignore the proxy."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from evaluator.guard.dns import DatagramSink, query_name
from evaluator.guard.policy import Policy, is_this_machine
from evaluator.guard.seccomp import (
    Destination,
    HeldCall,
    next_call,
    raw_loopback_address,
    read_destinations,
    read_raw_address,
)

if TYPE_CHECKING:
    from evaluator.guard.served import ServedHosts

_DNS_PORT = 53


class Supervisor:
    """Answers each call that the seccomp filter holds, on the running event loop.

    `evaluator_ports` are on 127.0.0.1, and are always allowed.
    """

    def __init__(
        self, listener: int, evaluator_ports: Collection[int], current_policy: Callable[[], Policy]
    ) -> None:
        self._listener = listener
        self._evaluator_ports = evaluator_ports
        self._evaluator_destinations = {Destination("127.0.0.1", port) for port in evaluator_ports}
        self._evaluator_addresses = set(map(raw_loopback_address, evaluator_ports))
        self._current_policy = current_policy
        self._sink = DatagramSink()
        self._tasks: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(listener, self._handle_next_call)
        self._loop.add_reader(self._sink.fileno(), lambda: self._sink.handle_datagram(current_policy()))

    def close(self) -> None:
        """Stop answering, and close the listener."""
        self._loop.remove_reader(self._listener)
        self._loop.remove_reader(self._sink.fileno())
        os.close(self._listener)
        self._sink.close()

    def _handle_next_call(self) -> None:
        call = next_call(self._listener)
        if call is None:
            return
        policy = self._current_policy()
        try:
            destinations = self._other_destinations(call)
        except OSError as error:
            if isinstance(error, PermissionError):
                policy.refuse("an address that could not be read", None, "connection")
            call.skip(error.errno or errno.EFAULT)
            return
        if not destinations:
            call.proceed()
        elif call.name == "bind":
            policy.add_agent_port(destinations[0].port)
            call.proceed()
        else:
            task = asyncio.ensure_future(self._decide(call, destinations, policy))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def _other_destinations(self, call: HeldCall) -> list[Destination]:
        """Return a call's destinations, apart from the evaluator. Raises OSError."""
        if call.name == "connect" and read_raw_address(call) in self._evaluator_addresses:
            return []
        return [found for found in read_destinations(call) if found not in self._evaluator_destinations]

    async def _decide(self, call: HeldCall, destinations: list[Destination], policy: Policy) -> None:
        first = destinations[0]
        try:
            protocol = call.protocol()
        except OSError:
            protocol = "TCP"  # The caller has gone, and its attempt still counts.
        udp = protocol.startswith("UDP")
        if udp and call.name == "connect":
            if first.port != _DNS_PORT and await policy.allows_udp_connect(first.host, first.port):
                call.proceed()
            else:
                self._divert(call, first, protocol)
            return
        if call.name == "connect" and policy.served and policy.served.covers(first.host, first.port):
            await _serve(call, first, policy.served)
            return
        # Every destination is checked, so that each refusal is recorded.
        allowed = [await self._is_allowed(destination, udp, policy) for destination in destinations]
        if all(allowed):
            call.proceed()
        elif is_this_machine(first.host):
            call.skip(errno.ECONNREFUSED)
        else:
            call.skip(errno.ENETUNREACH)

    def _divert(self, call: HeldCall, destination: Destination, protocol: str) -> None:
        """Connect the caller's UDP socket to the sink instead, and report success."""
        try:
            self._sink.divert(call, destination, ipv6=protocol.endswith("v6"))
        except OSError:
            call.skip(errno.ENETUNREACH)
        else:
            call.skip()

    async def _is_allowed(self, destination: Destination, udp: bool, policy: Policy) -> bool:
        if udp and (name := query_name(destination.payload)):
            return policy.may_look_up(name)
        if destination.port in self._evaluator_ports and is_this_machine(destination.host):
            return True
        return await policy.may_reach(destination.host, destination.port, "datagram" if udp else "connection")


async def _serve(call: HeldCall, destination: Destination, served: "ServedHosts") -> None:
    """Swap the caller's TCP socket for one that leads to the mocks, and serve it until it closes."""
    try:
        with (
            socket.create_server(("127.0.0.1", 0)) as server,
            socket.create_connection(server.getsockname()) as replacement,
        ):
            replacement.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            call.swap_socket(replacement)
            accepted, _ = server.accept()
    except OSError:
        served.note_attempt(destination.host, destination.port, "connection")
        call.skip(errno.ENETUNREACH)
        return
    reader, writer = await asyncio.open_connection(sock=accepted)
    call.skip()
    try:
        with suppress(OSError):
            await served.serve((destination.host, destination.port), "connection", reader, writer)
    finally:
        writer.close()
