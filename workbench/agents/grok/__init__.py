"""Grok."""

NAME = "Grok"
FACETS = ("instructions", "mcp", "skills")
