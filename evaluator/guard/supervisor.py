"""The second layer: answers the held system calls of clients that ignore the proxy."""

import asyncio
import errno
import os
from collections.abc import Callable, Collection

from evaluator.guard import dns
from evaluator.guard.dns import Sink
from evaluator.guard.policy import Policy, is_this_machine
from evaluator.guard.seccomp import Destination, HeldCall, destinations, next_call, raw_address, raw_loopback

_DNS_PORT = 53


class Supervisor:
    """`own_ports` are the evaluator's, on 127.0.0.1."""

    def __init__(self, listener: int, own_ports: Collection[int], policy: Callable[[], Policy]) -> None:
        self._listener = listener
        self._own = {Destination("127.0.0.1", port) for port in own_ports}
        self._own_addresses = set(map(raw_loopback, own_ports))
        self._own_ports = own_ports
        self._policy = policy
        self._sink = Sink()
        self._deciding: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(listener, self._answer_next)
        self._loop.add_reader(self._sink.fileno(), lambda: self._sink.hear(policy()))

    def close(self) -> None:
        self._loop.remove_reader(self._listener)
        self._loop.remove_reader(self._sink.fileno())
        os.close(self._listener)
        self._sink.close()

    def _answer_next(self) -> None:
        call = next_call(self._listener)
        if call is None:
            return
        try:
            is_ours = call.name == "connect" and raw_address(call) in self._own_addresses
            others = [] if is_ours else [each for each in destinations(call) if each not in self._own]
        except OSError as error:
            if isinstance(error, PermissionError):
                self._policy().refuse("an address that could not be read", None, "connection")
            call.end(error.errno or errno.EFAULT)
            return
        if call.name == "bind" and others:
            self._policy().note_bound(others[0].port)
        if call.name == "bind" or not others:
            call.proceed()
            return
        deciding = asyncio.ensure_future(self._decide(call, others, self._policy()))
        self._deciding.add(deciding)
        deciding.add_done_callback(self._deciding.discard)

    async def _decide(self, call: HeldCall, others: list[Destination], policy: Policy) -> None:
        first = others[0]
        try:
            protocol = call.protocol()
        except OSError:
            protocol = "TCP"  # The caller has gone, and its attempt still counts.
        udp = protocol.startswith("UDP")
        if udp and call.name == "connect":
            if first.port == _DNS_PORT or not await policy.allows_quietly(first.host, first.port):
                self._divert(call, first, protocol)
                return
        elif not all([await self._permits(each, udp, policy) for each in others]):
            call.end(errno.ECONNREFUSED if is_this_machine(first.host) else errno.ENETUNREACH)
            return
        call.proceed()

    def _divert(self, call: HeldCall, destination: Destination, protocol: str) -> None:
        try:
            self._sink.divert(call, destination, ipv6=protocol.endswith("v6"))
        except OSError:
            call.end(errno.ENETUNREACH)
        else:
            call.end()

    async def _permits(self, destination: Destination, udp: bool, policy: Policy) -> bool:
        if udp and (name := dns.asked_name(destination.payload)):
            return policy.may_look_up(name)
        if destination.port in self._own_ports and is_this_machine(destination.host):
            return True
        return await policy.may_reach(destination.host, destination.port, "datagram" if udp else "connection")
