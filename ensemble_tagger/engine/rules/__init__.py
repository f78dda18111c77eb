"""Applying rules to a batch."""
