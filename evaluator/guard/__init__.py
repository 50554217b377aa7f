"""Refusing and recording stray requests: a guard against accidents, not a sandbox."""
