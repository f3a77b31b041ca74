"""Zidane."""

NAME = "Zidane"
FACETS = (
    "bindings",
    "conversations",
    "credentials",
    "instructions",
    "keymap",
    "mcp",
    "models",
    "permissions",
    "plugins",
    "skills",
    "usage",
)
