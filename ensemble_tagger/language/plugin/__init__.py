"""What a language's folder may hold: settings, tagsets, morphology and rules."""
