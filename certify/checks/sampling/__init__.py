"""Checks of the family `sampling`."""
