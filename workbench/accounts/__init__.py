"""Providers, their credentials, and how a stored key reaches an endpoint or an agent."""
