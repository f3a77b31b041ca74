"""Other computers, reached through the user's own ssh."""
