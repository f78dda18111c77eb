"""Tagging files, folders and streams."""
