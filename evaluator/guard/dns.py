"""Just enough DNS to name what an agent looks up, refuse it, and learn an allowed host's addresses."""

import asyncio
import ipaddress
import re
import socket
import struct
from contextlib import suppress

from evaluator.guard.policy import Policy
from evaluator.guard.seccomp import Destination, HeldCall

# Just enough DNS to name what an agent looks up, refuse it, and learn an allowed host's addresses.


_HEADER = 12
_LABEL = re.compile(rb"[\x21-\x7e]{1,63}")
_ADDRESS_TYPES = {1: 4, 28: 16}
NO_SUCH_NAME, SERVER_FAILURE = 3, 2


def _question(packet: bytes) -> tuple[list[str], int] | None:
    labels, at = [], _HEADER
    while at < len(packet) and packet[at]:
        label = packet[at + 1 : at + 1 + packet[at]]
        if not _LABEL.fullmatch(label):
            return None
        labels.append(label.decode().lower())
        at += 1 + len(label)
    return (labels, at + 5) if labels and at + 5 <= len(packet) else None


def asked_name(packet: bytes) -> str | None:
    """None if the packet is no query. A reverse look-up gives the address that it asks about."""
    question = _question(packet)
    if question is None or packet[2] & 0xF8 or packet[4:10] != b"\0\1\0\0\0\0":
        return None
    labels = question[0]
    if labels[-2:] == ["in-addr", "arpa"] and len(labels) == 6:
        return ".".join(reversed(labels[:4]))
    digits = "".join(reversed(labels[:-2]))
    if labels[-2:] == ["ip6", "arpa"] and re.fullmatch("[0-9a-f]{32}", digits):
        return str(ipaddress.IPv6Address(int(digits, 16)))
    return ".".join(labels)


def failure(query: bytes, code: int) -> bytes:
    end = (_question(query) or ([], _HEADER))[1]
    return query[:2] + struct.pack("!5H", 0x8180 | code, 1, 0, 0, 0) + query[_HEADER:end]


def addresses_in(answer: bytes) -> list[str]:
    found: list[str] = []
    at = (_question(answer) or ([], len(answer)))[1]
    try:
        for _ in range(struct.unpack_from("!H", answer, 6)[0]):
            while 0 < answer[at] < 0xC0:
                at += 1 + answer[at]
            at += 2 if answer[at] else 1
            kind, _, _, length = struct.unpack_from("!HHIH", answer, at)
            at += 10 + length
            if _ADDRESS_TYPES.get(kind) == length:
                found.append(str(ipaddress.ip_address(answer[at - length : at])))
    except (IndexError, ValueError, struct.error):
        pass  # A cut answer still gives the addresses before the cut.
    return found


# Where a UDP socket's datagrams go instead of to their address.
#
# Connecting a UDP socket sends nothing, and what is then written to it can't be held. So the agent's socket
# is swapped for one that leads here, where a look-up can be read, and refused or passed on.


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
            name = asked_name(packet)
            if name is None:
                policy.refuse(destination.host, destination.port, "datagram")
            elif policy.may_look_up(name):
                relay = asyncio.ensure_future(self._relay(packet, name, destination, sender, policy))
                self._relays.add(relay)
                relay.add_done_callback(self._relays.discard)
            else:
                self._socket.sendto(failure(packet, NO_SUCH_NAME), sender)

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
            policy.learn(name, addresses_in(answer))
        except OSError:
            answer = failure(query, SERVER_FAILURE)
        with suppress(OSError):
            self._socket.sendto(answer, sender)
