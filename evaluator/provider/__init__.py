"""The mock model provider that the agent talks to, and the sources of its responses."""
