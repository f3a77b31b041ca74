"""Reading and editing one key of an agent's settings, for the Source and for every feature."""
