"""What the agents used and what it cost: ledger, prices, tables."""
