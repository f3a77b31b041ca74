"""All context at a glance."""
