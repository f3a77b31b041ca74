"""The profile against the agents' own files: Apply, drift and import."""
