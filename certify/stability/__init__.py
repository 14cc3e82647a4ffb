"""Attacks on reconstruction maps, and the learned methods that FIRENET is compared with."""

from .attacks import Attack, attack

__all__ = ["Attack", "attack"]
