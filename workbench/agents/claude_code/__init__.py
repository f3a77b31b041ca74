"""Claude Code."""

NAME = "Claude Code"
FACETS = (
    "bindings",
    "conversations",
    "credentials",
    "diagnostics",
    "guards",
    "instructions",
    "keymap",
    "mcp",
    "models",
    "permissions",
    "plugins",
    "skills",
    "tool_calls",
    "usage",
)
