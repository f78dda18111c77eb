"""Taggers that weigh the features of templates."""
