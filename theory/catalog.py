"""Find every statement: any module of `theory` may define some."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

from .statement import Statement

# The order in which families are presented. Any other follows these.
FAMILIES = {
    "rnsp": "The robust null space property",
    "recovery": "Recovery bounds",
    "firenet": "FIRENET",
    "coherence": "Coherence",
    "sampling": "Structured sampling",
    "joint": "Joint sparse recovery",
    "shallow": "Sparse shallow networks",
    "dynamical": "Dynamical sampling",
    "barrier": "The computational barrier",
    "instability": "Instability",
}


@cache
def catalog() -> dict[str, Statement]:
    """The statements by id, family by family."""
    found: dict[str, Statement] = {}
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    for name in sorted(names, key=lambda name: (_rank(name), name)):
        for value in vars(importlib.import_module(f"theory.{name}")).values():
            if isinstance(value, Statement) and found.setdefault(value.id, value) is not value:
                raise ValueError(f"two statements have the id {value.id}")
    return dict(sorted(found.items(), key=lambda item: _rank(item[1].family)))


def _rank(family: str) -> int:
    return [*FAMILIES, family].index(family)
