"""Holds an agent's network system calls until we answer them, and reads where each is going.

This is Linux's seccomp user notification; see seccomp_unotify(2). The constants have the kernel's names.
"""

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


class _Architecture(NamedTuple):
    """A machine's AUDIT_ARCH value, its number for seccomp(2), and the calls to hold by their numbers."""

    audit_arch: int
    seccomp_call: int
    held_calls: dict[int, str]


_ARCHITECTURES = {
    "x86_64": _Architecture(
        0xC000003E, 317, {42: "connect", 49: "bind", 46: "sendmsg", 307: "sendmmsg", 44: "sendto"}
    ),
    "aarch64": _Architecture(
        0xC00000B7, 277, {203: "connect", 200: "bind", 211: "sendmsg", 269: "sendmmsg", 206: "sendto"}
    ),
}
_HELD_CALLS = _ARCHITECTURES.get(os.uname().machine, _Architecture(0, 0, {})).held_calls
_NR_IO_URING_SETUP = 425

# A BPF instruction is (operation, instructions to skip if true, instructions to skip if false, operand).
_BPF_LD = 0x20
_BPF_JEQ = 0x15
_BPF_RET = 0x06
_SECCOMP_RET_ALLOW = 0x7FFF0000
_SECCOMP_RET_USER_NOTIF = 0x7FC00000
_SECCOMP_RET_ERRNO = 0x00050000
# Offsets in struct seccomp_data.
_NUMBER_OFFSET = 0
_ARCH_OFFSET = 4
_FIFTH_ARGUMENT_OFFSET = 48

_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_SET_MODE_FILTER = 1
_SECCOMP_FILTER_FLAG_SPEC_ALLOW = 4
_SECCOMP_FILTER_FLAG_NEW_LISTENER = 8
_SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV = 32

_SECCOMP_IOCTL_NOTIF_RECV = 0xC0502100
_SECCOMP_IOCTL_NOTIF_SEND = 0xC0182101
_SECCOMP_IOCTL_NOTIF_ADDFD = 0x40182103
_SECCOMP_IOCTL_NOTIF_SET_FLAGS = 0x40082104
_SECCOMP_USER_NOTIF_FLAG_CONTINUE = 1
_SECCOMP_ADDFD_FLAG_SETFD = 1
_SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP = 1
_SECCOMP_NOTIF = struct.Struct("QIIiIQ6Q")

# The start of struct msghdr, and the size of struct mmsghdr.
_MSGHDR = struct.Struct("PIPN")
_MMSGHDR_BYTES = 64
_UIO_MAXIOV = 1024
_SOCKADDR_IN_BYTES = 8  # Without its padding.
_SOCKADDR_IN6_BYTES = 24  # Without its scope id.
_IPV4_MAPPED_PREFIX = b"\0" * 10 + b"\xff\xff"
# Enough for a DNS query.
_MAX_PAYLOAD_BYTES = 512

# An `int` argument fills only half of its register, and on arm64 a pointer's top byte may be a tag.
_INT_MASK = 0xFFFFFFFF
_POINTER_MASK = (1 << 56) - 1


class Destination(NamedTuple):
    """Where a held call is going. `payload` is the start of what it sends."""

    host: str
    port: int
    payload: bytes = b""


