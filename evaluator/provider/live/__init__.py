"""Passing requests on to a real provider."""
