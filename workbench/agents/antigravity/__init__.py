"""Antigravity."""

NAME = "Antigravity"
FACETS = ("instructions", "mcp", "skills")
