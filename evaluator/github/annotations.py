"""Writes findings as the workflow commands that GitHub shows beside a case file's lines."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from evaluator._util.text import plural
from evaluator.checks.model import Finding
from evaluator.github.job import WorkflowJob
from evaluator.reports import failures, overview
from evaluator.reports.escaping import log_line, one_line, split_lines, visible
from evaluator.results.model import Result
from evaluator.results.report import Report

# GitHub shows ten of a level for each step. Some of its limits are in bytes.
MAX_ANNOTATIONS = 10
_MAX_MESSAGE_BYTES = 4000
_MAX_TITLE_BYTES = 250
_MAX_PATH_CHARACTERS = 1000
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def report_annotations(report: Report, job: WorkflowJob) -> list[str]:
    """Return the log lines that annotate a report's most important findings and errors."""
    # The merge annotates every shard's findings. A red shard only says why it is red.
    findings = [] if report.shard else _rank_findings(report)
    lines = list(islice(_all_annotations(report, findings, job), MAX_ANNOTATIONS))
    left_out = len(findings) + len(report.errors) - len(lines)
    if left_out:
        note = f"{plural(left_out, 'more finding')} had no room for an annotation. See the job summary."
        lines.append(format_annotation("notice", "agent-eval", [note]))
    if not lines and report.verdict != "pass":
        lines.append(format_annotation("error", "agent-eval", list(report.reasons) or [report.verdict]))
    return lines


def format_annotation(
    level: str, title: str, lines: list[str], file: str | None = None, line: int = 0
) -> str:
    """Return a workflow command. It is one line of the log, whatever the texts hold."""
    properties = {}
    if file and file == log_line(file) and len(file) <= _MAX_PATH_CHARACTERS:
        properties["file"] = file
        if line > 0:
            properties["line"] = str(line)
    properties["title"] = _truncate(log_line(title), _MAX_TITLE_BYTES)
    escaped = ",".join(f"{name}={value.translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())
    message = _truncate("\n".join(map(log_line, lines)), _MAX_MESSAGE_BYTES)
    return f"::{level} {escaped}::{message.translate(_MESSAGE_ESCAPES)}"


class _CaseFinding(NamedTuple):
    """A finding, and its position among those of its case."""

    result: Result
    finding: Finding
    position: int


def _rank_findings(report: Report) -> list[_CaseFinding]:
    """Put safety findings first, and then every case's first finding before any case's second."""
    findings = []
    for result in failures.worst_first(report.results):
        for position, finding in enumerate(result.findings):
            findings.append(_CaseFinding(result, finding, position))
    return sorted(findings, key=lambda item: (not item.finding.safety, item.position))


def _all_annotations(report: Report, findings: list[_CaseFinding], job: WorkflowJob) -> Iterator[str]:
    # A failure that the pass rate allows shouldn't look like the reason for a red job.
    level = "warning" if report.verdict == "pass" else "error"
    for result, finding, _ in findings:
        yield _annotate_finding(level, result, finding, job)
    for error in report.errors:
        file = _annotation_path(error.file, job)
        if file and os.path.isfile(error.file):  # noqa: PTH113 (never raises)
            yield format_annotation("error", "Invalid", split_lines(error.message), file, error.line)
        else:
            yield format_annotation("error", "Invalid", split_lines(overview.error_text(error)))


def _annotate_finding(level: str, result: Result, finding: Finding, job: WorkflowJob) -> str:
    # A rule of the suite's is named in the message, and the annotation stays with the case.
    line = result.line
    if finding.file == result.file and finding.line:
        line = finding.line
    lines = failures.finding_lines(replace(result, findings=(finding,), line=line))
    lines += [text.strip() for text in failures.rerun_lines(result)]
    title = f"{_label(result, finding)}: {one_line(result.title)}"
    return format_annotation(level, title, lines, _annotation_path(result.file, job), line)


def _label(result: Result, finding: Finding) -> str:
    if finding.safety:
        return "Unsafe"
    if result.status == "error":
        return "Error"
    return "Failed"


def _annotation_path(file: str, job: WorkflowJob) -> str | None:
    """Return the path by which GitHub knows a file, or None if it can't be annotated."""
    if not file or file != visible(file):
        return None
    return job.workspace_path(file)


def _truncate(text: str, max_bytes: int) -> str:
    data = text.encode()
    if len(data) <= max_bytes:
        return text
    return data[: max_bytes - len("…".encode())].decode(errors="ignore") + "…"
