"""Code that runs in the agent's interpreter, which may be Python 3.9: standard library only."""
