"""Verdicts, tool profiles and safelists."""
