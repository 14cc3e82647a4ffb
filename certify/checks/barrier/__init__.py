"""Checks of the computational barrier. Inputs are rationals or balls, since a double can still see 2^(−n−1)."""
