"""report.html: one file that holds the run as JSON, and the script that draws it."""

from evaluator.reports.html.page import render_html

__all__ = ["render_html"]
