"""Compaction thresholds and model parameters, worked out for a model."""
