"""Linux's seccomp user notification: a filter that holds network calls until we answer them."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

# Linux's seccomp user notification: a filter that holds network calls until we answer them.


# By machine: the audit architecture, the number of seccomp(2), and the calls to hold.
_MACHINES = {
    "x86_64": (0xC000003E, 317, {42: "connect", 49: "bind", 46: "sendmsg", 307: "sendmmsg", 44: "sendto"}),
    "aarch64": (
        0xC00000B7,
        277,
        {203: "connect", 200: "bind", 211: "sendmsg", 269: "sendmmsg", 206: "sendto"},
    ),
}
_IO_URING_SETUP = 425
_LOAD, _IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_NUMBER_AT, _ARCHITECTURE_AT, _FIFTH_ARGUMENT_AT = 0, 4, 48
_PR_SET_NO_NEW_PRIVS, _SET_MODE_FILTER = 38, 1
_KEEP_SPECULATION, _NEW_LISTENER, _IGNORE_SIGNALS = 4, 8, 32
_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_SET_FLAGS = 0x40082104
_CONTINUE = _AT_THIS_NUMBER = _WAKE_IN_STEP = 1
_WITHOUT_TAG = (1 << 56) - 1
_NOTIFICATION = struct.Struct("QIIiIQ6Q")


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def filter_program(machine: str) -> bytes:
    architecture, _, held = _MACHINES[machine]
    program = [(_LOAD, 0, 0, _ARCHITECTURE_AT), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _ALLOW)]
    # io_uring would connect unseen. Programs that try it fall back when it is missing.
    program += [
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_EQUAL, 0, 1, _IO_URING_SETUP),
        (_RETURN, 0, 0, _FAIL | errno.ENOSYS),
    ]
    for number, name in held.items():
        if name != "sendto":
            program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _NOTIFY)]
            continue
        # Plain send() is sendto() with no address, and far too common to hold.
        program += [
            (_IF_EQUAL, 0, 5, number),
            (_LOAD, 0, 0, _FIFTH_ARGUMENT_AT),
            (_IF_EQUAL, 0, 2, 0),
            (_LOAD, 0, 0, _FIFTH_ARGUMENT_AT + 4),
            (_IF_EQUAL, 1, 0, 0),
            (_RETURN, 0, 0, _NOTIFY),
        ]
    return b"".join(struct.pack("HBBI", *step) for step in [*program, (_RETURN, 0, 0, _ALLOW)])


def install_filter() -> int:
    """Binds the calling thread alone, and all that it starts. Returns the listener. Raises OSError."""
    machine = os.uname().machine
    if machine not in _MACHINES or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, f"no filter is written for {machine}")
    code = filter_program(machine)
    steps = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(steps))
    _libc().prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    for newer in (_IGNORE_SIGNALS, 0):
        flags = _KEEP_SPECULATION | _NEW_LISTENER | newer
        listener: int = _libc().syscall(_MACHINES[machine][1], _SET_MODE_FILTER, flags, program)
        if listener >= 0:
            with suppress(OSError):  # From Linux 6.6, a held call and its answer can share a core.
                fcntl.ioctl(listener, _SET_FLAGS, _WAKE_IN_STEP)
            return listener
    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class HeldCall(NamedTuple):
    """A system call that waits for our answer. Its first argument is always a socket."""

    listener: int
    id: int
    pid: int
    name: str
    args: tuple[int, ...]

    def read(self, address: int, length: int) -> bytes:
        """From the caller's memory. Raises OSError."""
        # Not process_vm_readv, which older Docker engines forbid.
        memory = os.open(f"/proc/{self.pid}/mem", os.O_RDONLY)
        try:
            data = os.pread(memory, length, address & _WITHOUT_TAG)
        finally:
            os.close(memory)
        if len(data) < length:
            raise OSError(errno.EFAULT, os.strerror(errno.EFAULT))
        return data

    def protocol(self) -> str:
        """Such as TCP, UDP or UDPv6. Raises OSError."""
        return (
            os.getxattr(f"/proc/{self.pid}/fd/{self.args[0]}", "system.sockprotoname").decode().rstrip("\0")
        )

    def swap_socket(self, other: socket.socket) -> None:
        """Puts `other` in the place of the caller's socket. Raises OSError."""
        with open(f"/proc/{self.pid}/fdinfo/{self.args[0]}") as info:  # noqa: PTH123
            flags = next(int(line.split()[1], 8) for line in info if line.startswith("flags:"))
        other.setblocking(not flags & os.O_NONBLOCK)
        request = struct.pack(
            "Q4I", self.id, _AT_THIS_NUMBER, other.fileno(), self.args[0], flags & os.O_CLOEXEC
        )
        fcntl.ioctl(self.listener, _ADD_DESCRIPTOR, request)

    def proceed(self) -> None:
        self._answer(0, _CONTINUE)

    def end(self, error: int = 0) -> None:
        """The call isn't made: it returns this error, or success."""
        self._answer(-error, 0)

    def _answer(self, error: int, flags: int) -> None:
        with suppress(OSError):  # The caller may be gone.
            fcntl.ioctl(self.listener, _SEND, struct.pack("QqiI", self.id, 0, error, flags))


_HELD = _MACHINES.get(os.uname().machine, (0, 0, {}))[2]


def next_call(listener: int) -> HeldCall | None:
    """Call it when the listener is readable."""
    buffer = bytearray(_NOTIFICATION.size)
    try:
        fcntl.ioctl(listener, _RECEIVE, buffer)
    except OSError:
        return None
    identity, pid, _, number, _, _, descriptor, *args = _NOTIFICATION.unpack(buffer)
    return HeldCall(listener, identity, pid, _HELD[number], (descriptor & 0xFFFFFFFF, *args))


# Where a held system call is going.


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
