"""Cutting raw text into sentences and words."""
