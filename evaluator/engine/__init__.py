"""Many cases at once, from cases to a Report."""
