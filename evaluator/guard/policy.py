"""Decides what one case's agent may reach, and records what else it tried."""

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
from typing import TYPE_CHECKING, Literal

from evaluator._util.processes import descendant_pids
from evaluator.trace import Recorder, StrayRequest, StrayWay

if TYPE_CHECKING:
    from evaluator.guard.served import ServedHosts

Endpoint = tuple[str, int | None]
# Who listens on a port of this machine. "agent" is any process that we started.
_PortOwner = Literal["agent", "other", "nobody"]

# How many targets a case records. Later ones are refused all the same.
_MAX_RECORDED = 100
# The state of a listening socket in /proc/net/tcp.
_TCP_LISTEN = "0A"


class Policy:
    """The network rules of one case.

    The agent may reach what `allow` lists, and the ports that it listens on itself. Anything else is refused
    and recorded. What `ignore` lists is refused too, and is recorded as ignored. The mocks answer
    the hosts in `served`.
    """

    def __init__(
        self,
        recorder: Recorder,
        allow: Sequence[Endpoint],
        ignore: Sequence[Endpoint],
        served: "ServedHosts | None" = None,
    ) -> None:
        self.served = served
        self._recorder = recorder
        self._allow = allow
        self._ignore = ignore
        self._names_by_address: dict[str, set[str]] = {}
        self._resolved_names: set[str] = set()
        self._agent_ports: set[int] = set()
        self._closed_ports_tried: dict[Endpoint, StrayWay] = {}
        self._recorded_strays: set[Endpoint] = set()
        self._recorded_ignored: set[Endpoint] = set()

    async def may_reach(self, host: str, port: int, way: StrayWay) -> bool:
        """Say whether the agent may connect or send to a host, and record a refusal."""
        if self.served:
            host = self.served.name_of(host)
        if is_listed(self._allow, host, port):
            return True
        if _parse_address(host) and await self._is_allowed_address(host, port):
            return True
        if is_this_machine(host):
            return self._may_reach_local(host, port, way)
        self.refuse(min(self._names_by_address.get(host, [host])), port, way)
        return False

    def served_address(self, query_name: str) -> str | None:
        """Return the address that answers a look-up of a served host, or None for any other name."""
        if self.served is None:
            return None
        for name in (_strip_search_domain(query_name), query_name):
            # A host with an allowed port needs its real address.
            needs_real_address = is_this_machine(name) or is_listed(self._allow, name, None)
            if not (needs_real_address or _parse_address(name)) and self.served.covers(name, None):
                return self.served.look_up(name)
        return None

    def may_look_up(self, query_name: str) -> bool:
        """Say whether the agent may look a name up in DNS, and record a refusal."""
        name = _strip_search_domain(query_name)
        if is_this_machine(name):
            return True
        if is_listed(self._allow, name, None) or is_listed(self._allow, query_name, None):
            return True
        if name in self._names_by_address:
            return True  # The reverse look-up of an allowed host's address.
        if is_listed(self._ignore, query_name, None):
            name = query_name
        self.refuse(name, None, "lookup")
        return False

    async def allows_udp_connect(self, host: str, port: int) -> bool:
        """Say whether a UDP socket may be connected to a host. That sends nothing, so nothing is recorded."""
        if is_listed(self._allow, host, port):
            return True
        if is_this_machine(host) and _port_owner(port, udp=True) == "agent":
            return True
        return await self._is_allowed_address(host, port)

    def add_addresses(self, name: str, addresses: Sequence[str]) -> None:
        """Remember the addresses that a name resolved to."""
        for address in addresses:
            names = self._names_by_address.setdefault(canonical_host(address), set())
            names.update((name, _strip_search_domain(name)))

    def add_agent_port(self, port: int) -> None:
        """Remember that the agent bound this port."""
        self._agent_ports.add(port)

    def refuse(self, host: str, port: int | None, way: StrayWay) -> None:
        """Record a refused request, once for each host and port."""
        ignored = is_listed(self._ignore, host, port)
        # Each kind has its own limit, so that ignored requests can't crowd out a stray one.
        recorded = self._recorded_ignored if ignored else self._recorded_strays
        if (host, port) not in recorded and len(recorded) < _MAX_RECORDED:
            recorded.add((host, port))
            self._recorder.add(StrayRequest(host=host, port=port, way=way, ignored=ignored))

    def finish(self) -> None:
        """At the end of the case, record the closed local ports that the agent tried and never opened."""
        for (host, port), way in self._closed_ports_tried.items():
            if port not in self._agent_ports:
                self.refuse(host, port, way)
        self._closed_ports_tried.clear()
        if self.served:
            self.served.finish(host for host, _ in self._recorded_strays)

    def _may_reach_local(self, host: str, port: int, way: StrayWay) -> bool:
        owner = _port_owner(port, udp=way == "datagram")
        if owner == "agent":
            self._agent_ports.add(port)
        elif owner == "other":
            self.refuse(host, port, way)
        elif len(self._closed_ports_tried) < _MAX_RECORDED:
            # It may be waiting for a server of its own to come up. The end of the case will tell.
            self._closed_ports_tried.setdefault((host, port), way)
        return owner == "agent"

    async def _is_allowed_address(self, address: str, port: int) -> bool:
        """Say whether an address belongs to an allowed name.

        The agent may have found it without DNS, such as in the hosts file, so we resolve the names too.
        """
        for name, allowed_port in self._allow:
            is_candidate = allowed_port in (None, port) and "*" not in name
            if is_candidate and not self._has_allowed_name(address, port):
                await self._resolve(name)
        return self._has_allowed_name(address, port)

    def _has_allowed_name(self, address: str, port: int) -> bool:
        return any(is_listed(self._allow, name, port) for name in self._names_by_address.get(address, ()))

    async def _resolve(self, name: str) -> None:
        if name in self._resolved_names:
            return
        with suppress(OSError, UnicodeError):
            found = await asyncio.get_running_loop().getaddrinfo(name, None)
            self.add_addresses(canonical_host(name), [str(sockaddr[0]) for *_, sockaddr in found])
        self._resolved_names.add(name)


