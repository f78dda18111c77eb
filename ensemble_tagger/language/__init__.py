"""The plugin model: tagsets, normalisation, tokenizing, morphology and rule syntax."""
