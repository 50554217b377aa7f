"""Routes the requests to a suite's served hosts as if they had been sent to the case's own address."""

import socket
import ssl
from collections.abc import Awaitable, Mapping
from pathlib import Path

from starlette.types import Scope

from evaluator.guard.certificates import run_authority
from evaluator.guard.served import ServedHosts
from evaluator.guard.trust import TrustFiles
from evaluator.protocols.routing import route_auxiliary_call, route_model_request
from evaluator.protocols.vendors import MADE_UP_KEY, VENDORS
from evaluator.runner.server import Listener
from evaluator.suite.config.network import TOOLS
from evaluator.suite.model import Suite
from evaluator.trace import Recorder


class HostRouter:
    """One worker's way from the guard to its listener. The agent's bundles are written in `scratch`."""

    def __init__(self, listener: Listener, scratch: Path) -> None:
        self._listener = listener
        self._trust = TrustFiles(scratch, run_authority().pem)
        self._current: ServedHosts | None = None

    def hosts(self, suite: Suite, case_path: str, recorder: Recorder) -> ServedHosts:
        """Return the served hosts of the case that has this path."""
        services = suite.config.network.serve

        def adopt(
            host: str, entry: str, sock: socket.socket, tls: ssl.SSLContext | None
        ) -> Awaitable[object]:
            def route(scope: Scope) -> None:
                assert self._current
                self._current.note_request(host)
                _move_below_case(scope, case_path, entry, services[entry])

            return self._listener.adopt(sock, tls, route)

        self._current = ServedHosts(services, recorder, adopt)
        return self._current

    def variables(self, suite: Suite, environment: Mapping[str, str], cwd: Path) -> dict[str, str]:
        """Return the variables to lay over the environment of the suite's agent."""
        assert suite.agent
        trust = self._trust.variables(environment, cwd, suite.agent.env, bool(suite.config.network.allow))
        key_variables = [upstream.key_env for upstream in suite.config.live.upstreams.hosts.values()]
        made_up_keys = {name: MADE_UP_KEY for name in key_variables if not environment.get(name)}
        return {**made_up_keys, **trust, "NODE_USE_ENV_PROXY": "1"}


def _move_below_case(scope: Scope, case_path: str, entry: str, service: str) -> None:
    """Move a request below the case's path. Its Host header becomes the entry, for a live run to read."""
    name = "backend" if service == TOOLS else _vendor_name(service, scope["method"], scope["path"])
    prefix = f"/{case_path}/{name}"
    scope["path"] = prefix + scope["path"]
    scope["raw_path"] = prefix.encode() + scope["raw_path"]
    others = [header for header in scope["headers"] if header[0] != b"host"]
    scope["headers"] = [(b"host", entry.encode()), *others]


def _vendor_name(service: str, method: str, path: str) -> str:
    """Return the host's own vendor, unless only another has the route. A gateway may speak for several."""
    for vendor in sorted(VENDORS, key=lambda vendor: vendor.name != service):
        asks_model = method == "POST" and route_model_request(vendor, path)
        if asks_model or route_auxiliary_call(vendor, method, path):
            return vendor.name
    return service
