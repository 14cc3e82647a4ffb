"""Grow a network from nothing until both optimality conditions hold."""

import numpy as np

from .data import Data
from .moves import merge, move
from .network import Network
from .penalty import Penalty
from .weights import best_weights

MAX_WIDTH = 4000
MAX_MOVED = 1200  # parameters; past this a joint step costs more than the insertions it saves
PATIENCE = 6  # rounds spent on violations that rounding can explain


def grow(
    data: Data, alpha: float, penalty: Penalty, tol: float, rounds: int
) -> tuple[Network, float, int, bool]:
    """The network, max(sup|p|, α), the rounds taken, and whether the conditions hold to tol·α plus rounding.

    A round inserts nodes where |p| peaks above α and refits the weights. For concave φ it then moves the nodes,
    since a knot that slides into place saves the penalty of a second one.
    """
    network = Network(np.zeros((0, data.X.shape[1])), np.zeros(0))
    slack = tol * alpha / 4  # the two conditions add up in the gap
    passable: list[tuple[float, Network, float]] = []
    for done in range(rounds + 1):
        residual = data.residual(*data.vectors(network))
        nodes, heights = data.peaks(residual, network, alpha + slack / 64)
        drift = data.dual(residual, data.local(network.nodes)) * np.sign(network.weights)
        errors = np.concatenate(
            [np.abs(heights) - alpha, np.abs(drift + alpha * penalty.slope(np.abs(network.weights)))]
        )
        supremum, worst = float(np.abs(heights).max(initial=alpha)), float(errors.max(initial=0))
        if worst <= slack:
            return network, supremum, done, True
        if (errors <= slack + data.rounding(network, np.vstack([nodes, network.nodes]))).all():
            passable.append((worst, network, supremum))
        if len(passable) == PATIENCE or done == rounds or network.width > MAX_WIDTH:
            break
        best = np.argsort(-np.abs(heights))[: _batch(network, penalty)]
        wider = Network(
            np.vstack([network.nodes, nodes[best]]), np.append(network.weights, np.zeros(len(best)))
        )
        signs = np.append(np.sign(network.weights), -np.sign(heights[best]))
        network = merge(data, refit(data, wider, signs, residual, alpha, penalty, slack / 256))
        if penalty.gamma and len(best) and not passable and network.nodes.size <= MAX_MOVED:
            network = merge(data, move(data, network, alpha, penalty))
            residual = data.residual(*data.vectors(network))
            network = refit(data, network, np.sign(network.weights), residual, alpha, penalty, slack / 256)
    if passable:
        _, network, supremum = min(passable, key=lambda entry: entry[0])
    return network, supremum, done, bool(passable)


def refit(
    data: Data,
    network: Network,
    signs: np.ndarray,
    residual: np.ndarray,
    alpha: float,
    penalty: Penalty,
    accuracy: float,
) -> Network:
    """The network with stationary weights of the given signs, less the nodes whose weight is then zero."""
    U = data.local(network.nodes)
    gram = data.gram(U) * (signs[:, None] * signs)
    sizes = best_weights(
        gram, data.dual(residual, U) * signs, np.abs(network.weights), alpha, penalty, accuracy
    )
    return Network(network.nodes, signs * sizes).subset(sizes > 0)


def _batch(network: Network, penalty: Penalty) -> int:
    """How many nodes to insert. On a line, one at a time leads a concave penalty to narrower local minima."""
    if penalty.gamma and network.dimension == 1:
        return 1 + max(0, network.width - 12) // 4
    return 20 + network.width
