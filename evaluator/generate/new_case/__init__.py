"""`new-case`: a recorded conversation as a regression case."""
