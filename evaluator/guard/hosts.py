"""Host names and addresses, and the lists of them that a suite writes."""

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path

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
