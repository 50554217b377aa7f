"""The commands that generate cases: `init`, `probe`, `sweep` and `new-case`."""
