"""Things that agents, people and scripts take turns with."""
