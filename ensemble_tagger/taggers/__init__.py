"""The tagger interface, the registry, the model file, and one module per backend."""
