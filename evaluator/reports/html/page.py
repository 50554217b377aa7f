"""Renders report.html from the page's assets, the run's data and its trace files.

Untrusted text is never markup: it travels as JSON, and the page's script draws it as text nodes.
"""

import hashlib
import json
import os
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

from evaluator._util.json import shorten, utf8
from evaluator.checks.model import Finding
from evaluator.reports import overview
from evaluator.reports.compare.format import baseline_bullets, describe_statuses, why_no_divergence
from evaluator.results.checklist import checklist_votes
from evaluator.results.folder import TRACES, OutputFolder
from evaluator.results.model import WORST_FIRST, Result, percent, severity
from evaluator.results.report import Report, RunComparison, SweepAdvice, SweepCell
from evaluator.results.storage import change_data, checklist_data, finding_data, trial_data, warning_data

# In bytes.
MAX_ALL_TRACES = 16_000_000
MAX_ONE_TRACE = 2_000_000
_MAX_VALUE_LENGTH = 2_000
_MAX_WARNING_LINES = 100

_ASSETS = Path(__file__).parent
_SCRIPTS = (
    *("dom.js", "facts.js", "requests.js", "timeline.js", "case.js", "baseline.js", "sweep.js"),
    *("overview.js", "search.js", "list.js", "main.js"),
)
_TRACE_PATH = re.compile(rf"{TRACES}/[\w.-]+\.trace\.json", re.ASCII)

# Results travel as rows rather than objects, whose keys would be half of the text.
_COLUMNS = (
    *("id", "title", "suite", "role", "tags", "status", "model", "file", "line", "seconds", "trace"),
    *("skip", "rerun", "advice", "not_checked", "confirmations", "facts", "fact_origins", "xfail"),
)
_get_columns = attrgetter(*_COLUMNS)
_VOTE_LETTERS = {True: "y", False: "n", None: "-"}
# `default` also turns each note of `not_checked` into its sentence.
_data_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str, separators=(",", ":"))
_value_encoder = json.JSONEncoder(ensure_ascii=False, default=str)

# Each entry's index, by its suite and id.
_Places = dict[tuple[str, str], int]


@dataclass(frozen=True)
class _EmbeddedTraces:
    """The JSON of the traces that fit the page, by the index of their result, and the indexes of the rest."""

    by_index: dict[int, bytes] = field(default_factory=dict)
    left_out: list[int] = field(default_factory=list)


