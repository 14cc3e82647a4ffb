"""The worked examples of dynamical sampling have their known values."""

from itertools import combinations

import numpy as np
import pytest

from certify.checks.dynamical import continuous_time as continuous
from certify.checks.dynamical.orbits import section, two_modes
from certify.checks.dynamical.ranks import EXAMPLE
from solvers import judge_layout


def near(expected, rel=0.04):
    return pytest.approx(expected, rel=rel, abs=0)


def floats(values, *keys):
    return [float(values[key]) for key in keys]


def test_the_jordan_example():
    T = [[2, 0, -1, 0, -1], [0, 2, 0, -1, -1], [0, 0, 3, 0, 1], [1, 0, 1, 3, 1], [0, 0, -1, 1, 2]]
    assert EXAMPLE.T.tolist() == T
    layouts = [sites for size in range(1, 6) for sites in combinations(range(5), size)]
    good = [sites for sites in layouts if EXAMPLE.tests(sites)["jordan"] == 0]
    assert len(good) == 17
    assert [sites for sites in good if len(sites) <= 2] == [(0, 1), (0, 2), (0, 4)]
    verdicts = [judge_layout(np.transpose(T), sites).verdict for sites in layouts]
    assert verdicts == ["recovers" if sites in good else "fails" for sites in layouts]


@pytest.mark.parametrize(
    ("name", "d", "expected"),
    [
        ("1 − 2⁻ᵏ", 5, [0.0519, 1.23e-3, 4.07]),
        ("1 − 2⁻ᵏ", 10, [0.0191, 9.80e-5, 6.15]),
        ("1 − 2⁻ᵏ", 20, [0.0148, 3.35e-5, 7.80]),
        ("1 − 2⁻ᵏ", 40, [0.01467, 2.56e-5, 8.64]),
        ("1 − 1/(k+1)²", 5, [0.0150, 1.05e-4, 4.38]),
        ("1 − 1/(k+1)²", 10, [5.6e-5, 1.2e-9, 8.22]),
        ("1 − 1/(k+1)²", 20, [5.9e-10, 9.7e-20, 15.7]),
        ("1 − 1/(k+1)²", 40, [3.7e-20, 2.9e-40, 30.4]),
    ],
)
def test_carleson_sections(name, d, expected):
    assert floats(section(name, d), "delta", "lower", "upper") == near(expected)


@pytest.mark.parametrize(
    ("lam", "expected"), [(0.9, [5.43, 5.975, 5.975]), (1, [10.4, 100, 1000]), (1.05, [16, 1.7e5, 2.3e43])]
)
def test_the_upper_bound_grows_unless_the_spectrum_is_inside_the_disk(lam, expected):
    assert [float(two_modes(lam, steps)) for steps in (10, 100, 1000)] == near(expected)


def test_three_snapshots_replace_continuous_samples():
    def example(L, steps):
        return continuous.compared(continuous.logarithms(1, 0.5, 0.1), np.ones((3, 1)), L, steps)

    assert floats(example(1, 2), "lower", "upper") == near([4.990e-4, 1.698], 1e-3)
    assert example(1, 2)["sampled_lower"].contains(0)
    sampled = [float(example(1, steps)["sampled_lower"]) for steps in (3, 4, 8, 64, 256)]
    assert sampled == near([3.03e-4, 4.17e-4, 5.09e-4, 5.05e-4, 5.01e-4], 2e-3)
    moved, speed, bessel = floats(example(1, 256), "moved", "speed", "bessel")
    assert [256 * moved, speed * bessel] == near([1.14, 6.9])
    assert [float(example(L, 3)["lower"]) for L in (0.1, 0.5, 4, 16)] == near(
        [1.0e-8, 2.4e-5, 2.3e-2, 4.6e-2]
    )


def test_sensors_that_are_not_bessel():
    assert floats(continuous.not_bessel_values(80, 0), "lower", "upper") == near([1, 1], 1e-12)
    assert [float(continuous.not_bessel_values(n, 0)["sampled_upper"]) for n in (5, 20, 80)] == near(
        [14, 40, 160]
    )
    assert [float(continuous.not_bessel_values(n, 1)["sampled_lower"]) for n in (5, 20, 80)] == near(
        [4.0, 0.27, 3.3e-7]
    )


def test_dynamics_that_are_not_invertible():
    assert [float(continuous.not_invertible_values(n)["lower"]) for n in (10, 100, 1000)] == near(
        [0.215, 0.109, 0.072]
    )


@pytest.mark.parametrize(("steps", "sampled"), [(8, [4, 4]), (4, [4, 4]), (2, [0, 8])])
def test_coarse_steps(steps, sampled):
    values = floats(continuous.coarse_values(steps), "lower", "upper", "sampled_lower", "sampled_upper")
    assert values == pytest.approx([4, 4, *sampled], abs=1e-8)


def test_one_sensor_in_a_growing_dimension():
    assert [float(continuous.one_sensor_values(n)["lower"]) for n in (3, 5, 8)] == near(
        [1.6e-4, 4.7e-11, 1.2e-22]
    )
