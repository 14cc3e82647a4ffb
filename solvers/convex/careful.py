"""The method of last resort."""

from ..problems import Problem
from ..solution import Solution


def solve_carefully(problem: Problem, tol: float, best: Solution) -> Solution:
    from ..conic import solve_conic

    return solve_conic(problem)
