"""Our own trainers."""
