"""Spending limits, and the guard that holds agents to them."""
