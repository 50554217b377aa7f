"""Turns a report into its outputs: the files of the output folder, and text for the terminal."""

from evaluator.results.folder import OutputFolder
from evaluator.results.report import Report


def write_reports(report: Report, folder: OutputFolder) -> None:
    """Write every report file into the output folder."""
    # Imported here, so that a command that only prints doesn't load the XML libraries.
    from evaluator.reports.html.page import render_html
    from evaluator.reports.junit import render_junit
    from evaluator.reports.summary import render_summary
    from evaluator.results.storage import dump_report

    try:
        folder.write("junit.xml", render_junit(report, folder))
        folder.write("summary.md", render_summary(report, folder).encode())
        folder.write("report.html", render_html(report, folder))
        # Last, so that its presence proves that the others were written.
        folder.write("report.json", dump_report(report))
    except BaseException:
        if report.verdict == "pass":  # This error fails the run, so no file may say that it passed.
            folder.withdraw_reports()
        raise
