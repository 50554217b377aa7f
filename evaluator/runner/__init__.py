"""One case to one trace."""
