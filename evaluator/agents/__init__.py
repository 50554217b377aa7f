"""Starts a user's agent and talks to it, with one class for each form of agent."""
