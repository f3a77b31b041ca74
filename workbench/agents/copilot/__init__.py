"""Copilot."""

NAME = "Copilot"
FACETS = ("instructions", "mcp", "skills")
