import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certify.hypotheses import bracket, haar_sampling, save_certificate, verify_certificate
from certify.hypotheses.storage import checksum
from certify.instances.draws import gaussian_matrix
from solvers.operators import power_law_mask

KINDS = ("linear", "by-support", "structured")


@functools.cache
def found(kind):
    if kind == "structured":
        return bracket(haar_sampling(power_law_mask((8, 8), 0.8, 0)))
    shape = (36, 80) if kind == "linear" else (12, 16)
    return bracket(gaussian_matrix(np.random.default_rng(1), *shape, kind == "linear"))


@functools.cache
def stored(kind, path):
    save_certificate(path, found(kind))
    with np.load(path) as file:
        return {name: value.item() if value.dtype.kind == "U" else value for name, value in file.items()}


def forge(path, variables):
    """Write with the right checksum, as a forger would."""
    content = {name: value for name, value in variables.items() if name not in ("checksum", "format")}
    np.savez(path, **variables | {"checksum": checksum(content)})


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("certificates") / "c.npz"


@pytest.mark.parametrize("kind", KINDS)
def test_round_trip(kind, path):
    save_certificate(path, found(kind))
    result, original = verify_certificate(path, found(kind).matrix), found(kind)
    assert result.verified and result.certified.method == kind
    assert (result.certified.rho, result.certified.gamma) == (
        original.certified.rho,
        original.certified.gamma,
    )
    assert (result.certified.levels, result.refuted.levels) == (
        original.certified.levels,
        original.refuted.levels,
    )


def test_another_matrix_is_rejected(path):
    save_certificate(path, found("by-support"))
    A = found("by-support").matrix.copy()
    assert verify_certificate(path, np.asfortranarray(A) + 0j).verified
    A[0, 0] = np.nextafter(A[0, 0], 1)
    for other in (A, A.T, found("structured").matrix):
        assert verify_certificate(path, other).flaws == ["it is about another matrix"]


def test_any_change_breaks_the_checksum(path):
    variables = stored("linear", path)
    np.savez(path, **variables | {"certified_gamma": 2 * variables["certified_gamma"]})
    assert "checksum" in verify_certificate(path).flaws[0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "name, change",
    [
        ("certified_rho", lambda rho: 0.9999 * rho),
        ("certified_rho", lambda rho: 1.0),
        ("certified_gamma", lambda gamma: 0.9999 * gamma),
        ("certified_sparsities", lambda s: s + (np.arange(len(s)) == len(s) - 1)),
        ("certified_witness", lambda H: 1.1 * H),
        ("certified_method", lambda method: "trust"),
        ("refuted_sparsities", np.ones_like),
        ("refuted_witness", np.zeros_like),
        ("refuted_method", lambda method: "dimension"),
    ],
)
def test_forgeries_are_rejected(kind, name, change, path):
    variables = stored(kind, path)
    forge(path, variables | {name: change(variables[name])})
    (flaw,) = verify_certificate(path).flaws
    assert "witness" in flaw


def test_a_witness_for_another_matrix_is_rejected(path):
    variables = stored("linear", path)
    forge(path, variables | {"A": variables["A"][:, ::-1]})
    assert len(verify_certificate(path).flaws) == 2


ODD = [
    None,
    "text",
    0,
    -1,
    1e308,
    1e-320,
    2.5,
    1j,
    np.nan,
    np.zeros(0),
    np.ones((2, 2)),
    np.ones((1, 1, 1, 1)),
    [True],
]
RESHAPED = [
    np.ravel,
    np.transpose,
    np.negative,
    lambda x: x * 1e305,
    lambda x: x * 1e-320,
    lambda x: x * 1j,
    np.atleast_3d,
]


@pytest.mark.filterwarnings("error")
@settings(max_examples=80)
@given(kind=st.sampled_from(KINDS), data=st.data())
def test_fuzzed_contents_give_a_verdict_or_a_clear_error(kind, data, path):
    variables = dict(stored(kind, path))
    for name in data.draw(st.lists(st.sampled_from(sorted(variables)), min_size=1, max_size=2, unique=True)):
        change = data.draw(st.sampled_from(ODD + RESHAPED * (not isinstance(variables[name], str))))
        variables[name] = change(variables[name]) if callable(change) else change
    forge(path, {name: value for name, value in variables.items() if value is not None})
    try:
        result = verify_certificate(path)
    except ValueError as error:
        assert str(error).startswith(str(path))
    else:
        assert result.verified or all(result.flaws)


@settings(max_examples=30)
@given(data=st.data())
def test_damaged_bytes_never_change_a_claim(data, path):
    np.savez(path, **stored("by-support", path))
    content = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content[: data.draw(st.sampled_from([place, None]))])
    try:
        result = verify_certificate(path)
    except ValueError as error:
        assert str(error).startswith(str(path))
    else:
        assert not result.verified or result.certified.rho == found("by-support").certified.rho


def test_a_later_format_is_refused(path):
    forge(path, stored("linear", path) | {"format": 2})
    with pytest.raises(ValueError, match="upgrade"):
        verify_certificate(path)
