"""Which models there are, what they cost, and whether they answer."""
