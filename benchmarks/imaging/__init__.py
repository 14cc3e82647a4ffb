"""Reconstruction against its peers, and the cost of an iteration: `python -m benchmarks.imaging [--write]`."""
