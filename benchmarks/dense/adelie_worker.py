"""Time adelie on one cell. It needs an older NumPy, so this runs under another interpreter.

Arguments: a folder that holds the cell, and the seconds to beat. Prints adelie's `Timing`.
"""

import json
import logging
import sys
from pathlib import Path

import adelie
import numpy as np
import scipy.sparse

from .race import Cell, Run, tuned_time


def prepared(cell: Cell, steps: int) -> Run:
    """A path of `steps` values of λ. A complex problem is a real group lasso on pairs."""
    A, y, width = cell.A, cell.y, 2 if np.iscomplexobj(cell.y) else 1
    top = np.abs(A.T @ y.conj()).max()
    if width == 2:
        A, y = np.kron(A.real, np.eye(2)) + np.kron(A.imag, [[0, -1], [1, 0]]), y.view(float)
    X = adelie.matrix.sparse(A) if scipy.sparse.issparse(A) else adelie.matrix.dense(np.asfortranarray(A))
    groups = np.arange(0, A.shape[1], width)
    path = np.geomspace(top, cell.parameter / 2, steps + 1)[1:] / len(y)

    def run(tolerance: float) -> np.ndarray:
        state = adelie.grpnet(
            X,
            adelie.glm.gaussian(y),
            groups=groups,
            penalty=np.ones(len(groups)),
            lmda_path=path,
            intercept=False,
            early_exit=False,
            tol=tolerance**1.5,
            progress_bar=False,
        )
        return state.betas[-1].toarray()[0].view(cell.y.dtype)

    return run


if __name__ == "__main__":
    logging.disable()
    folder, to_beat = Path(sys.argv[1]), float(sys.argv[2])
    stored = np.load(folder / "cell.npz")
    A = stored["A"] if "A" in stored else scipy.sparse.csc_matrix(scipy.sparse.load_npz(folder / "A.npz"))
    cell = Cell("lasso", A, stored["y"], float(stored["parameter"]), float(stored["optimum"]))
    first = tuned_time(cell, prepared(cell, 4), to_beat)
    second = tuned_time(cell, prepared(cell, 8), to_beat if first.dropped else min(first.seconds, to_beat))
    print(json.dumps(min(first, second)))
