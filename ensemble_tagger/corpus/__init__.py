"""Sentences in memory, their file formats, and named datasets."""
