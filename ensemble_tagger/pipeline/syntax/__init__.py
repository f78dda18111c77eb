"""Grammars and trees."""
