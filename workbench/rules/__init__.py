"""Keybindings, tool permissions, and settings whose effect depends on the model."""
