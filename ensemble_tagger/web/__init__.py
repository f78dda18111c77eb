"""The workbench and its JSON API."""
