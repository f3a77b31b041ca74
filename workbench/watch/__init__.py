"""Keep or Undo: approved copies of files, and what changed in them from outside."""
