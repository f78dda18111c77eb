"""Finding out how a file is laid out."""
