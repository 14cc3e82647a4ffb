"""FIRENET as a network: its layers, inexact square roots, and an inexact matrix."""

from .firenet import ERROR, ORIGIN, n, x_norm
from .firenet_inner import p
from .recovery import c, noise
from .statement import Statement, at_most, by, equal, use
from .symbols import quantity

layers = quantity("layers", "T", "the number of affine maps", positive=True)
deviation = quantity(
    "deviation", r"\|\tilde\psi-\psi\|", "the network's distance from the exact map", nonnegative=True
)
f = quantity("f", "f", "the value f(x₀) of the gate")
X = quantity("X", "X", "a gated coordinate")

theta = quantity("theta", r"\theta", "the absolute error of the square root routine", nonnegative=True)
radius = quantity("radius", r"\beta", "the threshold of the shrinkage; 1 for the projection", positive=True)
r = quantity("r", "r", "the norm of the input", nonnegative=True)
R = quantity("R", "R", "max(r, β)", positive=True)
R_inexact = quantity("R_inexact", r"\tilde R", "the larger of β and the inexact root of r²", positive=True)
w_norm = quantity("w_norm", r"\|w\|", "the 2-norm of the weights", positive=True)

d = quantity("d", "d", "the distance ‖A′ − A‖ between the two matrices", nonnegative=True)
true_noise = quantity(
    "true_noise", r"\|y-Ax\|", "the norm of the noise, against the true matrix", nonnegative=True
)

_ROOT = "Square roots come from a routine with absolute error at most θ, clamped at 0."

LAYERS = Statement(
    "firenet.layers",
    "The iteration is a network",
    "A stack of affine maps, with biases linear in y, alternates with two kinds of activation: a scalar function"
    " on some coordinates, and (x₀, X, Y) → (0, f(x₀)X, Y). It has three layers a step, and equals the iteration.",
    [equal(layers, 3 * n * p + 1), equal(deviation, 0)],
    origin=ORIGIN,
)
PRODUCT = Statement(
    "firenet.product",
    "The second activation reduces to the first",
    "A product needs only squares. The identity is polynomial, so it holds for complex numbers too.",
    [equal(f * X, ((f + X) ** 2 - f**2 - X**2) / 2)],
    origin=ORIGIN,
    proof=[by()],
)

CLIPPING = Statement(
    "firenet.clipping",
    "An inexact root moves the clipping factor",
    f"{_ROOT} The map x → (β/R)x clips x to the ball of radius β. The inexact root puts R̃ in place of R, and"
    " taking the maximum with β keeps the two within θ.",
    [at_most(deviation, r * radius * theta / (R * R_inexact))],
    origin="The maximum is 1-Lipschitz",
    tightness="Attained when both roots exceed β and the routine errs by θ.",
)
_CLAMPED = [at_most(r, R), at_most(radius, R_inexact)]
SHRINKAGE = Statement(
    "firenet.root-shrinkage",
    "Vector shrinkage with an inexact root",
    f"{_ROOT} ψ(x) = max(0, 1 − β/‖x‖)x is x less its clipping, and takes three affine maps.",
    [at_most(deviation, theta)],
    origin=ORIGIN,
    hypotheses=_CLAMPED,
    proof=[by(use(CLIPPING))],
    tightness="Attained when ‖x‖ = β + θ and the root comes out as β.",
)
PROJECTION = Statement(
    "firenet.root-projection",
    "Projection with an inexact root",
    f"{_ROOT} ψ(x) = min(1, 1/‖x‖)x is the clipping with β = 1, and takes three affine maps.",
    [at_most(deviation, theta)],
    origin=ORIGIN,
    hypotheses=[at_most(r, R), at_most(1, R_inexact)],
    proof=[by(use(CLIPPING, at={radius: 1}))],
    tightness="Attained when ‖x‖ = 1 + θ and the root comes out as 1.",
)
WEIGHTED_SHRINKAGE = Statement(
    "firenet.root-weighted-shrinkage",
    "Weighted shrinkage with an inexact root",
    f"{_ROOT} ψ shrinks x_j by βw_j, in two affine maps, with the root taken of |x_j/w_j|². This is"
    " firenet.root-shrinkage for each x_j/w_j, so entry j errs by at most θw_j.",
    [at_most(deviation, theta * w_norm)],
    origin=ORIGIN,
    tightness="Attained when every |x_j|/w_j is β + θ and its root comes out as β.",
)
INEXACT_ROOTS = Statement(
    "firenet.inexact-roots",
    "The error bound survives a fixed θ",
    f"{_ROOT} Each restart works on rescaled data, so the θ that the network tolerates depends on neither n nor"
    " δ. No constant is known for it: the hypothesis on θ is the one under which the bound was tried.",
    ERROR.claims,
    origin=ORIGIN,
    hypotheses=[*ERROR.hypotheses, at_most(theta, 1 / (p**2 * w_norm))],
    where=ERROR.where,
)

_SEEN_NOISE = {noise: true_noise + d * x_norm}
INEXACT_MATRIX = Statement(
    "firenet.inexact-matrix",
    "A network built from an inexact matrix",
    "y = Ax + e, but the network is built from A′, with L ≥ ‖A′‖. a and b are the sharpness constants of A′ that"
    " follow from the null space property of A. Against A′ the noise is at most ‖y − Ax‖ + d‖x‖, which takes the"
    " place of ‖e‖ in firenet.error.",
    ERROR.claims,
    origin=ORIGIN,
    hypotheses=ERROR.hypotheses,
    where={**ERROR.where, c: ERROR.where[c].xreplace(_SEEN_NOISE)},
    proof=[by(use(ERROR, at=_SEEN_NOISE))],
)
