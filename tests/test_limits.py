"""Holds each number in docs/limits.md to the constant that sets it."""

import pkgutil
import re
from typing import get_args

import pytest

from evaluator.cli.options import Jobs
from evaluator.suite.config.case import CaseConfig
from tests.support import ROOT

UNITS = {"": 1, "KiB": 1024, "MiB": 1024**2, "MB": 1000**2}
# The start of a row, and the source of each number in its value.
SOURCES = {
    "A suite, case or state file": ["suite.parser:MAX_FILE_BYTES"],
    "Keys and values": ["suite.parser:MAX_NODES", "suite.parser:_CHARACTERS_A_NODE"],
    "Nesting": ["_util.json:MAX_DEPTH"],
    "The start of a file": ["suite.lint.files:START_BYTES"],
    "Mistakes": ["suite.loader:MAX_ERRORS"],
    "`--jobs`": [get_args(Jobs)[1].max],
    "Trials": ["suite.config.case:MAX_TRIALS"],
    "Shards": ["results.shards:MAX_SHARDS"],
    "The list that": ["tools.mcp.client:TIMEOUT_SECONDS", "tools.mcp.client:MAX_PAGES"],
    "A case's time": [CaseConfig.model_fields["timeout"].default],
    "A stuck worker": ["engine.pool:_GRACE_SECONDS"],
    "Cases that one worker": ["engine.pool:MAX_JOBS_PER_WORKER"],
    "An agent's stdout": ["agents.process:MAX_OUTPUT_BYTES"],
    "Time to exit": ["agents.command:_SECONDS_TO_EXIT"],
    "Background requests": ["provider.server:MAX_BACKGROUND_REQUESTS"],
    "Model requests": ["provider.server:MAX_MODEL_REQUESTS"],
    "One call": ["checks.tool_use:MAX_REPEATS"],
    "Events": ["runner.mock_services:MAX_EVENTS"],
    "The body": ["_util.http:MAX_BODY_BYTES"],
    "Text or a list": ["suite.sandbox:_MAX_REPEAT"],
    "An embeddings": ["protocols.auxiliary:_MAX_INPUTS", "protocols.auxiliary:_MAX_DIMENSIONS"],
    "Stray targets": ["guard.policy:_MAX_RECORDED"],
    "One check's": ["checks.engine:FAMILY_SECONDS"],
    "Ways tried": ["suite.assignment:MAX_CHOICES"],
    "A sentence": ["checks.claims.segment:MAX_SENTENCE"],
    "A local tool's": ["trace.result_values:MAX_PYTHON_CHARACTERS"],
    "The shortest private": ["checks.leaks.values:MIN_VALUE_LENGTH"],
    "Waits for a rate": ["provider.live.upstreams:MAX_WAIT_SECONDS"],
    "Tries": ["provider.live.client:TRIES"],
    "A recording": ["suite.parser:MAX_FILE_BYTES"],
    "A logged conversation": ["importers.json_stream:MAX_BYTES"],
    "Values in a log": ["importers.reader:MAX_LEADING_ERRORS"],
    "Conversations that": ["importers.reader:MAX_EXAMPLES_SEARCHED"],
    "Findings of one": ["checks.engine:MAX_FINDINGS_PER_CHECK"],
    "A finding's": ["checks.engine:MAX_CHARACTERS"],
    "Each side": ["checks.engine:MAX_OUTPUT_CHARACTERS"],
    "The agent's stderr": ["agents.process:_STDERR_KEPT"],
    "The output of": ["runner.hooks:MAX_OUTPUT_CHARACTERS"],
    "A timeline": ["reports.timeline:MAX_UNCUT_EVENTS"],
    "Cases with the same": ["reports.failures:FOLD_OVER"],
    "Such cases": ["reports.summary:MAX_UNSAFE_PER_GROUP"],
    "`summary.md`": ["reports.summary:JOB_SUMMARY_BYTES"],
    "Timelines in": ["reports.junit:MAX_TIMELINES"],
    "Traces in": ["reports.html.page:MAX_ALL_TRACES", "reports.html.page:MAX_ONE_TRACE"],
    "Numbers and ids": ["results.build:MAX_FACTS", "results.build:MAX_READ", "results.build:MAX_READ_PASSED"],
    "Changed cases": ["reports.compare.baseline:MAX_TRACED"],
    "Cases of one change": ["reports.compare.format:MAX_BASELINE_CASES_PER_KIND"],
    "The comment": ["github.comment:COMMENT_BYTES"],
    "Annotations": ["github.annotations:MAX_ANNOTATIONS"],
    "The `report.json`": ["github.publish:MAX_REPORT_BYTES"],
    "A request to the API": ["github.client:ATTEMPTS", "github.client:REQUEST_SECONDS"],
    "Waits for the API's": ["github.client:MAX_WAIT_SECONDS"],
    "Pages of a list": ["github.client:MAX_PAGES"],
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