def render_html(report: Report, folder: OutputFolder) -> bytes:
    """Render a report as one page that needs no other file."""
    style = _read_asset("style.css")
    script = '"use strict";\n' + "".join(map(_read_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_csp_hash(script)}; style-src {_csp_hash(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    page = _read_asset("page.html").format(policy=policy, verdict=report.verdict, style=style)
    traces = _embed_traces(_entries(report), folder)
    parts = [page.encode(), _json_element("run", run_data(report, traces.left_out))]
    parts += [_json_element(f"trace-{index}", data) for index, data in traces.by_index.items()]
    parts.append(f"<script>{script}</script>\n</body>\n</html>\n".encode())
    return b"".join(parts)


def run_data(report: Report, left_out: list[int]) -> bytes:
    """Return the run as the JSON that the page's script reads.

    `left_out` holds the indexes of the results whose traces didn't fit.
    """
    entries = _entries(report)
    places = {(result.suite, result.id): place for place, result in enumerate(entries)}
    data = {
        "verdict": report.verdict,
        "reasons": report.reasons,
        "variant": report.variant,
        "guard": report.guard,
        "shard": str(report.shard) if report.shard else None,
        "seconds": report.seconds,
        "passRate": None if report.pass_rate is None else percent(report.pass_rate),
        "errors": [overview.error_text(error) for error in report.errors],
        "warningCount": overview.warning_count(report),
        "warnings": overview.warning_lines(report, _MAX_WARNING_LINES),
        "notes": report.notes,
        "baseline": _baseline_data(report.baseline, places) if report.baseline else None,
        "sweep": _sweep_data(report, places),
        "figures": overview.figure_lines(report),
        "unchecked": overview.not_checked_lines(report),
        "skips": overview.skip_lines(report),
        "checklist": checklist_data(report),
        "statuses": WORST_FIRST,
        "leftOut": left_out,
        "room": f"{MAX_ALL_TRACES / 1e6:g} MB of traces, and {MAX_ONE_TRACE / 1e6:g} MB of any one",
        "columns": [*_COLUMNS, "findings", "warned", "warnings", "trials", "votes"],
        "rows": [_result_row(result) for result in entries],
    }
    return _escape_for_script(utf8(_data_encoder.encode(data)))


def _entries(report: Report) -> list[Result]:
    """Return what the page lists: the results, and then a stand-in for each variant that got advice."""
    advised = [
        Result(
            id=cell.id,
            title=advice.title,
            suite=cell.suite,
            role="",
            status="skipped",
            trace=advice.trace,
            rerun=advice.rerun,
            advice=advice.fix,
        )
        for cell in report.sweep
        if (advice := _advice_of(cell))
    ]
    return [*report.results, *advised]


def _advice_of(cell: SweepCell) -> SweepAdvice | None:
    if cell.status != "advice":
        return None
    return cell.advice or SweepAdvice(title=cell.id, message="See the overview's notes.", fix="", rerun="")


def _baseline_data(baseline: RunComparison, places: _Places) -> dict[str, Any]:
    changes = [
        {
            **change_data(change),
            "place": places.get((change.suite, change.id)) if change.after else None,
            "statuses": describe_statuses(change),
            "no_parting": why_no_divergence(change),
        }
        for change in baseline.changes
    ]
    return {"lines": baseline_bullets(baseline), "changes": changes}


def _sweep_data(report: Report, places: _Places) -> list[dict[str, Any]]:
    return [
        {
            "place": places[cell.suite, cell.id],
            "suite": cell.suite,
            "call": cell.call,
            "fault": cell.fault,
            "topic": cell.topic,
            "advice": advice.message if (advice := _advice_of(cell)) else None,
        }
        for cell in report.sweep
        if (cell.suite, cell.id) in places
    ]


def _read_asset(name: str) -> str:
    """Read one of the page's files as text, because a browser hashes a script after turning CRLF into LF."""
    return (_ASSETS / name).read_text(encoding="utf-8")


def _csp_hash(source: str) -> str:
    """Return the token with which a Content Security Policy allows this script or style."""
    digest = hashlib.sha256(source.encode()).digest()
    return f"'sha256-{b64encode(digest).decode()}'"


def _json_element(element_id: str, data: bytes) -> bytes:
    return f'<script type="application/json" id="{element_id}">'.encode() + data + b"</script>\n"


def _escape_for_script(data: bytes) -> bytes:
    """Escape JSON so that it can't end its script element."""
    return data.replace(b"<", b"\\u003c")


def _result_row(result: Result) -> list[Any]:
    findings = [_short_finding_data(finding) for finding in result.findings]
    warnings = [warning_data(warning) for warning in result.lenient_warnings]
    votes = "".join([_VOTE_LETTERS[vote] for vote in checklist_votes(result)])
    return [*_get_columns(result), findings, len(result.warnings), warnings, _trials_data(result), votes]


def _short_finding_data(finding: Finding) -> dict[str, Any]:
    return {
        **finding_data(finding),
        "message": shorten(finding.message, _MAX_VALUE_LENGTH),
        "expected": _format_value(finding.expected),
        "observed": _format_value(finding.observed),
    }


def _format_value(value: Any) -> str | None:
    if value is None:
        return None
    return shorten(_value_encoder.encode(value), _MAX_VALUE_LENGTH)


def _trials_data(result: Result) -> dict[str, Any] | None:
    if not result.trials:
        return None
    return {
        "shown": result.trial,
        "count": overview.format_pass_count(result),
        "each": [trial_data(trial) for trial in result.trials],
    }


def _embed_traces(results: Sequence[Result], folder: OutputFolder) -> _EmbeddedTraces:
    """Read as many trace files as the page has room for, worst case first, without parsing them."""
    traces = _EmbeddedTraces()
    if (folder.path / TRACES).is_symlink():
        return traces
    room = MAX_ALL_TRACES
    for index in sorted(range(len(results)), key=lambda index: _worst_first(results[index])):
        path = results[index].trace
        if not (path and _TRACE_PATH.fullmatch(path)):
            continue
        try:
            data = _read_trace_file(f"{folder.path}/{path}", min(room, MAX_ONE_TRACE))
        except OSError:
            continue  # The page says that the trace could not be read.
        if data is None:
            traces.left_out.append(index)
        else:
            traces.by_index[index] = data
            room -= len(data)
    return traces


def _worst_first(result: Result) -> tuple[int, bool]:
    """Sort by status. A known failure and a sweep's advice count as skipped, but come before any pass."""
    if result.status == "skipped" and result.trace:
        return -severity("failed"), True
    return -severity(result.status), not result.warnings


def _read_trace_file(path: str, limit: int) -> bytes | None:
    """Read and escape a trace file. Returns None if it is over `limit` bytes.

    A report may come from anywhere, so links and pipes aren't read.
    """
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        size = os.fstat(descriptor).st_size
        if size > limit:
            return None
        data = _escape_for_script(os.read(descriptor, size))
    finally:
        os.close(descriptor)
    return data if len(data) <= limit else None
