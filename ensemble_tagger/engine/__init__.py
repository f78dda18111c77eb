"""The batch, its features, and every Numba kernel."""
