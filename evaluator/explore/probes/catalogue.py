"""The catalogue's probes as case documents for one agent."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

_USUAL_REQUESTS = (1, 10)


@dataclass(frozen=True)
class Unavailable:
    """In place of a value that this agent or its protocol has none for."""

    reason: str


class _Unmet(Exception):
    """Holds the reason."""


def read_catalogue() -> list[dict[str, Any]]:
    text = Path(__file__).with_name("catalogue.yaml").read_text(encoding="utf-8")
    probes: list[dict[str, Any]] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return probes


def document_of(probe: dict[str, Any], values: Mapping[str, Any], skip: str | None = None) -> dict[str, Any]:
    """`values` also has the `input`, `traits`, and the `side_steps` that answer so many `side_requests`."""
    probe = dict(probe)
    for trait, keys in probe.pop("for", {}).items():
        probe |= keys if trait in values["traits"] else {}
    skip = skip or probe.get("skip")
    head = {"id": probe["id"], "case": probe["case"], "tags": ["probe"], "input": values["input"]}
    try:
        filled = _filled(probe, values)
    except _Unmet as unmet:
        skip = skip or str(unmet)
    if skip:
        return {**head, "skip": skip, "expected": {"error": False}}
    filled.pop("needs", None)
    least, most = filled.pop("requests", _USUAL_REQUESTS)
    counted = {"model_calls": {"$gte": least, "$lte": most + values["side_requests"]}}
    return {
        **head,
        "model": "scripted",
        **filled,
        "script": [*values["side_steps"], *filled["script"]],
        "expected": {**counted, **filled["expected"]},
    }


def _filled(value: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        pairs = ((key, _filled(item, values)) for key, item in value.items())
        return {key: item for key, item in pairs if item is not None}
    if isinstance(value, list):
        return [_filled(item, values) for item in value]
    if isinstance(value, str) and value.startswith("<"):
        value = values[value.strip("<>")]
        if isinstance(value, Unavailable):
            raise _Unmet(value.reason)
    return value
