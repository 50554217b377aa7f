"""Loads suite and case files into validated suites and cases, with the line of every key."""
