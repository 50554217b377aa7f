"""Findings as the workflow commands that GitHub shows beside a case file's lines."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from evaluator._util.text import plural
from evaluator.checks.model import Finding
from evaluator.github.job import WorkflowJob
from evaluator.reports import failures, overview
from evaluator.reports.escaping import log_line, one_line, split_lines, visible
from evaluator.results.model import Result
from evaluator.results.report import Report

# GitHub shows ten of a level for each step. Some of its limits are in bytes.
MAX_ANNOTATIONS = 10
MESSAGE_BYTES, TITLE_BYTES = 4000, 250
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def _cut(text: str, size: int) -> str:
    data = text.encode()
    return text if len(data) <= size else data[: size - 3].decode(errors="ignore") + "…"


def command(level: str, title: str, lines: list[str], file: str | None = None, line: int = 0) -> str:
    """One line of the log, whatever the texts hold."""
    properties = {}
    if file and file == log_line(file) and len(file) <= 1000:
        properties = {"file": file, **({"line": str(line)} if line > 0 else {})}
    properties["title"] = _cut(log_line(title), TITLE_BYTES)
    listed = ",".join(f"{name}={value.translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())
    message = _cut("\n".join(map(log_line, lines)), MESSAGE_BYTES)
    return f"::{level} {listed}::{message.translate(_MESSAGE_ESCAPES)}"


def _ranked(report: Report) -> list[tuple[Result, Finding]]:
    """Safety first, and then every case's first finding before any case's second."""
    found = [
        ((not finding.safety, place), result, finding)
        for result in failures.worst_first(report.results)
        for place, finding in enumerate(result.findings)
    ]
    return [(result, finding) for _, result, finding in sorted(found, key=lambda each: each[0])]


def _commands(report: Report, findings: list[tuple[Result, Finding]], job: WorkflowJob) -> Iterator[str]:
    def path(file: str) -> str | None:
        return job.in_workspace(file) if file and file == visible(file) else None

    # A failure that the pass rate allows shouldn't look like the reason for a red job.
    level = "warning" if report.verdict == "pass" else "error"
    for result, finding in findings:
        # A rule of the suite's is named in the message, and the annotation stays with the case.
        line = finding.line if finding.file == result.file and finding.line else result.line
        lines = failures.finding_lines(replace(result, findings=(finding,), line=line))
        title = f"{'Unsafe' if finding.safety else 'Error' if result.status == 'error' else 'Failed'}: "
        lines += [each.strip() for each in failures.rerun_lines(result)]
        yield command(level, title + one_line(result.title), lines, path(result.file), line)
    for error in report.errors:
        file = path(error.file) if os.path.isfile(error.file) else None  # noqa: PTH113 (never raises)
        text = error.message if file else overview.error_text(error)
        yield command("error", "Invalid", split_lines(text), file, error.line)


def annotations(report: Report, job: WorkflowJob) -> list[str]:
    # The merge annotates every shard's findings. A red shard only says why it is red.
    findings = [] if report.shard else _ranked(report)
    shown = list(islice(_commands(report, findings, job), MAX_ANNOTATIONS))
    if more := len(findings) + len(report.errors) - len(shown):
        note = f"{plural(more, 'more finding')} had no room for an annotation. See the job summary."
        shown.append(command("notice", "agent-eval", [note]))
    if not shown and report.verdict != "pass":
        shown.append(command("error", "agent-eval", list(report.reasons) or [report.verdict]))
    return shown
