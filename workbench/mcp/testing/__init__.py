"""Running MCP servers to see that they work, and finding new ones."""
