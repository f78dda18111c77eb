"""Taggers that need the `neural` extra to train."""
