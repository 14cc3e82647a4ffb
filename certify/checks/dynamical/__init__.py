"""Checks of the statements on dynamical sampling."""
