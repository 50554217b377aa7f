"""What one case's agent may reach, and the record of what else it tried."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from evaluator.guard.hosts import (
    Endpoint,
    as_address,
    canonical,
    is_this_machine,
    listed,
    without_search_domain,
)
from evaluator.guard.ports import owner_of
from evaluator.trace import Recorder, StrayRequest, StrayWay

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
