"""`init`: writes a first suite and workflow from one run of the agent."""
