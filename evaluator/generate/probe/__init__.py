"""Built-in cases for any agent loop: `catalogue.yaml`, filled in with what the agent was seen to do."""
