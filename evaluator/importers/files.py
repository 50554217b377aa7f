"""A file to its conversations, one at a time."""

import json
from collections.abc import Iterator
from pathlib import Path

from evaluator.importers.entry import Entry
from evaluator.suite.source import Source, shown


def entries(path: Path) -> Iterator[Entry]:
    """Raises InvalidInput if the file can't be read, or holds nothing in a known format."""
    name = shown(path)
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            data = json.loads(line)
            yield Entry(
                source=Source(name, number), id=str(data.get("id", number)), data=data, size=len(line)
            )
