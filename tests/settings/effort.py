"""Effort settings that both we and the real Claude Code are given."""

OPUS = "claude-opus-5-6"
LOW, HIGH = {"effortLevel": "low"}, {"effortLevel": "high"}
