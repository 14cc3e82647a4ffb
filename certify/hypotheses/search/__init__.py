"""Searches for witnesses. Nothing here is trusted: each result passes through `verify`."""
