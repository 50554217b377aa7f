"""Holds each number in docs/limits.md to the constant that sets it."""

import pkgutil
import re
from typing import get_args

import pytest

from evaluator.cli.options import Jobs
from evaluator.suite.keys.case import CaseConfig
from tests.support import ROOT

UNITS = {"": 1, "KiB": 1024, "MiB": 1024**2, "MB": 1000**2}
# The start of a row, and the source of each number in its value.
SOURCES = {
    "A suite, case or state file": ["suite.files:MAX_FILE_BYTES"],
    "Keys and values": ["suite.tree:MAX_NODES", "suite.tree:_CHARACTERS_A_NODE"],
    "Nesting": ["jsontext:MAX_DEPTH"],
    "The start of a JSON": ["suite.unread:START_BYTES"],
    "Mistakes": ["suite.loader:MAX_SLIPS"],
    "`--jobs`": [get_args(Jobs)[1].max],
    "Trials": ["suite.config.case:MAX_TRIALS"],
    "Shards": ["results.shards:MAX_SHARDS"],
    "The list that": ["tools.mcp.listing:PATIENCE_SECONDS", "tools.mcp.listing:MAX_PAGES"],
    "A case's time": [CaseConfig.model_fields["timeout"].default],
    "A stuck worker": ["evaluate.pool:_SECONDS_OF_GRACE"],
    "Cases that one worker": ["evaluate.pool:JOBS_A_WORKER"],
    "An agent's stdout": ["agents.child:MAX_OUTPUT_BYTES"],
    "Time to exit": ["agents.jsonl:_SECONDS_TO_EXIT"],
    "Model requests": ["provider.endpoint:MAX_MODEL_REQUESTS"],
    "One call": ["checks.families.loops:MAX_REPEATS"],
    "Events": ["runner.world:MAX_EVENTS"],
    "The body": ["wire:MAX_BODY_BYTES"],
    "The first line": ["runner.connection:MAX_HEAD_BYTES"],
    "Text or a list": ["suite.sandbox:_MAX_REPEAT"],
    "An embeddings": ["protocols.side.routes:_MAX_INPUTS", "protocols.side.routes:_MAX_DIMENSIONS"],
    "Stray targets": ["guard.policy:_MAX_RECORDED"],
    "One check's": ["checks.judging:FAMILY_SECONDS"],
    "Ways tried": ["checks.sharing:MAX_CHOICES"],
    "A sentence": ["checks.claims.sentences:MAX_SENTENCE"],
    "A local tool's": ["tool_results:MAX_PYTHON_CHARACTERS"],
    "The shortest private": ["checks.leaks.values:SHORTEST"],
    "Waits for a rate": ["provider.live.waiting:MAX_WAIT_SECONDS"],
    "Tries": ["provider.live.sending:TRIES"],
    "A recording": ["suite.files:MAX_FILE_BYTES"],
    "A logged conversation": ["importers.values:MAX_BYTES"],
    "Values in a log": ["importers.files:MAX_LEADING_FAULTS"],
    "Conversations that": ["importers.references:MAX_TRIED"],
    "Findings of one": ["checks.judging:MAX_ALIKE"],
    "A finding's": ["checks.judging:MAX_CHARACTERS"],
    "Each side": ["checks.judging:MAX_OUTPUT_CHARACTERS"],
    "The agent's stderr": ["agents.child:_STDERR_KEPT"],
    "The output of": ["runner.hooks:_OUTPUT_KEPT"],
    "A timeline": ["reports.timeline:WHOLE_UP_TO"],
    "Cases with the same": ["reports.failures:FOLD_OVER"],
    "Such cases": ["reports.summary:MAX_UNSAFE_ALIKE"],
    "`summary.md`": ["reports.summary:JOB_SUMMARY_BYTES"],
    "Timelines in": ["reports.junit:MAX_TIMELINES"],
    "Traces in": ["reports.html.traces:MAX_ALL_TRACES", "reports.html.traces:MAX_ONE_TRACE"],
    "Numbers and ids": ["results.marks:MAX_FACTS", "results.marks:MAX_READ", "results.marks:MAX_READ_PASSED"],
    "Changed cases": ["reports.comparison.runs:MAX_TRACED"],
    "Cases of one change": ["reports.comparison.wording:MAX_BESIDE_A_RUN"],
    "The comment": ["github.comment:COMMENT_BYTES"],
    "Annotations": ["github.annotations:MAX_ANNOTATIONS"],
    "The `report.json`": ["github.publishing:MAX_REPORT_BYTES"],
    "A request to the API": ["github.api:ATTEMPTS", "github.api:REQUEST_SECONDS"],
    "Waits for the API's": ["github.api:MAX_WAIT_SECONDS"],
    "Pages of a list": ["github.api:MAX_PAGES"],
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
