"""Trace files' bytes, unparsed, for as many cases as the page has room for."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from evaluator.results.folder import TRACES, OutputFolder
from evaluator.results.model import Result

MAX_ALL_TRACES, MAX_ONE_TRACE = 16_000_000, 2_000_000
GRAVITY = {"unsafe": 0, "error": 1, "failed": 2, "passed": 3, "skipped": 4}
_IN_TRACES = re.compile(rf"{TRACES}/[\w.-]+\.trace\.json", re.ASCII)


def inert(json: bytes) -> bytes:
    """The same JSON, unable to end its script element."""
    return json.replace(b"<", b"\\u003c")


def _read(path: str, limit: int) -> bytes | None:
    """None if it is over the limit. A report may come from anywhere, so links and pipes aren't read."""
    file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        size = os.fstat(file).st_size
        data = inert(os.read(file, size)) if size <= limit else None
        return data if data is not None and len(data) <= limit else None
    finally:
        os.close(file)


def embedded_traces(
    results: Sequence[Result], folder: OutputFolder
) -> tuple[list[tuple[str, bytes]], list[int]]:
    """(element id, JSON) for those that fit, gravest first, and the places of the results that didn't."""
    traces: list[tuple[str, bytes]] = []
    left_out: list[int] = []
    if (folder.path / TRACES).is_symlink():
        return traces, left_out
    room, root = MAX_ALL_TRACES, str(folder.path)
    for place, result in sorted(enumerate(results), key=lambda pair: GRAVITY[pair[1].status]):
        if result.trace and _IN_TRACES.fullmatch(result.trace):
            with suppress(OSError):
                data = _read(f"{root}/{result.trace}", min(room, MAX_ONE_TRACE))
                if data is None:
                    left_out.append(place)
                else:
                    traces.append((f"trace-{place}", data))
                    room -= len(data)
    return traces, left_out
