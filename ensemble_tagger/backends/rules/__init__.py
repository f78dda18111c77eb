"""Taggers whose knowledge is rules that a person can read."""
