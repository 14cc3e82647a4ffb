"""Checks of `theory.certificates`."""
