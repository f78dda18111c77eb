"""From scores to tags and trees."""
