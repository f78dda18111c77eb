"""The gate that every output passes, so that nothing which a user wrote is lost."""
