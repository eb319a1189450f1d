"""The package's solvers against the book's plain formulas, on random problems."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pairs import random_pair, risk, seeds

import linclass as lc
from linclass.two_normals.admissible import admissible_rule
from linclass.two_normals.bayes import bayes_rule
from linclass.two_normals.frontier import allowed_angles, exceptional_rule, fixed_error_rule
from linclass.two_normals.likelihood_ratio import log_likelihood_ratio
from linclass.two_normals.margins import canonical_coordinates, margins
from linclass.two_normals.minimax import minimax_rule


def posed(seed):
    pair = random_pair(np.random.default_rng(seed))
    return pair, (pair.mean1, pair.cov1, pair.mean2, pair.cov2)


def margins_of(rule):
    return pytest.approx((rule.y1, rule.y2), rel=1e-7, abs=1e-9)


@given(seeds)
def test_weights_on_every_branch(seed):
    pair, parameters = posed(seed)
    roots = canonical_coordinates(pair.mean2 - pair.mean1, pair.cov1, pair.cov2)[1]
    assert pair.roots == pytest.approx(roots)
    for angle in allowed_angles(*parameters, 30):
        weights = np.cos(angle), np.sin(angle)
        rule, (b, c) = pair.admissible(*weights), admissible_rule(*weights, *parameters)
        assert [*rule.b, rule.c] == pytest.approx([*b, c])
        assert margins(b, c, *parameters) == margins_of(rule)


@given(seeds, st.floats(0.01, 0.9))
def test_minimax_and_fixed_error(seed, cap):
    pair, parameters = posed(seed)
    assert margins(*minimax_rule(*parameters), *parameters) == margins_of(pair.minimax())
    capped = fixed_error_rule(cap, *parameters)
    assert margins(*capped, *parameters) == margins_of(pair.fixed_error(error2=cap))


@given(seeds, st.integers(1, 3), st.floats(1.01, 10))
def test_the_exceptional_case(seed, repeats, beyond):
    rng = np.random.default_rng(seed)
    smallest = rng.lognormal()
    roots = smallest + np.r_[np.sort(rng.uniform(0.2, 5, 2))[::-1], np.zeros(repeats)]
    gamma = np.r_[rng.normal(size=2), np.zeros(repeats)]
    y2 = -beyond * smallest * np.linalg.norm(gamma[:2] / (roots[:2] - smallest))
    parameters = 0 * gamma, np.diag(roots), gamma, np.eye(len(roots))
    rule = lc.NormalPair(*parameters).frontier(y2)[0]
    assert margins(*exceptional_rule(y2, roots, gamma), *parameters) == margins_of(rule)


@pytest.mark.parametrize(("seed", "prior"), [(0, 0.5), (1, 0.1), (2, 0.9), (3, 0.02), (11, 0.98)])
def test_bayes(seed, prior):
    pair, parameters = posed(seed)
    on_grid = risk(pair.evaluate(*bayes_rule(np.log(prior / (1 - prior)), *parameters)), prior)
    assert 1 - 1e-12 <= on_grid / risk(pair.bayes((prior, 1 - prior)), prior) < 1.001


@given(seeds)
def test_the_quadratic_score(seed):
    pair, parameters = posed(seed)
    X = np.random.default_rng(seed).normal(0, 3, (20, len(pair.mean1)))
    expected = log_likelihood_ratio(X, *parameters) + np.log(4)
    assert pair.quadratic((0.2, 0.8)).decision_function(X) == pytest.approx(expected)
