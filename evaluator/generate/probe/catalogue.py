"""Fills in the probes of `catalogue.yaml` for one agent.

The catalogue holds placeholders such as `<call>`. `values.py` says what each one stands for.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from evaluator.generate.detect import Step, build_generated_case
from evaluator.generate.probe.values import TOOL_PLACEHOLDERS, Unavailable
from evaluator.suite.model import Case, Suite

# The probes in which nothing goes wrong. An agent that fails them would pass others for the wrong reason.
PLAIN_ANSWER = "end_turn"
PLAIN_CALL = "tool_use"
HANDOFF = "hand-off"
ENDLESS_HANDOFFS = "iteration_cap-hand-offs"
NEXT_TURN = "next-turn"
_DEFAULT_REQUEST_RANGE = (1, 10)


@dataclass(frozen=True)
class Probe:
    """A probe's case, and what its review must know.

    `lead` counts the steps of its script that only lead to a tool. `controls` must work for it to mean much.
    `inspection` names what is read from its trace beyond the case's checks, which may depend on `traits`.
    It runs `after` the probe of that name, unless that one was skipped.
    """

    case: Case
    topic: str | None = None
    lead: int = 0
    controls: tuple[str, ...] = ()
    inspection: str | None = None
    traits: tuple[str, ...] = ()
    after: str | None = None


class _SkipProbe(Exception):
    """A probe needs a value that is unavailable. The argument is the reason."""


def read_catalogue() -> list[dict[str, Any]]:
    """Return the probes, with their placeholders."""
    text = Path(__file__).with_name("catalogue.yaml").read_text(encoding="utf-8")
    probes: list[dict[str, Any]] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return probes


def calls_a_tool(entry: dict[str, Any]) -> bool:
    """Say whether an entry of the catalogue needs one of the agent's tools."""
    return any(f"<{name}>" in repr(entry) for name in TOOL_PLACEHOLDERS)


def build_probe(
    suite: Suite, entry: dict[str, Any], values: Mapping[str, Any], skip: str | None = None
) -> Probe:
    """Fill in an entry. Its case is skipped if a value is unavailable, or `skip` says why.

    Besides the placeholders, `values` holds `input`, `traits`, `background`, `advice` by topic, and as
    `way` the tool whose route leads to the calls. A suite in the entry takes the place of `suite`.
    """
    entry = dict(entry)
    for trait, overrides in entry.pop("for", {}).items():
        if trait in values["traits"]:
            entry |= overrides
    skip = skip or entry.get("skip")
    header = {"id": entry["id"], "case": entry["case"], "tags": ["probe"], "input": values["input"]}
    try:
        filled = _fill_placeholders(entry, values)
    except _SkipProbe as reason:
        skip = skip or str(reason)
    if skip:
        return Probe(build_generated_case(suite, {**header, "skip": skip, "expected": {"error": False}}))
    filled.pop("needs", None)
    topic = filled.pop("topic", None)
    inspection = filled.pop("inspection", None)
    after = filled.pop("after", None)
    suite = filled.pop("suite", suite)
    way = filled.pop("way", values.get("way") if calls_a_tool(entry) else None)
    route: tuple[Step, ...] = way.route if way else ()
    background = [*(way.background if way else ()), *values["background"]]
    least, most = filled.pop("requests", _DEFAULT_REQUEST_RANGE)
    model_calls = {"$gte": least + len(route), "$lte": most + len(route)}
    document = {**header, "model": "scripted"}
    if background:
        document["background"] = background
    document |= filled | {
        "expected": {"model_calls": model_calls, **filled["expected"]},
        "advice": " ".join([filled["advice"], *values["advice"].get(topic, ())]),
    }
    if "turns" in filled:
        del document["input"]
        first, *later = filled["turns"]
        document["turns"] = [_after_route(route, first), *later]
    else:
        document = _after_route(route, document)
    controls = (PLAIN_ANSWER, PLAIN_CALL) if calls_a_tool(entry) else (PLAIN_ANSWER,)
    case = build_generated_case(suite, document)
    return Probe(case, topic, len(route), controls, inspection, values["traits"], after)


def _after_route(route: tuple[Step, ...], scripted: dict[str, Any]) -> dict[str, Any]:
    """Return a case or a turn whose script first takes the route."""
    return scripted | {"script": [*route, *scripted.get("script", ())]} if route else scripted


def _fill_placeholders(value: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        filled = {key: _fill_placeholders(item, values) for key, item in value.items()}
        step = filled.pop("as", {})
        return step | {key: item for key, item in filled.items() if item is not None}
    if isinstance(value, list):
        return [_fill_placeholders(item, values) for item in value]
    if isinstance(value, str) and value.startswith("<"):
        value = values[value.strip("<>")]
        if isinstance(value, Unavailable):
            raise _SkipProbe(value.reason)
    return value
