"""Commands that make cases."""
