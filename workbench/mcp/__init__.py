"""MCP servers: which each agent starts, and adding, changing and copying them."""
