import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from solvers import QCBP, Lasso, SqrtLasso

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

HARD = json.loads((Path(__file__).parent / "cases" / "hard.json").read_text())
SCALES = [(1, 1), (1e8, 1), (1e-8, 1), (1, 1e8), (1, 1e-8)]


@pytest.fixture(
    params=[(case, *scale) for case in HARD for scale in SCALES],
    ids=lambda p: f"{p[0]['name']}-A{p[1]:g}-y{p[2]:g}",
)
def hard_case(request):
    """A hard case with A times a and y times b: its `problem`, `optimal_value` (None if infeasible), `minimizer`."""
    case, a, b = request.param

    def entries(key):
        real = np.array(case[key])
        return real + 1j * np.array(case[f"{key}_imag"]) if f"{key}_imag" in case else real

    kind, on_parameter, on_value = {
        "qcbp": (QCBP, b, b / a),
        "lasso": (Lasso, a * b, b * b),
        "sr_lasso": (SqrtLasso, a, b),
    }[case["problem"]]
    return SimpleNamespace(
        problem=kind(a * entries("A"), b * entries("y"), case["param"] * on_parameter, case.get("weights")),
        optimal_value=None if case["optimal_value"] is None else case["optimal_value"] * on_value,
        minimizer=entries("minimizer") * b / a if "minimizer" in case else None,
    )


@pytest.fixture
def certify(tmp_path):
    """Run `python -m certify` in a new process, in the test's folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "certify", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900, check=False)

    return run
