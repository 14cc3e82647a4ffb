"""Every theorem, written once in SymPy. The same expression is proved, evaluated and typeset."""

from .catalog import catalog
from .evaluate import HypothesisError, enclose, evaluate
from .proof import ProofError, given, verify
from .statement import Statement, at_most, below, by, equal, lemma, square, use
from .symbols import quantity

__all__ = [
    "HypothesisError",
    "ProofError",
    "Statement",
    "at_most",
    "below",
    "by",
    "catalog",
    "enclose",
    "equal",
    "evaluate",
    "given",
    "lemma",
    "quantity",
    "square",
    "use",
    "verify",
]
