"""The tools over MCP, and a real MCP server's tools beside the suite's."""
