"""Hashes of what was parsed, so that comments, quoting, key order and a file's name change nothing."""

import hashlib
import json
from functools import cache
from typing import Any

from evaluator.suite.model import Case, Suite

_encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str)


def digest(value: Any) -> str:
    return hashlib.sha256(_encoder.encode(value).encode()).hexdigest()[:32]


def case_hash(case: Case) -> str:
    return digest(case.document)


@cache
def suite_hash(suite: Suite) -> str:
    """Without the agent, which is what a change is meant to change. A state file counts by its data."""
    rules = {key: value for key, value in suite.document.items() if key not in ("agent", "variants")}
    return digest({**rules, "state": suite.state})
