"""The instruction files that each agent loads, and their size."""
