"""The one way in which a masked value leaves the workbench: a person asks to see it."""
