"""FIRENET, the restarted primal-dual network of Colbrook, Antun and Hansen for the square-root LASSO."""

from .iteration import Restart
from .network import Firenet
from .search import Search

__all__ = ["Firenet", "Restart", "Search"]
