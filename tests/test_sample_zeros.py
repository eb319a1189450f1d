"""An estimated pair never turns a sample's lack of spread into a promise of no errors."""

import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from pairs import seeds
from sklearn.datasets import load_digits

import linclass as lc

LINEAR = [
    lambda pair: pair.minimax(),
    lambda pair: pair.fixed_error(error1=0.05),
    lambda pair: pair.fixed_error(error2=0.9),
    lambda pair: pair.bayes((0.3, 0.7)),
    lambda pair: pair.fisher(),
    lambda pair: pair.admissible(1, 1),
    lambda pair: pair.improve(lc.NormalPair(pair.mean1, pair.cov1, pair.mean2, pair.cov2).fisher()),
    lambda pair: pair.frontier()[0],
    lambda pair: pair.frontier()[-1],
]
QUADRATIC = [
    lambda pair: pair.quadratic(),
    lambda pair: pair.compare(),
    lambda pair: pair.d_prime,
    lambda pair: pair.roc("quadratic"),
    lambda pair: pair.frontier().plot(quadratic=True),
]


def frames(n=40):
    rng = np.random.default_rng(0)
    return [pd.DataFrame(rng.normal(size=(n, 4)) + shift, columns=list("abcd")) for shift in (0, 1)]


def test_the_digits_are_refused_a_perfect_quadratic_rule():
    X, y = load_digits(return_X_y=True)
    pair = lc.NormalPair.from_samples(X[y == 0], X[y == 1])
    only_in_zeros = np.flatnonzero((X[y == 0].std(0) == 0) & (X[y == 1].std(0) > 0))
    with pytest.raises(ValueError, match=", ".join(map(str, only_in_zeros))):
        pair.quadratic()
    assert pair.minimax().error1 > 0


@pytest.mark.parametrize("ask", QUADRATIC)
@pytest.mark.parametrize("value", [0, 0.1, 1e6 + 0.1])
def test_a_constant_column_is_named(ask, value):
    one, two = frames()
    one, two = one.assign(c=value, e=7.0), two.assign(c=two.c + value, e=7.0)
    with pytest.raises(ValueError, match="^X1 is constant in column 'c'. "):
        ask(pickle.loads(pickle.dumps(lc.NormalPair.from_samples(one, two))))


@pytest.mark.parametrize(
    "ask", [*LINEAR, *QUADRATIC, lambda pair: pair.distance, lambda pair: pair.roc("score")]
)
def test_wide_samples_and_lucky_columns_separate_nothing(ask):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="X1 has only 8 rows for 40 columns"):
        ask(lc.NormalPair.from_samples(*rng.normal(size=(2, 8, 40))))
    one, two = frames(6)
    with pytest.raises(ValueError, match="X2 is constant in column 'd'"):
        ask(lc.NormalPair.from_samples(one.assign(d=0), two.assign(d=1)))


@given(seeds)
def test_no_linear_rule_claims_an_error_of_zero(seed):
    rng = np.random.default_rng(seed)
    p, sizes = rng.integers(2, 7), rng.integers(2, 12, 2)
    samples = [rng.normal(size=(n, p)) + rng.normal(size=p) for n in sizes]
    samples[rng.integers(2)][:, 0] = 0
    pair = lc.NormalPair.from_samples(*samples)
    for ask in LINEAR:
        with suppress(ValueError):
            rule = ask(pair)
            assert np.isinf(rule.c) or np.isfinite([rule.y1, rule.y2]).all()


def test_given_parameters_are_believed_and_harmless_rules_are_kept():
    one, two = frames()
    estimated = lc.NormalPair.from_samples(one.assign(c=1.0), two)
    given = lc.NormalPair(estimated.mean1, estimated.cov1, estimated.mean2, estimated.cov2)
    assert given.quadratic().error1 == given.evaluate([0, 0, 1, 0], 2).error1 == 0
    assert estimated.minimax().b == pytest.approx(given.minimax().b)
    with pytest.raises(ValueError, match="column 'c'"):
        estimated.evaluate([0, 0, 1, 0], 2)
    with pytest.raises(ValueError, match="column 'c'"):
        estimated.frontier([1, -3])
