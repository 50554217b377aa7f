"""A report to each of its outputs."""

from evaluator.results.folder import OutputFolder
from evaluator.results.report import Report


def write_reports(report: Report, folder: OutputFolder) -> None:
    from evaluator.reports.files import FILES

    try:
        for name, render in FILES.items():
            folder.write(name, render(report, folder))
    except BaseException:
        if report.verdict == "pass":  # The run now fails, so no file may say otherwise.
            folder.withdraw_reports()
        raise
