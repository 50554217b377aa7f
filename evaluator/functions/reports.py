"""What the hooks in an agent's processes have reported: that they are loaded, and which tools they found."""

from contextlib import suppress
from pathlib import Path

REPORTS_FILE = "hook-reports"


class HookReports:
    """The reports of one agent, such as ("loaded", "python") or ("hooked", "cancelOrder").

    Python posts them. Node can't wait for a request without a thread, which is slow to start, so it
    appends each as a line to a file in `folder`.
    """

    def __init__(self, folder: Path) -> None:
        self._file = folder / REPORTS_FILE
        self._file.unlink(missing_ok=True)  # It is an earlier agent's.
        self._lines: set[str] = set()

    def add(self, kind: str, name: str) -> None:
        """Note a report that was posted."""
        self._lines.add(f"{kind} {name}")

    def has(self, kind: str, name: str) -> bool:
        """Whether this report has come, in either way."""
        line = f"{kind} {name}"
        if line not in self._lines:
            with suppress(OSError):
                written = self._file.read_text(encoding="utf-8", errors="replace")
                self._lines.update(written.split("\n")[:-1])  # The last may be half written.
        return line in self._lines
