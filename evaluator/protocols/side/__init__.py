"""Requests that ask no model for an answer."""
