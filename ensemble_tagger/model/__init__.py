"""The interface that all taggers share: options, the registry and the model file."""
