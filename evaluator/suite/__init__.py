"""Files to validated suites and cases, with the line of every key."""
