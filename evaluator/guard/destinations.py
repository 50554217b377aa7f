"""Where a held system call is going."""

import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

from evaluator.guard.seccomp import HeldCall

_MESSAGE = struct.Struct("PIPN")
_MESSAGE_STRIDE = 64
_MAX_MESSAGES = 1024
_PAYLOAD_READ = 512
_MAPPED = b"\0" * 10 + b"\xff\xff"


class Destination(NamedTuple):
    host: str
    port: int
    payload: bytes = b""


def raw_loopback(port: int) -> bytes:
    """The eight bytes of a sockaddr_in that count."""
    return struct.pack("=H", socket.AF_INET) + port.to_bytes(2) + socket.inet_aton("127.0.0.1")


def raw_address(call: HeldCall) -> bytes:
    """As many of a connect's. Nearly all go to the evaluator, and need no decoding. Raises OSError."""
    return call.read(call.args[1], 8) if call.args[1] and call.args[2] & 0xFFFFFFFF >= 8 else b""


def _at(call: HeldCall, address: int, length: int, data: int = 0, size: int = 0) -> Iterator[Destination]:
    """Nothing for a Unix socket, netlink and the like."""
    raw = call.read(address, min(length & 0xFFFFFFFF, 24)) if address else b""
    family = int.from_bytes(raw[:2], "little")
    if family == socket.AF_INET and len(raw) >= 8:
        packed = raw[4:8]
    elif family == socket.AF_INET6 and len(raw) >= 24:
        packed = raw[8:24].removeprefix(_MAPPED)
    else:
        return
    host = socket.inet_ntop(socket.AF_INET if len(packed) == 4 else socket.AF_INET6, packed)
    yield Destination(
        host, int.from_bytes(raw[2:4]), call.read(data, min(size, _PAYLOAD_READ)) if data else b""
    )


def destinations(call: HeldCall) -> Iterator[Destination]:
    """Raises OSError if the caller's memory can't be read."""
    args = call.args
    if call.name in ("connect", "bind"):
        yield from _at(call, args[1], args[2])
    elif call.name == "sendto":
        yield from _at(call, args[4], args[5], args[1], args[2])
    else:
        for index in range(min(args[2] & 0xFFFFFFFF, _MAX_MESSAGES) if call.name == "sendmmsg" else 1):
            header = call.read(args[1] + index * _MESSAGE_STRIDE, _MESSAGE.size)
            address, length, parts, count = _MESSAGE.unpack(header)
            if address:
                yield from _at(
                    call, address, length, *(struct.unpack("PN", call.read(parts, 16)) if count else ())
                )
