"""Checks of the instability theorem, of the attack, and of the learned methods."""
