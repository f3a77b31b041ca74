"""Reading, editing and writing files without disturbing them."""
