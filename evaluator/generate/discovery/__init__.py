"""What `detect` and `explore` read from an agent's requests and from its source."""
