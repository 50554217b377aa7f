"""Conversations recorded elsewhere, each to a Trace."""
