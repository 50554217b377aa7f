"""Two runs side by side, for `compare` and `--baseline`."""
