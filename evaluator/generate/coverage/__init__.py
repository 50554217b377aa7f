"""The `coverage` command: what a suite leaves untested, and cases that test it."""
