"""`new-case`: turns a recorded conversation into a regression case."""
