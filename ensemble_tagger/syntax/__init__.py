"""Chunkers and parsers."""
