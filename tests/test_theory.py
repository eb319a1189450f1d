"""The package's solvers against the book's plain formulas, on random problems."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pairs import random_pair, risk, seeds
from scipy.linalg import eigvalsh
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri
from scipy.stats import multivariate_normal as normal

import linclass as lc


def posed(seed):
    return random_pair(np.random.default_rng(seed))


def plain_rule(pair, angle):
    """(2.4) and (2.5) with the matrices as given, and the margins (1.7)."""
    t1, t2 = np.cos(angle), np.sin(angle)
    b = np.linalg.solve(t1 * pair.cov1 + t2 * pair.cov2, pair.mean2 - pair.mean1)
    var1, var2 = b @ pair.cov1 @ b, b @ pair.cov2 @ b
    c = b @ pair.mean1 + t1 * var1
    return b, c, (c - b @ pair.mean1) / var1**0.5, (b @ pair.mean2 - c) / var2**0.5


def angles(pair, count):
    roots = eigvalsh(pair.cov1, pair.cov2)
    return np.linspace(-np.arctan(roots[0]), np.pi - np.arctan(roots[-1]), count + 2)[1:-1]


def margins_of(rule):
    return pytest.approx((rule.y1, rule.y2), rel=1e-7, abs=1e-9)


@given(seeds)
def test_weights_on_every_branch(seed):
    pair = posed(seed)
    assert pair.roots == pytest.approx(eigvalsh(pair.cov1, pair.cov2)[::-1])
    for angle in angles(pair, 30):
        rule = pair.admissible(np.cos(angle), np.sin(angle))
        b, c, y1, y2 = plain_rule(pair, angle)
        assert [*rule.b, rule.c] == pytest.approx([*b, c]) and (y1, y2) == margins_of(rule)


@given(seeds, st.floats(0.01, 0.9))
def test_minimax_and_fixed_error(seed, cap):
    pair = posed(seed)
    fair = brentq(lambda a: np.subtract(*plain_rule(pair, a)[2:]), 0, np.pi / 2)
    assert plain_rule(pair, fair)[2:] == margins_of(pair.minimax())
    capped = brentq(lambda a: plain_rule(pair, a)[3] + ndtri(cap), *angles(pair, 10**4)[[0, -1]])
    assert plain_rule(pair, capped)[2:] == margins_of(pair.fixed_error(error2=cap))


@given(seeds, st.integers(1, 3), st.floats(1.01, 10))
def test_the_exceptional_case(seed, repeats, beyond):
    rng = np.random.default_rng(seed)
    smallest, excess, shift = rng.lognormal(), rng.uniform(0.2, 5, 2), rng.normal(size=2)
    roots, gamma = smallest + np.r_[excess, np.zeros(repeats)], np.r_[shift, np.zeros(repeats)]
    y2 = -beyond * smallest * np.linalg.norm(shift / excess)
    y1 = np.sqrt(y2**2 / smallest + shift**2 @ (1 / excess))  # (4.11)
    rule = lc.NormalPair(0 * gamma, np.diag(roots), gamma, np.eye(len(roots))).frontier(y2)[0]
    assert (y1, y2) == margins_of(rule)


@pytest.mark.parametrize(("seed", "prior"), [(0, 0.5), (1, 0.1), (2, 0.9), (3, 0.02), (11, 0.98)])
def test_bayes(seed, prior):
    pair = posed(seed)
    margins = np.array([plain_rule(pair, angle)[2:] for angle in angles(pair, 4000)])
    on_grid = min((ndtr(-margins) @ [prior, 1 - prior]).min(), prior, 1 - prior)
    assert 1 - 1e-12 <= on_grid / risk(pair.bayes((prior, 1 - prior)), prior) < 1.001


@given(seeds)
def test_the_quadratic_score(seed):
    pair = posed(seed)
    X = np.random.default_rng(seed).normal(0, 3, (20, len(pair.mean1)))
    first, second = normal(pair.mean1, pair.cov1), normal(pair.mean2, pair.cov2)
    expected = second.logpdf(X) - first.logpdf(X) + np.log(4)
    assert pair.quadratic((0.2, 0.8)).decision_function(X) == pytest.approx(expected)
