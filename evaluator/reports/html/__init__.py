"""report.html: one file that holds the run as JSON, and the script that draws it."""
