import json

import numpy as np
import pytest
from click.testing import CliRunner

from certify.checks.dynamical.systems import cycle
from certify.cli import cli
from certify.files import read_array, write_array
from solvers import sample_state


@pytest.fixture
def sensors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_array("A.csv", cycle(15))
    write_array("long.mat", cycle(63))
    write_array("sites.csv", [0, 1, 2, 7])
    write_array("mask.npy", np.isin(np.arange(15), [0, 1, 2, 7]))
    write_array("pairs.npy", [[0, 1], [2, 7]])
    write_array("faint.npy", 1e-200 * cycle(15))
    write_array("y.csv", sample_state(cycle(15), [0, 1], np.arange(15), 15))
    return lambda line: CliRunner().invoke(cli, ["sensors", *line.split()])


@pytest.mark.parametrize(
    ("line", "status", "text"),
    [
        ("A.csv --sites 0,1", 0, "from 8 steps on"),
        ("A.csv --sites 0 3", 1, "An invisible direction: 0.316·e[1]"),
        ("A.csv --sites 1,4 --one-based", 1, "An invisible direction: 0.316·e[2]"),
        ("A.csv --sites 0,1 --steps 3", 1, "full rank takes 8 steps"),
        ("long.mat --sites 0,1", 3, "Floating point cannot tell"),
        ("A.csv --sites 0,3 --samples y.csv", 1, "An invisible direction"),
        ("A.csv", 0, "Proposed 3 of 15 sites"),
        ("A.csv --sites 15", 2, "--one-based"),
        ("A.csv --sites 0-99999999999999", 2, "does not exist"),
        ("A.csv --sites 3-1", 2, "neither a file nor a list"),
        ("A.csv --sites mask.npy --one-based", 0, "4 of 15 sites: 1-3,8"),
        ("A.csv --sites 0,1,1", 0, "2 of 15 sites"),
        ("faint.npy --sites 0-12", 0, "too small for floating point"),
        ("long.mat --sites mask.npy", 2, "a mask of 15 sites, but there are 63"),
        ("A.csv --sites pairs.npy", 2, "one row or column"),
        ("y.csv --sites 20", 2, "must be square"),
        ("A.csv --sites 0,1 --noise 1", 2, "go with --samples"),
        ("A.csv --sites 0,1 --samples y.csv --steps 3", 2, "make 6 samples, not 30"),
    ],
)
def test_verdicts_and_refusals(sensors, line, status, text):
    result = sensors(line)
    assert result.exit_code == status
    assert text in result.output


@pytest.mark.parametrize("sites", ["0-2,7", "0 1 2 7", "0-2 --sites 7", "[0,1,2,7]", "sites.csv", "mask.npy"])
def test_ways_to_list_sites(sensors, sites):
    assert json.loads(sensors(f"A.csv --json --sites {sites}").stdout)["sites"] == [0, 1, 2, 7]


def test_a_state_is_recovered_to_a_file(sensors):
    summary = json.loads(sensors("A.csv --sites 0,1 --samples y.csv --noise 1e-12 -o x.npy --json").stdout)
    assert np.linalg.norm(read_array("x.npy") - np.arange(15)) <= summary["error_bound"] < 1e-5
    assert summary["condition"] == pytest.approx(2.3e4, rel=0.02)
