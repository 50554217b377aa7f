"""The ways to talk to a user's agent, and the processes and environment that it runs in."""
