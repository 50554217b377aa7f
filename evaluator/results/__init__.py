"""From findings to a verdict, and the output folder that keeps it."""
