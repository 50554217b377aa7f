"""The page around the data. Nobody's text is ever markup: it travels as JSON, and is drawn as text nodes."""

import hashlib
import json
import os
import re
from binascii import b2a_base64
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any

from evaluator._util.json import shorten, utf8
from evaluator.checks.model import Finding
from evaluator.reports.compare.format import baseline_bullets
from evaluator.reports.overview import error_text, figure_lines, pass_count, skips, unchecked_rules
from evaluator.results.folder import TRACES, OutputFolder
from evaluator.results.model import WORST_FIRST, Result, percent, severity
from evaluator.results.report import Report
from evaluator.results.storage import checklist_data, finding_data, trial_data

# Trace files' bytes, unparsed, for as many cases as the page has room for.


MAX_ALL_TRACES, MAX_ONE_TRACE = 16_000_000, 2_000_000
_IN_TRACES = re.compile(rf"{TRACES}/[\w.-]+\.trace\.json", re.ASCII)


def inert(json: bytes) -> bytes:
    """The same JSON, unable to end its script element."""
    return json.replace(b"<", b"\\u003c")


def _read(path: str, limit: int) -> bytes | None:
    """None if it is over the limit. A report may come from anywhere, so links and pipes aren't read."""
    file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        size = os.fstat(file).st_size
        data = inert(os.read(file, size)) if size <= limit else None
        return data if data is not None and len(data) <= limit else None
    finally:
        os.close(file)


def embedded_traces(
    results: Sequence[Result], folder: OutputFolder
) -> tuple[list[tuple[str, bytes]], list[int]]:
    """(element id, JSON) for those that fit, worst first, and the places of the results that didn't."""
    traces: list[tuple[str, bytes]] = []
    left_out: list[int] = []
    if (folder.path / TRACES).is_symlink():
        return traces, left_out
    room, root = MAX_ALL_TRACES, str(folder.path)
    for place, result in sorted(enumerate(results), key=lambda pair: -severity(pair[1].status)):
        if result.trace and _IN_TRACES.fullmatch(result.trace):
            with suppress(OSError):
                data = _read(f"{root}/{result.trace}", min(room, MAX_ONE_TRACE))
                if data is None:
                    left_out.append(place)
                else:
                    traces.append((f"trace-{place}", data))
                    room -= len(data)
    return traces, left_out


# The run as the page's script reads it.


MAX_VALUE = 2_000
# Rows rather than objects: the names would be half of the text.
_COLUMNS = (
    *("id", "title", "suite", "role", "tags", "status", "model", "file", "line", "seconds", "trace"),
    *("skip", "rerun", "advice", "not_checked", "confirmations", "facts"),
)
_row = attrgetter(*_COLUMNS)
# `default` also turns each note of `not_checked` into its sentence.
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
        "statuses": WORST_FIRST,
        "leftOut": left_out,
        "room": f"{MAX_ALL_TRACES / 1e6:g} MB of traces, and {MAX_ONE_TRACE / 1e6:g} MB of any one",
        "columns": [*_COLUMNS, "findings", "trials"],
        "rows": [
            (*_row(result), [*map(_finding, result.findings)], _trials(result)) for result in report.results
        ],
    }
    return inert(utf8(_encoder.encode(data)))


# The page around the data. Nobody's text is ever markup: it travels as JSON, and is drawn as text nodes.


_HERE = Path(__file__).parent
_SCRIPTS = ("dom.js", "facts.js", "timeline.js", "case.js", "overview.js", "list.js", "main.js")


def _read_asset(name: str) -> str:
    """As text, because a browser hashes a script after turning CRLF into LF."""
    return (_HERE / name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{b2a_base64(hashlib.sha256(source.encode()).digest(), newline=False).decode()}'"


def render_html(report: Report, folder: OutputFolder) -> bytes:
    style, script = _read_asset("style.css"), '"use strict";\n' + "".join(map(_read_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    shell = _read_asset("page.html").format(policy=policy, verdict=report.verdict, style=style)
    traces, left_out = embedded_traces(report.results, folder)
    parts = [shell.encode()]
    for name, data in [("run", run_data(report, left_out)), *traces]:
        parts += (f'<script type="application/json" id="{name}">'.encode(), data, b"</script>\n")
    parts.append(f"<script>{script}</script>\n</body>\n</html>\n".encode())
    return b"".join(parts)
