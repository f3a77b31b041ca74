"""What agents load into their context: instructions, skills, MCP servers and plugins."""
