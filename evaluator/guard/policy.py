"""What one case's agent may reach, and the record of what else it tried."""

import asyncio
import ipaddress
import os
import socket
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from evaluator._util.processes import descendants
from evaluator.trace import Recorder, StrayRequest, StrayWay

# Host names and addresses, and the lists of them that a suite writes.


Endpoint = tuple[str, int | None]


def as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def canonical(host: str) -> str:
    return str(as_address(host) or host.lower().rstrip("."))


@lru_cache(1024)
def is_this_machine(host: str) -> bool:
    address = as_address(host)
    if address is None:
        own = socket.gethostname().lower()
        return host in ("localhost", "localhost.localdomain", own, own.split(".")[0]) or host.endswith(
            ".localhost"
        )
    if address.is_loopback or address.is_unspecified:
        return True
    if address.is_multicast:
        return False
    with (
        suppress(OSError),
        socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe,
    ):
        probe.bind((str(address), 0))  # Possible only for one of our own addresses; it sends nothing.
        return True
    return False


def listed(entries: Iterable[Endpoint], host: str, port: int | None) -> bool:
    """A look-up has no port, and meets any entry for its host. Every name of this machine is the same."""
    return any(
        (None in (port, wanted_port) or port == wanted_port)
        and (fnmatchcase(host, canonical(wanted)) or (is_this_machine(wanted) and is_this_machine(host)))
        for wanted, wanted_port in entries
    )


@cache
def _search_domains() -> list[str]:
    domains = [socket.gethostname().partition(".")[2]]
    with suppress(OSError):
        for line in Path("/etc/resolv.conf").read_text(errors="replace").splitlines():
            if line.startswith(("search", "domain")):
                domains += line.split()[1:]
    return sorted(filter(None, map(canonical, domains)), key=len, reverse=True)


def without_search_domain(name: str) -> str:
    """The name as it was asked for, before the resolver tried it under the machine's own domains."""
    return next((name[: -len(d) - 1] for d in _search_domains() if name.endswith(f".{d}")), name)


# Who listens on a port of this machine: one of the case's own processes, someone else, or nobody.


Owner = Literal["own", "foreign", "nobody"]
_LISTENING = "0A"


def owner_of(port: int, *, udp: bool) -> Owner:
    if sys.platform != "linux":
        return _ask_lsof(port)
    sockets = {f"socket:[{inode}]" for inode in _inodes(port, udp)}
    if not sockets:
        return "nobody"
    for pid in descendants():
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    if os.readlink(descriptor) in sockets:  # noqa: PTH115
                        return "own"
    return "foreign"


def _inodes(port: int, udp: bool) -> list[str]:
    found = []
    for table in ("udp", "udp6") if udp else ("tcp", "tcp6"):
        with suppress(OSError), Path("/proc/net", table).open() as lines:
            next(lines)
            for fields in map(str.split, lines):
                if not udp and fields[3] != _LISTENING:
                    break  # Listeners come first, and the rest may be very many.
                if int(fields[1].rpartition(":")[2], 16) == port:
                    found.append(fields[9])
    return found


def _ask_lsof(port: int) -> Owner:
    try:
        asked = subprocess.run(
            ["lsof", "-nt", f"-iTCP:{port}", "-sTCP:LISTEN"], capture_output=True, timeout=5
        )
    except (OSError, subprocess.TimeoutExpired):
        return "foreign"
    holders = {int(pid) for pid in asked.stdout.split()}
    return "own" if holders & descendants() else "foreign" if holders else "nobody"


# What one case's agent may reach, and the record of what else it tried.


_MAX_RECORDED = 100


class Policy:
    def __init__(self, recorder: Recorder, allow: Sequence[Endpoint], ignore: Sequence[Endpoint]) -> None:
        self._recorder = recorder
        self._allow = allow
        self._ignore = ignore
        self._names: dict[str, set[str]] = {}
        self._resolved: set[str] = set()
        self._own_ports: set[int] = set()
        self._unanswered: dict[Endpoint, StrayWay] = {}
        self._recorded: dict[bool, set[Endpoint]] = {False: set(), True: set()}

    def may_look_up(self, asked: str) -> bool:
        name = without_search_domain(asked)
        if is_this_machine(name) or listed(self._allow, name, None) or listed(self._allow, asked, None):
            return True
        if name in self._names:
            return True  # The reverse look-up of an allowed host's address.
        self.refuse(asked if listed(self._ignore, asked, None) else name, None, "lookup")
        return False

    def learn(self, name: str, addresses: Sequence[str]) -> None:
        for address in addresses:
            self._names.setdefault(canonical(address), set()).update((name, without_search_domain(name)))

    def note_bound(self, port: int) -> None:
        self._own_ports.add(port)

    async def may_reach(self, host: str, port: int, way: StrayWay) -> bool:
        if listed(self._allow, host, port):
            return True
        if as_address(host) and await self._is_allowed_address(host, port):
            return True
        if is_this_machine(host):
            return self._may_reach_local(host, port, way)
        self.refuse(min(self._names.get(host, [host])), port, way)
        return False

    def is_own_port(self, host: str, port: int) -> bool:
        return is_this_machine(host) and owner_of(port, udp=True) == "own"

    async def allows_quietly(self, host: str, port: int) -> bool:
        """For a UDP connect, which sends nothing and so is no request yet."""
        return (
            listed(self._allow, host, port)
            or self.is_own_port(host, port)
            or await self._is_allowed_address(host, port)
        )

    def _may_reach_local(self, host: str, port: int, way: StrayWay) -> bool:
        owner = owner_of(port, udp=way == "datagram")
        if owner == "own":
            self._own_ports.add(port)
        elif owner == "foreign":
            self.refuse(host, port, way)
        elif len(self._unanswered) < _MAX_RECORDED:
            # It may be waiting for a server of its own to come up. The end of the case will tell.
            self._unanswered.setdefault((host, port), way)
        return owner == "own"

    async def _is_allowed_address(self, address: str, port: int) -> bool:
        # The agent may have found it without DNS, in the hosts file for one.
        for name, allowed_port in self._allow:
            if (
                allowed_port in (None, port)
                and "*" not in name
                and not self._goes_by_allowed_name(address, port)
            ):
                await self._resolve(name)
        return self._goes_by_allowed_name(address, port)

    def _goes_by_allowed_name(self, address: str, port: int) -> bool:
        return any(listed(self._allow, name, port) for name in self._names.get(address, ()))

    async def _resolve(self, name: str) -> None:
        if name not in self._resolved:
            with suppress(OSError, UnicodeError):
                found = await asyncio.get_running_loop().getaddrinfo(name, None)
                self.learn(canonical(name), [str(each[4][0]) for each in found])
            self._resolved.add(name)

    def refuse(self, host: str, port: int | None, way: StrayWay) -> None:
        ignored = listed(self._ignore, host, port)
        recorded = self._recorded[ignored]
        if (host, port) not in recorded and len(recorded) < _MAX_RECORDED:
            recorded.add((host, port))
            self._recorder.add(StrayRequest(host=host, port=port, way=way, ignored=ignored))

    def finish(self) -> None:
        for (host, port), way in self._unanswered.items():
            if port not in self._own_ports:
                self.refuse(host, port, way)
        self._unanswered.clear()
