"""Splitting a run's cases between machines."""

import re
from collections.abc import Sequence
from typing import Any

from evaluator.results.model import Shard
from evaluator.suite.fingerprints import case_hash, digest, suite_hash
from evaluator.suite.model import Case
from evaluator.suite.source import invalid

MAX_SHARDS = 1000


def take_shard(cases: Sequence[Case], written: str, settings: Any) -> tuple[list[Case], Shard]:
    """`settings` are the options that must be the same in every shard. Raises InvalidInput."""
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", written)
    index, count = map(int, found.groups()) if found else (0, 0)
    if not 1 <= index <= count <= MAX_SHARDS:
        raise invalid(
            f'--shard: "{written[:40]}" is not I/N, with I from 1 to N and N up to {MAX_SHARDS}. '
            "Write 1/4 for the first of four."
        )
    # Dealt out by name, so that neither the files' order nor their size decides the split.
    by_name = sorted(range(len(cases)), key=lambda place: (cases[place].suite.name, cases[place].id))
    places = tuple(sorted(by_name[index - 1 :: count]))
    run = digest([settings, [(suite_hash(cases[p].suite), case_hash(cases[p])) for p in by_name]])
    shard = Shard(index=index, count=count, run=run, total=len(cases), places=places)
    return [cases[place] for place in places], shard
