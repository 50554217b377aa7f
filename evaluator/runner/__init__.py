"""Runs one case against its mocks, and gives its trace."""
