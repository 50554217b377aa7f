"""Small helpers that know nothing of suites or traces."""