class HeldCall(NamedTuple):
    """A system call that waits for our answer. Its first argument is always a socket."""

    listener: int
    id: int
    pid: int
    name: str
    args: tuple[int, ...]

    def read_memory(self, address: int, length: int) -> bytes:
        """Read from the caller's memory. Raises OSError."""
        # Not process_vm_readv, which older Docker engines forbid.
        memory = os.open(f"/proc/{self.pid}/mem", os.O_RDONLY)
        try:
            data = os.pread(memory, length, address & _POINTER_MASK)
        finally:
            os.close(memory)
        if len(data) < length:
            raise OSError(errno.EFAULT, os.strerror(errno.EFAULT))
        return data

    def protocol(self) -> str:
        """Return the socket's protocol, such as TCP, UDP or UDPv6. Raises OSError."""
        name = os.getxattr(f"/proc/{self.pid}/fd/{self.args[0]}", "system.sockprotoname")
        return name.decode().rstrip("\0")

    def swap_socket(self, other: socket.socket) -> None:
        """Put `other` in the place of the caller's socket, with the same flags. Raises OSError."""
        with open(f"/proc/{self.pid}/fdinfo/{self.args[0]}") as info:  # noqa: PTH123
            flags = next(int(line.split()[1], 8) for line in info if line.startswith("flags:"))
        other.setblocking(not flags & os.O_NONBLOCK)
        request = struct.pack(
            "Q4I", self.id, _SECCOMP_ADDFD_FLAG_SETFD, other.fileno(), self.args[0], flags & os.O_CLOEXEC
        )
        fcntl.ioctl(self.listener, _SECCOMP_IOCTL_NOTIF_ADDFD, request)

    def proceed(self) -> None:
        """Let the kernel make the call."""
        self._respond(0, _SECCOMP_USER_NOTIF_FLAG_CONTINUE)

    def skip(self, error: int = 0) -> None:
        """End the call without making it. It returns this errno, or success."""
        self._respond(-error, 0)

    def _respond(self, error: int, flags: int) -> None:
        response = struct.pack("QqiI", self.id, 0, error, flags)
        with suppress(OSError):  # The caller may be gone.
            fcntl.ioctl(self.listener, _SECCOMP_IOCTL_NOTIF_SEND, response)


def install_filter() -> int:
    """Filter the calling thread and all that it starts. Return the listener's descriptor. Raises OSError."""
    machine = os.uname().machine
    if machine not in _ARCHITECTURES or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, f"no filter is written for {machine}")
    seccomp_call = _ARCHITECTURES[machine].seccomp_call
    code = filter_program(machine)
    instructions = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(instructions))
    _libc().prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    # The newer flag keeps signals from interrupting a held call. Older kernels refuse it.
    for newer_flag in (_SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0):
        flags = _SECCOMP_FILTER_FLAG_SPEC_ALLOW | _SECCOMP_FILTER_FLAG_NEW_LISTENER | newer_flag
        listener: int = _libc().syscall(seccomp_call, _SECCOMP_SET_MODE_FILTER, flags, program)
        if listener >= 0:
            with suppress(OSError):  # From Linux 6.6, a held call and its answer can share a core.
                fcntl.ioctl(listener, _SECCOMP_IOCTL_NOTIF_SET_FLAGS, _SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
            return listener
    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def filter_program(machine: str) -> bytes:
    """Return the BPF program that holds this machine's network calls, and allows the rest."""
    architecture = _ARCHITECTURES[machine]
    allow = (_BPF_RET, 0, 0, _SECCOMP_RET_ALLOW)
    hold = (_BPF_RET, 0, 0, _SECCOMP_RET_USER_NOTIF)
    program = [(_BPF_LD, 0, 0, _ARCH_OFFSET), (_BPF_JEQ, 1, 0, architecture.audit_arch), allow]
    # io_uring would connect unseen. Programs that try it fall back when it is missing.
    program += [
        (_BPF_LD, 0, 0, _NUMBER_OFFSET),
        (_BPF_JEQ, 0, 1, _NR_IO_URING_SETUP),
        (_BPF_RET, 0, 0, _SECCOMP_RET_ERRNO | errno.ENOSYS),
    ]
    for number, name in architecture.held_calls.items():
        if name != "sendto":
            program += [(_BPF_JEQ, 0, 1, number), hold]
            continue
        # Plain send() is sendto() with no address, and far too common to hold.
        program += [
            (_BPF_JEQ, 0, 5, number),
            (_BPF_LD, 0, 0, _FIFTH_ARGUMENT_OFFSET),
            (_BPF_JEQ, 0, 2, 0),
            (_BPF_LD, 0, 0, _FIFTH_ARGUMENT_OFFSET + 4),
            (_BPF_JEQ, 1, 0, 0),
            hold,
        ]
    program.append(allow)
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)


