"""Verifiers. Each takes any witness at all and returns only what it proves, or None."""
