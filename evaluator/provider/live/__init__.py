"""Passes model requests on to a real provider."""