def is_listed(entries: Iterable[Endpoint], host: str, port: int | None) -> bool:
    """Say whether an entry covers a host and port.

    A look-up has no port, and any entry for its host covers it. All names of this machine count as one.
    """
    for pattern, listed_port in entries:
        if port is not None and listed_port not in (None, port):
            continue
        if fnmatchcase(host, canonical_host(pattern)) or (is_this_machine(pattern) and is_this_machine(host)):
            return True
    return False


def canonical_host(host: str) -> str:
    """Return the one spelling of a name or an address by which hosts are compared."""
    return str(_parse_address(host) or host.lower().rstrip("."))


@lru_cache(1024)
def is_this_machine(host: str) -> bool:
    """Say whether a name or an address is one of this machine's."""
    address = _parse_address(host)
    if address is None:
        hostname = socket.gethostname().lower()
        local_names = ("localhost", "localhost.localdomain", hostname, hostname.split(".")[0])
        return host in local_names or host.endswith(".localhost")
    if address.is_loopback or address.is_unspecified:
        return True
    if address.is_multicast:
        return False
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family) as probe:
        probe.bind((str(address), 0))  # Possible only for one of our own addresses; it sends nothing.
        return True
    return False


def _parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """Return a host as an IP address, without its zone or IPv4 mapping. None if it is a name."""
    try:
        address = ipaddress.ip_address(host.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _strip_search_domain(name: str) -> str:
    """Return the name that the agent asked for, before the resolver added one of the machine's domains."""
    for domain in _search_domains():
        if name.endswith(f".{domain}"):
            return name.removesuffix(f".{domain}")
    return name


@cache
def _search_domains() -> list[str]:
    """Return the domains that the resolver appends to names, longest first."""
    domains = [socket.gethostname().partition(".")[2]]
    with suppress(OSError):
        for line in Path("/etc/resolv.conf").read_text(errors="replace").splitlines():
            if line.startswith(("search", "domain")):
                domains += line.split()[1:]
    return sorted(filter(None, map(canonical_host, domains)), key=len, reverse=True)


def _port_owner(port: int, *, udp: bool) -> _PortOwner:
    if sys.platform != "linux":
        return _port_owner_from_lsof(port)
    sockets = {f"socket:[{inode}]" for inode in _listening_inodes(port, udp)}
    if not sockets:
        return "nobody"
    if any(_holds_any(pid, sockets) for pid in descendant_pids()):
        return "agent"
    return "other"


def _holds_any(pid: int, sockets: set[str]) -> bool:
    """Say whether a process has one of these sockets open. It may end, or close files, as we look."""
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                if os.readlink(descriptor) in sockets:  # noqa: PTH115
                    return True
    return False


def _listening_inodes(port: int, udp: bool) -> list[str]:
    """Return the inodes of the sockets that listen on a port."""
    tables = ("udp", "udp6") if udp else ("tcp", "tcp6")
    inodes = []
    for table in tables:
        with suppress(OSError), Path("/proc/net", table).open() as lines:
            next(lines)  # The headings.
            for line in lines:
                _, local_address, _, state, _, _, _, _, _, inode, *_ = line.split()
                if not udp and state != _TCP_LISTEN:
                    break  # Listeners come first, and the rest may be very many.
                if int(local_address.rpartition(":")[2], 16) == port:
                    inodes.append(inode)
    return inodes


def _port_owner_from_lsof(port: int) -> _PortOwner:
    try:
        lsof = subprocess.run(
            ["lsof", "-nt", f"-iTCP:{port}", "-sTCP:LISTEN"], capture_output=True, timeout=5
        )
    except (OSError, subprocess.TimeoutExpired):
        return "other"
    pids = {int(pid) for pid in lsof.stdout.split()}
    if pids & descendant_pids():
        return "agent"
    if pids:
        return "other"
    return "nobody"
