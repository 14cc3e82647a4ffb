"""LISTA, the learned iterative shrinkage network of Gregor and LeCun, small enough to train in NumPy."""

from dataclasses import dataclass

import numpy as np

LAYERS = 4
STEPS = 150
RATE = 0.01


@dataclass(frozen=True, eq=False)
class Lista:
    """x ← shrink(yW + xS, θ) on rows, `LAYERS` times from zero."""

    W: np.ndarray
    S: np.ndarray
    theta: np.ndarray

    def states(self, Y: np.ndarray) -> list[np.ndarray]:
        drive = Y @ self.W
        states = [np.zeros_like(drive)]
        for _ in range(LAYERS):
            v = drive + states[-1] @ self.S
            states.append(np.sign(v) * np.maximum(np.abs(v) - self.theta, 0))
        return states

    def __call__(self, Y: np.ndarray) -> np.ndarray:
        return self.states(Y)[-1]

    def gradients(self, Y: np.ndarray, X: np.ndarray) -> list[np.ndarray]:
        """Of ½‖self(Y) − X‖² in W, S and θ."""
        states = self.states(Y)
        W, S, theta = map(np.zeros_like, (self.W, self.S, self.theta))
        back = states[-1] - X
        for before, after in zip(states[-2::-1], states[:0:-1], strict=True):
            back = back * (after != 0)
            W += Y.T @ back
            S += before.T @ back
            theta -= (back * np.sign(after)).sum(axis=0)
            back = back @ self.S.T
        return [W, S, theta]


def train(A: np.ndarray, Y: np.ndarray, X: np.ndarray) -> Lista:
    """Fit the rows of X to those of Y with Adam, starting from ISTA. A, X and Y must be of order one."""
    step = np.linalg.norm(A, 2) ** -2
    net = Lista(step * A, np.eye(A.shape[1]) - step * A.T @ A, np.full(A.shape[1], 0.01))
    parameters = [net.W, net.S, net.theta]
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    for k in range(1, STEPS + 1):
        rate = RATE * (1 - k / STEPS) * np.sqrt(1 - 0.99**k) / (1 - 0.9**k)
        for parameter, gradient, mean, square in zip(
            parameters, net.gradients(Y, X), means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-12)
        np.maximum(net.theta, 0, out=net.theta)
    return net
