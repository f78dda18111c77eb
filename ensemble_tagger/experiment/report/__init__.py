"""A run's report: its page, tables and charts."""
