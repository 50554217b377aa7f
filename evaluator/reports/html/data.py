"""The run as the page's script reads it."""

import json
from operator import attrgetter
from typing import Any

from evaluator.checks.finding import Finding
from evaluator.jsontext import shorten, utf8
from evaluator.reports.comparison.wording import baseline_bullets
from evaluator.reports.figures import figure_lines, pass_count
from evaluator.reports.html.traces import GRAVITY, MAX_ALL_TRACES, MAX_ONE_TRACE, inert
from evaluator.reports.overview import error_text, skips, unchecked_rules
from evaluator.results.counts import percent
from evaluator.results.model import Report, Result
from evaluator.results.storage import checklist_data, finding_data, trial_data

MAX_VALUE = 2_000
# Rows rather than objects: the names would be half of the text.
_COLUMNS = (
    *("id", "title", "suite", "role", "tags", "status", "model", "file", "line", "seconds", "trace"),
    *("skip", "rerun", "advice", "not_checked", "confirmations", "facts"),
)
_row = attrgetter(*_COLUMNS)
_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str, separators=(",", ":"))
_readable = json.JSONEncoder(ensure_ascii=False, default=str)


def _shown(value: Any) -> str | None:
    return None if value is None else shorten(_readable.encode(value), MAX_VALUE)


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        **finding_data(finding),
        "message": shorten(finding.message, MAX_VALUE),
        "expected": _shown(finding.expected),
        "observed": _shown(finding.observed),
    }


def _trials(result: Result) -> dict[str, Any] | None:
    if not result.trials:
        return None
    return {"shown": result.trial, "count": pass_count(result), "each": list(map(trial_data, result.trials))}


def run_data(report: Report, left_out: list[int]) -> bytes:
    data = {
        "verdict": report.verdict,
        "reasons": report.reasons,
        "variant": report.variant,
        "guard": report.guard,
        "shard": str(report.shard) if report.shard else None,
        "seconds": report.seconds,
        "passRate": None if report.pass_rate is None else percent(report.pass_rate),
        "errors": [error_text(error) for error in report.errors],
        "notes": report.notes,
        "baseline": baseline_bullets(report.baseline) if report.baseline else [],
        "figures": figure_lines(report),
        "unchecked": unchecked_rules(report),
        "skips": skips(report),
        "checklist": checklist_data(report),
        "statuses": list(GRAVITY),
        "leftOut": left_out,
        "room": f"{MAX_ALL_TRACES / 1e6:g} MB of traces, and {MAX_ONE_TRACE / 1e6:g} MB of any one",
        "columns": [*_COLUMNS, "findings", "trials"],
        "rows": [
            (*_row(result), [*map(_finding, result.findings)], _trials(result)) for result in report.results
        ],
    }
    return inert(utf8(_encoder.encode(data)))
