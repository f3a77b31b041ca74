"""Every agent's keyboard shortcuts."""
