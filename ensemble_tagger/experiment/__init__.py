"""The YAML schema, a run, and its report."""
