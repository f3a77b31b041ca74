"""Cursor."""

NAME = "Cursor"
FACETS = ("instructions", "mcp", "skills")
