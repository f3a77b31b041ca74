"""The profile: what you want of every agent, said once."""
