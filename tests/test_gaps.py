"""EM for rows with gaps: what it must not depend on, and what it must survive."""

import numpy as np
import pytest

from linclass.estimation.missing import complete, require_observed
from linclass.inputs.classes import read_labelled


def incomplete(seed, n=90, p=5, k=3, share=0.25):
    rng, codes = np.random.default_rng(seed), np.arange(n) % k
    whole = rng.normal(size=(n, p)) @ rng.normal(size=(p, p)) + rng.normal(size=(k, p))[codes]
    return np.where(rng.random((n, p)) < share, np.nan, whole), codes, whole


@pytest.mark.parametrize("seed", range(5))
def test_units_origin_and_order_do_not_matter(seed):
    X, codes, _ = incomplete(seed)
    rng = np.random.default_rng(seed)
    units = rng.choice([-1, 1], 5) * 10 ** rng.uniform(-9, 9, 5)
    rows, columns = rng.permutation(90), rng.permutation(5)
    plain = complete(X, codes, 3)
    moved = complete(((X + 1e5) * units)[rows][:, columns], codes[rows], 3)
    units, block = units[columns], np.ix_(columns, columns)
    assert np.allclose(moved.filled / units - 1e5, plain.filled[rows][:, columns], atol=1e-6)
    assert np.allclose(moved.cov / np.outer(units, units), plain.cov[block], atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_weight_counts_rows(seed):
    X, codes, _ = incomplete(seed)
    weights = np.random.default_rng(seed).integers(0, 4, 90)
    weighted = complete(X, codes, 3, weights.astype(float))
    repeated = complete(X.repeat(weights, axis=0), codes.repeat(weights), 3)
    assert np.allclose(weighted.filled.repeat(weights, axis=0), repeated.filled)
    assert all(map(np.allclose, weighted[1:], repeated[1:]))


def test_gaps_get_the_regression_on_the_observed_columns():
    X, codes, _ = incomplete(0)
    done, extra = complete(X, codes, 3), np.zeros((3, 5, 5))
    for row, filled, c in zip(X, done.filled, codes, strict=True):
        o, m = np.flatnonzero(~np.isnan(row)), np.flatnonzero(np.isnan(row))
        slopes = np.linalg.solve(done.cov[np.ix_(o, o)], done.cov[np.ix_(o, m)])
        expected = done.means[c, m] + (row - done.means[c])[o] @ slopes
        assert np.allclose(filled[m], expected, atol=1e-3) and (filled[o] == row[o]).all()
        extra[c][np.ix_(m, m)] += done.cov[np.ix_(m, m)] - done.cov[np.ix_(m, o)] @ slopes
    assert np.allclose(done.extra, extra)
    assert np.allclose(done.means, [done.filled[codes == c].mean(axis=0) for c in range(3)])


def test_constant_and_collinear_columns_and_empty_rows():
    _, codes, whole = incomplete(1, n=300, p=3)
    whole = np.c_[whole, whole[:, 0] - whole[:, 1], np.full(300, 0.1), 0.3 * codes]
    X = np.where(np.random.default_rng(0).random(whole.shape) < 0.15, np.nan, whole)
    X[:3] = np.nan
    done = complete(X, codes, 3)
    implied = np.isnan(X[:, [0, 1, 3]]).sum(axis=1) == 1
    assert np.allclose(done.filled[implied][:, [0, 1, 3]], whole[implied][:, [0, 1, 3]], atol=0.01)
    assert (done.filled[:, 4:] == whole[:, 4:]).all() and not done.cov[4:].any()
    assert np.allclose(done.filled[:3], done.means, atol=1e-3)
    assert np.allclose(done.cov, complete(X[3:], codes[3:], 3).cov)


@pytest.mark.parametrize(("n", "p"), [(160, 60), (30, 40), (12, 2)])
def test_few_rows_give_an_invertible_covariance(n, p):
    X, codes, _ = incomplete(2, n, p, k=2)
    cov = complete(X, codes, 2).cov
    assert np.linalg.eigvalsh(cov / np.sqrt(np.outer(cov.diagonal(), cov.diagonal()))).min() > 0.01


def test_a_thin_direction_is_not_blunted():
    rng = np.random.default_rng(0)
    whole = rng.normal(size=(200, 1)) + 0.03 * rng.normal(size=(200, 5))
    X = np.where(rng.random(whole.shape) < 0.25, np.nan, whole)
    thin = np.linalg.eigvalsh(complete(X, np.arange(200) % 2, 2).cov)[:4]
    assert thin.mean() == pytest.approx(0.03**2, rel=0.2)


@pytest.mark.parametrize(
    ("last", "message"),
    [(np.nan, "column 1 has no values in class 'b'"), (np.inf, "infinity"), (1e200, "rescale")],
)
def test_what_cannot_be_estimated_is_named(last, message):
    with pytest.raises(ValueError, match=message):
        require_observed(read_labelled([[1, 2], [2, 1], [3, np.nan], [4, last]], list("aabb")))
