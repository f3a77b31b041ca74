"""The folders that logs are read from, as the user sees and changes them."""
