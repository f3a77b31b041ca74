"""Conversations: their list and tree, their requests, and their transcripts."""
