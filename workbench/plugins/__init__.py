"""Plugins and extensions: listing, installing and switching them."""
