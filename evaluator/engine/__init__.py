"""Runs many cases at once, judges each, and gathers the results into a report."""
