"""Checks of the family `joint`."""
