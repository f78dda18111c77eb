"""Metrics, cross-validation, comparison, review and search."""
