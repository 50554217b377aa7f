"""Fuzzers for the parsers. Each target has `make(rng)`, which gives files, and `attempt(folder)`."""
