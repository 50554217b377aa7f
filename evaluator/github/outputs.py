"""The step's outputs: fixed words, numbers and paths, and never a report's text."""

import secrets

from evaluator.github.job import WorkflowJob
from evaluator.results.counts import count_statuses
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Report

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
