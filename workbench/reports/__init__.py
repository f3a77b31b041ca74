"""Reports and comparisons, made from snapshots alone."""
