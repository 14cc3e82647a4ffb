"""Checks of the family `firenet`. Each runs the solver itself, so a broken step turns it red."""
