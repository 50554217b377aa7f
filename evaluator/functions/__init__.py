"""Tools that are functions in the agent: finds them, and has the agent's process swap their bodies."""
