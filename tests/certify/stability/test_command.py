import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from certify.cli import cli
from certify.files import read_variables
from certify.instances.draws import gaussian_matrix

MAPS = """
import numpy as np

print("loading")


def least_squares(A, y):
    return np.linalg.pinv(np.asarray(A)) @ np.asarray(y)


def adjoint(A, y):
    return A.T @ y


def zero_filling(spectrum):
    return np.fft.ifft2(np.fft.ifftshift(np.asarray(spectrum)), norm="ortho")


def triple(y):
    return 3 * np.asarray(y)


def solver(A, y, lam):
    return y


class Network:
    pass
"""
A = gaussian_matrix(np.random.default_rng(0), 12, 16)
QUICK = ("-r", "0.01", "--calls", "60", "--steps", "3", "--starts", "1", "-o", "out")


@pytest.fixture
def stability(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "attacked.py").write_text(MAPS)
    np.save("A.npy", A)
    np.save("y.npy", np.ones((1, 12)))
    yield lambda name, *options: CliRunner().invoke(
        cli, ["stability", f"attacked.py:{name}", *QUICK, *options]
    )
    sys.modules.pop("attacked", None)


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr("certify.report.figures.save_figure", lambda *arguments: None)


def test_a_map_is_compared_with_firenet_and_its_worst_case_is_stored(stability, tmp_path):
    result = stability("least_squares", "--matrix", "A.npy", "--json")
    assert result.exit_code == 0, result.output
    summary = json.loads(result.stdout)
    theirs, ours = summary["methods"]
    worst = np.linalg.norm(np.linalg.pinv(A), 2)
    assert theirs["attacks"][0]["amplification"] == pytest.approx(worst)
    assert ours["name"] == "FIRENET" and ours["error"] < 0.01 < theirs["error"]
    assert (
        ours["attacks"][0]["radius"]
        == theirs["attacks"][0]["radius"]
        == pytest.approx(0.01 * summary["y_norm"])
    )
    assert summary == json.loads((tmp_path / "out/stability.json").read_text())
    stored = read_variables("out/perturbations.npz", ["radii", "perturbations"], version=1)
    assert np.linalg.norm(np.linalg.pinv(A) @ stored["perturbations"][0]) == pytest.approx(
        worst * stored["radii"][0]
    )
    assert all((tmp_path / "out" / name).stat().st_size for name in ("pictures.png", "amplification.png"))


def test_a_matrix_comes_as_a_tensor_once_torch_is_in_use(stability, undrawn):
    pytest.importorskip("torch")
    result = stability("adjoint", "--matrix", "A.npy", "--no-firenet", "--json", "--steps", "30")
    (found,) = json.loads(result.stdout)["methods"][0]["attacks"]
    assert found["by_gradients"] and found["amplification"] == pytest.approx(np.linalg.norm(A, 2), rel=0.01)


def test_a_centred_spectrum_on_its_grid(stability, undrawn):
    np.save("mask.npy", np.ones((8, 6)))
    result = stability("zero_filling", "--mask", "mask.npy", "--centered", "--grid", "--no-firenet", "--json")
    (method,) = json.loads(result.stdout)["methods"]
    assert method["error"] < 1e-12 and method["detail_survives"]
    assert method["attacks"][0]["amplification"] == pytest.approx(1)


@pytest.mark.parametrize(("limit", "status"), [("2.9", 1), ("3.1", 0)])
def test_the_limit_sets_the_exit_status(stability, undrawn, limit, status):
    result = stability("triple", "--measurements", "y.npy", "--limit", limit)
    assert result.exit_code == status
    assert "from below" in " ".join(result.stdout.split()) and "loading" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["triple"], "give the sampling"),
        (["Network", "--matrix", "A.npy"], "make an instance"),
        (["solver", "--matrix", "A.npy"], "default values"),
        (["triple", "--matrix", "A.npy", "--mask", "A.npy"], "not both"),
        (["triple", "--matrix", "A.npy", "--grid"], "give --mask"),
        (["triple", "--matrix", "A.npy", "--signal", "y.npy"], "16 entries"),
        (["triple", "--matrix", "A.npy", "-r", "nan"], "finite"),
        (["triple", "--matrix", "A.npy", "--wavelet", "nonsense"], "nonsense"),
    ],
)
def test_bad_input_exits_with_two(stability, arguments, message):
    result = stability(*arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_file_called_solvers_can_use_the_operator(certify, tmp_path):
    (tmp_path / "solvers.py").write_text(
        "def zero_filling(A, y):\n    return (A.H @ y).reshape(A.mask.shape)\n"
    )
    np.save(tmp_path / "mask.npy", np.ones((8, 8)))
    result = certify(
        "stability", "solvers.py:zero_filling", "--mask", "mask.npy", "--no-firenet", "--json", *QUICK
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["methods"][0]["error"] < 1e-12
