"""Frozen, redacted copies of what the workbench sees, and a team's taken together."""
