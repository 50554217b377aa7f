"""Publishes an output folder in every way that GitHub can show it. No part's failure stops another."""

import math
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path

from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.github.annotations import format_annotation, report_annotations
from evaluator.github.job import WorkflowJob, read_job
from evaluator.reports.escaping import fenced, log_line, one_line
from evaluator.reports.summary import JOB_SUMMARY_BYTES, Rank, Section, fit_sections, summary_sections
from evaluator.results.folder import OutputFolder
from evaluator.results.model import count_statuses
from evaluator.results.report import Report
from evaluator.results.storage import load_report

MAX_REPORT_BYTES = 500_000_000
_FILE_OUTPUTS = {"junit": "junit.xml", "summary": "summary.md", "report": "report.json"}
_NO_REPORT = "## agent-eval: ❌ no report"
_SEE_THE_LOG = "The run left no readable report, so nothing is known to pass. The job's log says why."


def publish(path: Path, *, comment: bool, key: str) -> int:
    """Publish the report in this folder. Return the exit code: 2 if it can't be read, and otherwise 0."""
    job = read_job(os.environ)
    folder = OutputFolder(path)
    try:
        report = _load_untrusted_report(folder)
        summary = _summary_sections(report, folder)
    except InvalidInput as error:
        _publish_missing_report(job, str(error))
        if comment:  # An earlier run's green comment must not speak for this one.
            _comment(job, [Section(Rank.VERDICT, _NO_REPORT), Section(Rank.VERDICT, _SEE_THE_LOG)], key)
        return 2
    _write_outputs(job, _step_outputs(report, folder, job))
    # Such a job belongs to the default branch, whose lines the report is not about.
    if not job.publishes_other_run:
        _print(*report_annotations(report, job))
    _append(job.summary_file, "job summary", fit_sections(summary, _summary_room(job.summary_file)))
    if comment and report.shard:
        _print("No comment: this is one shard's report. Publish the merged one.")
    elif comment:
        _comment(job, summary, key)
    return 0


def _load_untrusted_report(folder: OutputFolder) -> Report:
    """Load and validate the report. The folder may be a stranger's artifact. Raises InvalidInput."""
    file = folder.path / "report.json"
    source = Source(display_path(file))
    with suppress(OSError):
        if file.is_symlink() or (file.exists() and not file.is_file()):
            raise invalid("the report is not a plain file. Name the output folder of a run.", source)
        if file.stat().st_size > MAX_REPORT_BYTES:
            raise invalid(f"the report is over {MAX_REPORT_BYTES // 10**6} MB. Publish fewer cases.", source)
    report = load_report(file)
    if not (0 <= (report.pass_rate or 0) <= 1 and math.isfinite(report.seconds)):
        raise invalid("the report is damaged: its pass rate or time is out of range.", source)
    if report.verdict != "blocked" and any(result.status == "unsafe" for result in report.results):
        raise invalid("the report is damaged: it has an unsafe case and is not blocked.", source)
    return report


def _summary_sections(report: Report, folder: OutputFolder) -> list[Section]:
    try:
        return list(summary_sections(report, folder))
    except (ValueError, LookupError, ArithmeticError, RecursionError):
        message = "the report or one of its traces is damaged. Run the cases again to write new ones."
        raise invalid(message, Source(str(folder))) from None


def _publish_missing_report(job: WorkflowJob, reason: str) -> None:
    _write_outputs(job, {"verdict": "fail"})
    _append(job.summary_file, "job summary", f"{_NO_REPORT}\n\n{fenced([one_line(reason, 1000)])}\n")
    _print(format_annotation("error", "agent-eval", [reason]))


def _step_outputs(report: Report, folder: OutputFolder, job: WorkflowJob) -> dict[str, str]:
    """Return the step's outputs. They are fixed words, numbers and paths, and never a report's text."""
    counts = count_statuses(report.results)
    outputs = {
        "verdict": report.verdict,
        "total": str(counts["total"]),
        "passed": str(counts["passed"]),
        # No output counts errors, and `failed == 0` must not hide a crash.
        "failed": str(counts["failed"] + counts["error"]),
        "unsafe": str(counts["unsafe"]),
        "pass-rate": "" if report.pass_rate is None else str(report.pass_rate).removesuffix(".0"),
    }
    for name, file in _FILE_OUTPUTS.items():
        path = folder.path / file
        outputs[name] = job.workspace_path(path) or str(path)
    return outputs


def _write_outputs(job: WorkflowJob, outputs: dict[str, str]) -> None:
    text = "".join(_format_output(name, value) for name, value in outputs.items())
    _append(job.output_file, "outputs", text)


def _format_output(name: str, value: str) -> str:
    if "\n" not in value and "\r" not in value:
        return f"{name}={value}\n"
    delimiter = secrets.token_hex(16)
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"


def _summary_room(file: str) -> int:
    """Return the bytes left for the job summary. The step may have written to its file already."""
    try:
        return JOB_SUMMARY_BYTES - Path(file).stat().st_size
    except OSError:
        return JOB_SUMMARY_BYTES


def _comment(job: WorkflowJob, summary: list[Section], key: str) -> None:
    """Post the comment, or log why not. The imports are here because httpx is slow to import."""
    from evaluator.github.client import ApiError
    from evaluator.github.comment import NothingToCommentOn, post_comment

    try:
        _print(post_comment(job, summary, key))
    except NothingToCommentOn as reason:
        _print(log_line(f"No comment: {reason}"))
    except ApiError as error:
        _warn(f"No comment: {error}")
    except Exception as error:
        # A comment never changes the verdict. The text is left out, since a proxy's URL may hold a password.
        _warn(f"No comment: {type(error).__name__}. Check GITHUB_API_URL, and any proxy or certificates.")


def _append(file: str, description: str, text: str) -> None:
    """Append to one of the runner's files, if it named one. A failure is only a warning."""
    if not file:
        return
    try:
        with Path(file).open("ab") as stream:
            stream.write(text.encode(errors="backslashreplace"))
    except OSError as error:
        _warn(f"The {description} can't be written to {file} ({error.strerror}).")


def _warn(text: str) -> None:
    _print(format_annotation("warning", "agent-eval", [text]))


def _print(*lines: str) -> None:
    """Write lines to the log in UTF-8, which the runner reads whatever the locale."""
    with suppress(OSError):
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
        sys.stdout.buffer.flush()
