"""Holds each number in docs/limits.md to the constant that sets it."""

import pkgutil
import re

import pytest

from evaluator.suite.config.case import CaseConfig
from tests.support import ROOT

UNITS = {"": 1, "KiB": 1024, "MiB": 1024**2, "MB": 1000**2}
# The start of a row, and the source of each number in its value.
SOURCES = {
    "A suite, case or state file": ["suite.parser:MAX_FILE_BYTES"],
    "Rows": ["suite.tables:MAX_ROWS"],
    "A logged conversation": ["importers.json_stream:MAX_BYTES"],
    "An agent's output": ["agents.process:MAX_OUTPUT_BYTES"],
    "The body": ["_util.http:MAX_BODY_BYTES"],
    "The agent's stderr": ["agents.process:_STDERR_KEPT"],
    "A case's time": [CaseConfig.model_fields["timeout"].default],
    "Model requests": ["provider.server:MAX_MODEL_REQUESTS"],
    "One call": ["checks.tool_use:MAX_REPEATS"],
    "Time to exit": ["agents.command:_SECONDS_TO_EXIT"],
    "One check's": ["checks.engine:FAMILY_SECONDS"],
    "Waits for a rate": ["provider.live.upstreams:MAX_WAIT_SECONDS"],
    "Tries": ["provider.live.client:TRIES"],
}


def stated():
    """The numbers in each row's value, for the tables of three columns."""
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    return {
        limit: [
            int(digits.replace(",", "")) * UNITS[unit]
            for digits, unit in re.findall(r"(\d[\d,]*) ?(KiB|MiB|MB)?", value)
        ]
        for limit, value in re.findall(r"(?m)^\| ([^|\n]+) \| ([^|\n]+) \| [^|\n]+ \|$", page)
        if limit != "Limit"
    }


@pytest.mark.parametrize("start", SOURCES)
def test_the_page_states_what_the_code_does(start):
    held = [
        pkgutil.resolve_name(f"evaluator.{each}") if isinstance(each, str) else each
        for each in SOURCES[start]
    ]
    assert [numbers for limit, numbers in stated().items() if limit.startswith(start)] == [held]


def test_every_row_has_a_source():
    assert [limit for limit in stated() if not limit.startswith(tuple(SOURCES))] == []
