"""Certified solvers for dense and sparse matrices."""

from ..problems import Problem
from ..solution import Solution


def solve_matrix(problem: Problem, tol: float, start: object = None) -> Solution:
    from ..conic import solve_conic

    return solve_conic(problem)
