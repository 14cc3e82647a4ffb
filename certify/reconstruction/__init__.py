"""Recover an image from simulated or measured samples: the work of `certify reconstruct`."""
