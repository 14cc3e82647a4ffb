"""Checks of the statements on sparse shallow networks."""
