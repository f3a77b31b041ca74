"""Skills, commands and subagent definitions."""
