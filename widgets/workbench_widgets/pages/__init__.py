"""The window's pages. A module here takes its place in the rail by listing `DESTINATIONS`."""
