"""Taggers that count sequences of tags."""
