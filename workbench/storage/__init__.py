"""What archived agents take up, and how much of the disk is left."""
