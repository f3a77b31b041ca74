"""Agents that an editor talks to over the Agent Client Protocol."""
