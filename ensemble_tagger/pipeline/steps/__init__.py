"""One file for each way of filling a layer."""
