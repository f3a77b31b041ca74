"""Plumbing that knows nothing of agents: wording, HTTP, processes and charts."""
