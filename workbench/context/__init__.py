"""What instructions, skills, MCP servers and plugins share: loading, fetching sources, and counting calls."""
