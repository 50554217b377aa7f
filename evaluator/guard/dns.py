"""Just enough DNS to name what an agent looks up, to answer or refuse it, and to read a real answer."""

import asyncio
import ipaddress
import re
import socket
import struct
from contextlib import suppress
from typing import NamedTuple

from evaluator.guard.policy import Policy
from evaluator.guard.seccomp import Destination, HeldCall

# Response codes.
NO_SUCH_NAME = 3
_SERVER_FAILURE = 2

_HEADER_BYTES = 12
_LABEL = re.compile(rb"[\x21-\x7e]{1,63}")
# The bits of a header's third byte that are 0 in a standard query.
_RESPONSE_AND_OPCODE_BITS = 0xF8
# A header's counts for one question, no answer and no authority.
_ONE_QUESTION = b"\0\1\0\0\0\0"
# The flags of a response, with recursion desired and available.
_RESPONSE_FLAGS = 0x8180
# In a name, a byte from this value up starts a pointer to an earlier name.
_POINTER = 0xC0
# The length of an address, by record type: A and AAAA.
_ADDRESS_BYTES = {1: 4, 28: 16}
_TYPE_A_IN = b"\0\1\0\1"
_RESOLVER_SECONDS = 4


class DatagramSink:
    """Receives what an agent sends on a connected UDP socket, in the place of its real destination.

    Connecting a UDP socket sends nothing, and what is then written to it can't be held. So the agent's socket
    is swapped for one that leads here, where a look-up can be read, and refused or passed on.
    """

    def __init__(self) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self._destination_by_port: dict[int, Destination] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def fileno(self) -> int:
        """Return the descriptor that is readable when a datagram has come."""
        return self._socket.fileno()

    def close(self) -> None:
        """Close the socket."""
        self._socket.close()

    def divert(self, call: HeldCall, destination: Destination, *, ipv6: bool) -> None:
        """Swap the caller's socket for one that is connected to the sink. Raises OSError."""
        family = socket.AF_INET6 if ipv6 else socket.AF_INET
        host = "::ffff:127.0.0.1" if ipv6 else "127.0.0.1"
        with socket.socket(family, socket.SOCK_DGRAM) as replacement:
            replacement.connect((host, self._socket.getsockname()[1]))
            self._destination_by_port[replacement.getsockname()[1]] = destination
            call.swap_socket(replacement)

    def handle_datagram(self, policy: Policy) -> None:
        """Read one datagram. Answer a look-up of a served host, pass on an allowed one, refuse the rest."""
        with suppress(OSError):
            packet, sender = self._socket.recvfrom(4096)
            destination = self._destination_by_port.get(sender[1])
            if destination is None:
                return
            name = query_name(packet)
            if name is None:
                policy.refuse(destination.host, destination.port, "datagram")
            elif address := policy.served_address(name):
                self._socket.sendto(address_response(packet, address), sender)
            elif policy.may_look_up(name):
                task = asyncio.ensure_future(self._relay(packet, name, destination, sender, policy))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            else:
                self._socket.sendto(error_response(packet, NO_SUCH_NAME), sender)

    async def _relay(
        self, query: bytes, name: str, resolver: Destination, sender: tuple[str, int], policy: Policy
    ) -> None:
        """Send a query to the resolver that it was meant for, and its response back to the agent."""
        family = socket.AF_INET6 if ":" in resolver.host else socket.AF_INET
        try:
            with socket.socket(family, socket.SOCK_DGRAM) as upstream:
                upstream.setblocking(False)
                upstream.connect((resolver.host, resolver.port))
                upstream.send(query)
                async with asyncio.timeout(_RESOLVER_SECONDS):
                    response = await asyncio.get_running_loop().sock_recv(upstream, 4096)
            policy.add_addresses(name, response_addresses(response))
        except OSError:
            response = error_response(query, _SERVER_FAILURE)
        with suppress(OSError):
            self._socket.sendto(response, sender)


def query_name(packet: bytes) -> str | None:
    """Return the name that a query asks for, or a reverse look-up's address. None if it is no query."""
    question = _read_question(packet)
    if question is None or packet[2] & _RESPONSE_AND_OPCODE_BITS or packet[4:10] != _ONE_QUESTION:
        return None
    labels = question.labels
    if labels[-2:] == ["in-addr", "arpa"] and len(labels) == 6:
        return ".".join(reversed(labels[:4]))
    digits = "".join(reversed(labels[:-2]))
    if labels[-2:] == ["ip6", "arpa"] and re.fullmatch("[0-9a-f]{32}", digits):
        return str(ipaddress.IPv6Address(int(digits, 16)))
    return ".".join(labels)


def error_response(query: bytes, code: int) -> bytes:
    """Return the response that fails a query with this code."""
    header = query[:2] + struct.pack("!5H", _RESPONSE_FLAGS | code, 1, 0, 0, 0)
    question = _read_question(query)
    if question is None:
        return header
    return header + query[_HEADER_BYTES : question.end]


def address_response(query: bytes, address: str) -> bytes:
    """Return the response that gives a query this IPv4 address. Any other type of record has none."""
    empty = error_response(query, 0)
    if not empty.endswith(_TYPE_A_IN):
        return empty
    name = bytes([_POINTER, _HEADER_BYTES])
    no_caching = 0
    record = name + _TYPE_A_IN + struct.pack("!IH", no_caching, 4) + socket.inet_aton(address)
    answer_count = struct.pack("!H", 1)  # Bytes 6 and 7 of the header.
    return empty[:6] + answer_count + empty[8:] + record


def response_addresses(response: bytes) -> list[str]:
    """Return the IP addresses among a response's answers."""
    question = _read_question(response)
    if question is None:
        return []
    addresses = []
    offset = question.end
    # A response that is cut short still gives the addresses before the cut.
    with suppress(IndexError, ValueError, struct.error):
        [answer_count] = struct.unpack_from("!H", response, 6)
        for _ in range(answer_count):
            offset = _skip_name(response, offset)
            record_type, _, _, length = struct.unpack_from("!HHIH", response, offset)
            offset += 10 + length
            if _ADDRESS_BYTES.get(record_type) == length:
                addresses.append(str(ipaddress.ip_address(response[offset - length : offset])))
    return addresses


class _Question(NamedTuple):
    """The labels of the name in a packet's first question, and the offset at which the question ends."""

    labels: list[str]
    end: int


def _read_question(packet: bytes) -> _Question | None:
    labels = []
    offset = _HEADER_BYTES
    while offset < len(packet) and packet[offset]:
        label = packet[offset + 1 : offset + 1 + packet[offset]]
        if not _LABEL.fullmatch(label):
            return None
        labels.append(label.decode().lower())
        offset += 1 + len(label)
    end = offset + 5  # The name's closing zero, the type and the class.
    if not labels or end > len(packet):
        return None
    return _Question(labels, end)


def _skip_name(packet: bytes, offset: int) -> int:
    """Return the offset after a name, which ends with a zero or a two-byte pointer. Raises IndexError."""
    while 0 < packet[offset] < _POINTER:
        offset += 1 + packet[offset]
    if packet[offset]:
        return offset + 2
    return offset + 1
