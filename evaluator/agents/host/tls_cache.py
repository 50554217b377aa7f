"""Makes TLS contexts before the fork. An SDK's client loads every root certificate three times over.

Each is handed out once in a process, and only to a call that would have made the same one.
"""

from __future__ import annotations

import functools
import json
import os
import sys
from contextlib import suppress
from typing import Any

_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE")
_MAX_KEPT = 12


def _describe(options: dict[str, Any]) -> str:
    """Return a key for all that the result of `create_default_context` depends on."""
    paths = {name: os.path.abspath(path) for name, path in options.items() if path}
    variables = [os.environ.get(name) for name in _VARIABLES]
    changed = [os.stat(path).st_ctime_ns for path in [*paths.values(), *variables] if path]
    return json.dumps([paths, variables, changed], sort_keys=True)


class TlsCache:
    """Keeps contexts that the fork server made. `missed` describes those that a case had to make itself."""

    def __init__(self) -> None:
        self.missed: list[str] = []
        self._ready: list[tuple[str, Any]] = []
        self._make: Any = None

    def _install(self) -> None:
        """Replace `ssl.create_default_context`, once `ssl` has been imported."""
        ssl: Any = sys.modules.get("ssl")
        if ssl is None or self._make:
            return
        make = self._make = ssl.create_default_context
        context_class = ssl.SSLContext

        @functools.wraps(make)
        def create_default_context(*args: Any, **options: Any) -> Any:
            if not args and options.keys() <= {"cafile", "capath"} and ssl.SSLContext is context_class:
                with suppress(OSError, TypeError, ValueError):
                    wanted = _describe(options)
                    for place, (description, _) in enumerate(self._ready):
                        if description == wanted:
                            return self._ready.pop(place)[1]
                    self.missed.append(wanted)
            return make(*args, **options)

        ssl.create_default_context = create_default_context

    def prepare(self, missed: list[str]) -> None:
        """Make, in the fork server, the contexts that a forked process had to make for itself."""
        self._install()
        self.missed.clear()
        for description in missed[: _MAX_KEPT - len(self._ready)]:
            options = json.loads(description)[0]
            with suppress(OSError, ValueError):
                if self._make and _describe(options) == description:
                    self._ready.append((description, self._make(**options)))
