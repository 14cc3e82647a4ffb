"""Grow a network from nothing until both optimality conditions hold."""

from typing import NamedTuple

import numpy as np

from .data import Data
from .merging import simplify
from .network import Network
from .penalty import Penalty
from .weights import best_weights

MAX_WIDTH = 4000
ROUGH, ROUGH_ROUNDS = 0.2, 15  # the tolerance and the most rounds of a rough fit
PATIENCE = 6  # rounds spent on violations that rounding can explain


class Stage(NamedTuple):
    """A network, max(sup|p|, α), and the worst violation of either condition."""

    network: Network
    supremum: float
    violation: float
    rounds: int
    at_rounding: bool  # whether rounding explains every violation past the tolerance


def train(data: Data, alpha: float, penalty: Penalty, tol: float, search_tol: float, rounds: int) -> Stage:
    """With several inputs a concave penalty starts from a rough ℓ1 fit, which leads to lower local minima."""
    network = Network(np.zeros((0, data.X.shape[1])), np.zeros(0))
    if penalty.gamma and network.dimension > 1:
        network = _grow(data, network, alpha, Penalty(0.0), ROUGH, ROUGH, min(rounds, ROUGH_ROUNDS)).network
    return _grow(data, network, alpha, penalty, tol, search_tol, rounds)


def _grow(
    data: Data, network: Network, alpha: float, penalty: Penalty, tol: float, search_tol: float, rounds: int
) -> Stage:
    """Stop when |p| ≤ α holds to search_tol·α and stationarity to tol·α, when rounding prevents that, or at
    the limits. A round inserts nodes where |p| peaks above α, refits the weights, and may move the nodes.
    """
    slack = tol * alpha / 4  # the two conditions add up in the gap
    # What a search is allowed beyond that. The rest of the slack covers rounding.
    allowance = (search_tol - tol) * alpha
    passable: list[Stage] = []

    def refit(network: Network, signs: np.ndarray, residual: np.ndarray) -> Network:
        """Stationary weights of the given signs, less the nodes whose weight is then zero."""
        U = data.local(network.nodes)
        gram, gradient = data.gram(U) * (signs[:, None] * signs), data.dual(residual, U) * signs
        sizes = best_weights(gram, gradient, np.abs(network.weights), alpha, penalty, slack / 256)
        return Network(network.nodes, signs * sizes).subset(sizes > 0)

    for done in range(rounds + 1):
        signs, residual = np.sign(network.weights), data.residual(*data.vectors(network))
        nodes, heights = data.peaks(residual, network, alpha + slack / 64, allowance)
        drift = data.dual(residual, data.local(network.nodes)) * signs + alpha * penalty.slope(
            np.abs(network.weights)
        )
        errors = np.concatenate([np.abs(heights) - alpha - allowance, np.abs(drift)])
        unexplained = errors - data.rounding(network, np.vstack([nodes, network.nodes]))
        supremum, violation = float(np.abs(heights).max(initial=alpha)), float(errors.max(initial=0))
        stage = Stage(network, supremum, violation, done, bool((unexplained <= slack).all()))
        if violation <= slack:
            return stage
        if stage.at_rounding:
            passable.append(stage)
        if len(passable) == PATIENCE or done == rounds or network.width > MAX_WIDTH:
            break
        best = np.argsort(-unexplained[: len(nodes)])[: _batch(network, penalty)]
        wider = Network(
            np.vstack([network.nodes, nodes[best]]), np.append(network.weights, np.zeros(len(best)))
        )
        network = simplify(data, refit(wider, np.append(signs, -np.sign(heights[best])), residual), penalty)
        if (len(best) or not done) and not passable and data.moves(network, penalty):
            network = simplify(data, data.move(network, alpha, penalty), penalty)
            network = refit(network, np.sign(network.weights), data.residual(*data.vectors(network)))
    return min(passable, key=lambda stage: stage.violation, default=stage)


def _batch(network: Network, penalty: Penalty) -> int:
    """How many nodes to insert. On a line, one at a time leads a concave penalty to narrower local minima."""
    if penalty.gamma and network.dimension == 1:
        return 1 + max(0, network.width - 12) // 4
    return 20 + network.width
