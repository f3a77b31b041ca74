"""What every feature stands on: the Source, the Change and its write path, and how a feature declares itself."""
