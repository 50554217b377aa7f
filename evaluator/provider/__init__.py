"""The model provider that the agent talks to, and where its answers come from."""
