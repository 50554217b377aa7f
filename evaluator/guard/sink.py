"""Where a UDP socket's datagrams go instead of to their address.

Connecting a UDP socket sends nothing, and what is then written to it can't be held. So the agent's socket
is swapped for one that leads here, where a look-up can be read, and refused or passed on.
"""

import asyncio
import socket
from contextlib import suppress

from evaluator.guard import dns
from evaluator.guard.destinations import Destination
from evaluator.guard.policy import Policy
from evaluator.guard.seccomp import HeldCall

_RESOLVER_SECONDS = 4


class Sink:
    def __init__(self) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self._meant_for: dict[int, Destination] = {}
        self._relays: set[asyncio.Task[None]] = set()

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def divert(self, call: HeldCall, destination: Destination, *, ipv6: bool) -> None:
        """Raises OSError."""
        with socket.socket(socket.AF_INET6 if ipv6 else socket.AF_INET, socket.SOCK_DGRAM) as stand_in:
            stand_in.connect(("::ffff:127.0.0.1" if ipv6 else "127.0.0.1", self._socket.getsockname()[1]))
            self._meant_for[stand_in.getsockname()[1]] = destination
            call.swap_socket(stand_in)

    def hear(self, policy: Policy) -> None:
        with suppress(OSError):
            packet, sender = self._socket.recvfrom(4096)
            if (destination := self._meant_for.get(sender[1])) is None:
                return
            name = dns.asked_name(packet)
            if name is None:
                policy.refuse(destination.host, destination.port, "datagram")
            elif policy.may_look_up(name):
                relay = asyncio.ensure_future(self._relay(packet, name, destination, sender, policy))
                self._relays.add(relay)
                relay.add_done_callback(self._relays.discard)
            else:
                self._socket.sendto(dns.failure(packet, dns.NO_SUCH_NAME), sender)

    async def _relay(
        self, query: bytes, name: str, resolver: Destination, sender: tuple[str, int], policy: Policy
    ) -> None:
        try:
            with socket.socket(
                socket.AF_INET6 if ":" in resolver.host else socket.AF_INET, socket.SOCK_DGRAM
            ) as out:
                out.setblocking(False)
                out.connect((resolver.host, resolver.port))
                out.send(query)
                async with asyncio.timeout(_RESOLVER_SECONDS):
                    answer = await asyncio.get_running_loop().sock_recv(out, 4096)
            policy.learn(name, dns.addresses_in(answer))
        except OSError:
            answer = dns.failure(query, dns.SERVER_FAILURE)
        with suppress(OSError):
            self._socket.sendto(answer, sender)
