"""What the agents are running, and what they log."""