def next_call(listener: int) -> HeldCall | None:
    """Receive a held call, once the listener is readable. Return None if its caller has gone."""
    buffer = bytearray(_SECCOMP_NOTIF.size)
    try:
        fcntl.ioctl(listener, _SECCOMP_IOCTL_NOTIF_RECV, buffer)
    except OSError:
        return None
    call_id, pid, _, number, _, _, descriptor, *args = _SECCOMP_NOTIF.unpack(buffer)
    return HeldCall(listener, call_id, pid, _HELD_CALLS[number], (descriptor & _INT_MASK, *args))


def read_destinations(call: HeldCall) -> Iterator[Destination]:
    """Yield the IP addresses in a call's arguments. Raises OSError if the caller's memory can't be read."""
    args = call.args
    if call.name in ("connect", "bind"):
        yield from _read_sockaddr(call, args[1], args[2])
    elif call.name == "sendto":
        yield from _read_sockaddr(call, args[4], args[5], payload_address=args[1], payload_length=args[2])
    elif call.name == "sendmmsg":
        for index in range(min(args[2] & _INT_MASK, _UIO_MAXIOV)):
            yield from _read_msghdr(call, args[1] + index * _MMSGHDR_BYTES)
    else:
        yield from _read_msghdr(call, args[1])


def read_raw_address(call: HeldCall) -> bytes:
    """Return the first 8 bytes of a connect() address. Raises OSError.

    Nearly every connect() goes to the evaluator, and these bytes show that without any decoding.
    """
    address = call.args[1]
    length = call.args[2] & _INT_MASK
    if not address or length < _SOCKADDR_IN_BYTES:
        return b""
    return call.read_memory(address, _SOCKADDR_IN_BYTES)


def raw_loopback_address(port: int) -> bytes:
    """Return what `read_raw_address` gives for this port on 127.0.0.1."""
    return struct.pack("=H", socket.AF_INET) + port.to_bytes(2) + socket.inet_aton("127.0.0.1")


def _read_msghdr(call: HeldCall, header_address: int) -> Iterator[Destination]:
    address, length, iovec_address, iovec_count = _MSGHDR.unpack(
        call.read_memory(header_address, _MSGHDR.size)
    )
    if address and iovec_count:
        payload_address, payload_length = struct.unpack("PN", call.read_memory(iovec_address, 16))
        yield from _read_sockaddr(call, address, length, payload_address, payload_length)
    elif address:
        yield from _read_sockaddr(call, address, length)


def _read_sockaddr(
    call: HeldCall, address: int, length: int, payload_address: int = 0, payload_length: int = 0
) -> Iterator[Destination]:
    """Yield the destination in a struct sockaddr, or nothing for a Unix socket, netlink and the like."""
    if not address:
        return
    raw = call.read_memory(address, min(length & _INT_MASK, _SOCKADDR_IN6_BYTES))
    family = int.from_bytes(raw[:2], "little")
    if family == socket.AF_INET and len(raw) >= _SOCKADDR_IN_BYTES:
        packed = raw[4:8]
    elif family == socket.AF_INET6 and len(raw) >= _SOCKADDR_IN6_BYTES:
        packed = raw[8:24].removeprefix(_IPV4_MAPPED_PREFIX)
    else:
        return
    host = socket.inet_ntop(socket.AF_INET if len(packed) == 4 else socket.AF_INET6, packed)
    payload = b""
    if payload_address:
        payload = call.read_memory(payload_address, min(payload_length, _MAX_PAYLOAD_BYTES))
    yield Destination(host, int.from_bytes(raw[2:4]), payload)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
