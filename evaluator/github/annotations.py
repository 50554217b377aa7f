"""Writes findings and warnings as the workflow commands that GitHub shows beside a case file's lines."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from evaluator._util.text import plural
from evaluator.checks.model import Finding
from evaluator.errors import Diagnostic, Source
from evaluator.github.job import WorkflowJob
from evaluator.reports import failures
from evaluator.reports.escaping import log_line, one_line, split_lines, visible
from evaluator.results.gate import is_strict_about
from evaluator.results.model import Result
from evaluator.results.report import InputError, Report, SuiteWarning

# GitHub shows ten of a level for each step. Some of its limits are in bytes.
MAX_ANNOTATIONS = 10
_MAX_MESSAGE_BYTES = 4000
_MAX_TITLE_BYTES = 250
_MAX_PATH_CHARACTERS = 1000
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def report_annotations(report: Report, job: WorkflowJob) -> list[str]:
    """Return the log lines that annotate a report's most important findings, errors and warnings."""
    errors = [_annotate_message("error", "Invalid", error, job) for error in report.errors]
    warnings: list[str] = []
    findings: list[_CaseFinding] = []
    if not report.shard:  # The merge annotates every shard's. A red shard only says why it is red.
        findings = _rank_findings(report)
        for warning in report.warnings:
            if is_strict_about(warning, report.strict):
                errors.append(_annotate_message("error", "Warning", warning, job))
            else:
                warnings.append(_annotate_message("warning", "Warning", warning, job))
        warnings += _annotate_case_warnings(report.results, job)
    total = len(findings) + len(errors) + len(warnings)
    # A failure that the pass rate allows shouldn't look like the reason for a red job.
    level = "warning" if report.verdict == "pass" else "error"
    found = [_annotate_finding(level, item.result, item.finding, job) for item in findings[:MAX_ANNOTATIONS]]
    if report.verdict == "pass":
        warnings += found
    else:
        errors = found + errors
    lines = [*errors[:MAX_ANNOTATIONS], *warnings[:MAX_ANNOTATIONS]]
    if left_out := total - len(lines):
        note = f"{plural(left_out, 'more finding')} had no room for an annotation. See the job summary."
        lines.append(format_annotation("notice", "agent-eval", [note]))
    if not errors and report.verdict != "pass":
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


def _annotate_message(level: str, title: str, item: InputError | SuiteWarning, job: WorkflowJob) -> str:
    """Annotate the line that a message is about, or name the place in the text if it is in no file."""
    file = _annotation_path(item.file, job)
    if file and os.path.isfile(item.file):  # noqa: PTH113 (never raises)
        return format_annotation(level, title, split_lines(item.message), file, item.line)
    located = Diagnostic(Source(item.file, item.line), item.message)
    return format_annotation(level, title, split_lines(str(located)))


def _annotate_case_warnings(results: Sequence[Result], job: WorkflowJob) -> list[str]:
    """Annotate each warning once, on the first case that has it, so that one can't crowd out the others."""
    by_text: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        for text in dict.fromkeys(map(str, result.lenient_warnings)):
            by_text[text].append(result)
    annotations = []
    for text, (first, *others) in by_text.items():
        lines = split_lines(text)
        if others:
            lines.append(f"The same in {plural(len(others), 'more case')}.")
        lines += [line.strip() for line in failures.rerun_lines(first)]
        title = f"Warning: {one_line(first.title)}"
        file = _annotation_path(first.file, job)
        annotations.append(format_annotation("warning", title, lines, file, first.line))
    return annotations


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
