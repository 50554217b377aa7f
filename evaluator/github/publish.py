"""An output folder to everything that GitHub shows. No part's failure stops another."""

import math
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path

from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.github.annotations import annotations, command
from evaluator.github.job import WorkflowJob, read_job
from evaluator.reports.escaping import fenced, log_line, one_line
from evaluator.reports.summary import JOB_SUMMARY_BYTES, Rank, Section, fit, sections
from evaluator.results.folder import OutputFolder
from evaluator.results.model import count_statuses
from evaluator.results.report import Report
from evaluator.results.storage import load_report

# The step's outputs: fixed words, numbers and paths, and never a report's text.


FILES = {"junit": "junit.xml", "summary": "summary.md", "report": "report.json"}


def outputs_of(report: Report, folder: OutputFolder, job: WorkflowJob) -> dict[str, str]:
    counts = count_statuses(report.results)
    paths = {name: folder.path / file for name, file in FILES.items()}
    return {
        "verdict": report.verdict,
        "total": str(counts["total"]),
        "passed": str(counts["passed"]),
        # No output counts errors, and `failed == 0` must not hide a crash.
        "failed": str(counts["failed"] + counts["error"]),
        "unsafe": str(counts["unsafe"]),
        "pass-rate": "" if report.pass_rate is None else str(report.pass_rate).removesuffix(".0"),
        **{name: job.in_workspace(path) or str(path) for name, path in paths.items()},
    }


def _entry(name: str, value: str) -> str:
    if "\n" not in value and "\r" not in value:
        return f"{name}={value}\n"
    end = secrets.token_hex(16)
    return f"{name}<<{end}\n{value}\n{end}\n"


def output_text(outputs: dict[str, str]) -> str:
    return "".join(_entry(name, value) for name, value in outputs.items())


# An output folder to everything that GitHub shows. No part's failure stops another.


MAX_REPORT_BYTES = 500_000_000
_NO_REPORT = "## agent-eval: ❌ no report"
_SEE_THE_LOG = "The run left no readable report, so nothing is known to pass. The job's log says why."


def _print(*lines: str) -> None:
    """The runner reads UTF-8 whatever the locale."""
    with suppress(OSError):
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
        sys.stdout.buffer.flush()


def _warn(text: str) -> None:
    _print(command("warning", "agent-eval", [text]))


def _append(file: str, what: str, text: str) -> None:
    if not file:
        return
    try:
        with Path(file).open("ab") as stream:
            stream.write(text.encode(errors="backslashreplace"))
    except OSError as error:
        _warn(f"The {what} can't be written to {file} ({error.strerror}).")


def _summary_room(file: str) -> int:
    """The limit is on the file, to which the step may have written already."""
    try:
        return JOB_SUMMARY_BYTES - Path(file).stat().st_size
    except OSError:
        return JOB_SUMMARY_BYTES


def _read(folder: OutputFolder) -> Report:
    """The folder may be a stranger's artifact."""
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


def _sections(report: Report, folder: OutputFolder) -> list[Section]:
    try:
        return list(sections(report, folder))
    except (ValueError, LookupError, ArithmeticError, RecursionError):
        why = "the report or one of its traces is damaged. Run the cases again to write new ones."
        raise invalid(why, Source(str(folder))) from None


def _publish_absence(job: WorkflowJob, why: str) -> None:
    _append(job.output_file, "outputs", output_text({"verdict": "fail"}))
    summary = f"{_NO_REPORT}\n\n{fenced([one_line(why, 1000)])}\n"
    _append(job.summary_file, "job summary", summary)
    _print(command("error", "agent-eval", [why]))


def _comment(job: WorkflowJob, parts: list[Section], key: str) -> None:
    from evaluator.github.client import ApiError, NothingToCommentOn
    from evaluator.github.comment import post_comment

    try:
        _print(post_comment(job, parts, key))
    except NothingToCommentOn as reason:
        _print(log_line(f"No comment: {reason}"))
    except ApiError as error:
        _warn(f"No comment: {error}")
    except Exception as error:
        # A comment never changes the verdict. The text is left out, since a proxy's URL may hold a password.
        _warn(f"No comment: {type(error).__name__}. Check GITHUB_API_URL, and any proxy or certificates.")


def publish(path: Path, *, comment: bool, key: str) -> int:
    job, folder = read_job(os.environ), OutputFolder(path)
    try:
        report = _read(folder)
        parts = _sections(report, folder)
    except InvalidInput as error:
        _publish_absence(job, str(error))
        if comment:  # An earlier run's green comment must not speak for this one.
            _comment(job, [Section(Rank.VERDICT, _NO_REPORT), Section(Rank.VERDICT, _SEE_THE_LOG)], key)
        return 2
    _append(job.output_file, "outputs", output_text(outputs_of(report, folder, job)))
    # A relaying job belongs to the default branch, whose lines the report is not about.
    if not job.relays:
        _print(*annotations(report, job))
    _append(job.summary_file, "job summary", fit(parts, _summary_room(job.summary_file)))
    if comment and report.shard:
        _print("No comment: this is one shard's report. Publish the merged one.")
    elif comment:
        _comment(job, parts, key)
    return 0
