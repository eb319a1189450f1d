"""d', ROC curves and their areas, against closed forms, direct search and simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from pairs import random_pair, seeds
from scipy.integrate import quad
from scipy.stats import foldnorm, multivariate_normal, norm, rankdata

import linclass as lc

RULES = ("score", "linear", "quadratic")


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("distance", [1e-6, 1.5, 9, 300])
def test_equal_covariances_give_the_textbook_curve(rule, distance):
    pair = lc.NormalPair([0, 0], np.diag([4, 1]), [2 * distance, 0], np.diag([4, 1]))
    curve = pair.roc(rule)
    assert pair.d_prime == pytest.approx(distance, rel=1e-7)
    assert curve.auc == pytest.approx(norm.cdf(distance / 2**0.5), abs=1e-9)
    inside = (curve.false_alarm_rate > 0) & (curve.false_alarm_rate < 1)
    wanted = norm.cdf(distance + norm.ppf(curve.false_alarm_rate[inside]))
    np.testing.assert_allclose(curve.hit_rate[inside], wanted, atol=1e-8)


@pytest.mark.parametrize("sd", [1.001, 3, 1e4])
def test_spread_alone(sd):
    pair = lc.NormalPair(0, 1, 0, sd**2)
    assert pair.roc("linear").auc == pytest.approx(0.5, abs=1e-8)
    assert pair.roc("score").auc == 0.5
    threshold = np.sqrt(2 * np.log(sd) / (1 - sd**-2))
    error = norm.sf(threshold) + norm.cdf(threshold / sd) - 0.5
    assert pair.d_prime == pytest.approx(-2 * norm.ppf(error), abs=1e-7)


def test_the_quadratic_curve_by_simulation():
    rng, n = np.random.default_rng(0), 100_000
    pair = random_pair(rng, 3, spread=0.6)
    laws = multivariate_normal(pair.mean1, pair.cov1), multivariate_normal(pair.mean2, pair.cov2)
    X = np.vstack([law.rvs(n, rng) for law in laws])
    scores = laws[1].logpdf(X) - laws[0].logpdf(X)
    curve = pair.roc("quadratic")
    assert curve.auc == pytest.approx((rankdata(scores)[n:].mean() - (n + 1) / 2) / n, abs=3e-3)
    hit = np.mean(scores[n:] > np.quantile(scores[:n], 0.8))
    assert np.interp(0.2, curve.false_alarm_rate, curve.hit_rate) == pytest.approx(hit, abs=6e-3)


@settings(max_examples=8)
@given(seeds)
def test_areas_are_ordered_and_match_their_points(seed):
    pair = random_pair(np.random.default_rng(seed), spread=2)
    curves = [pair.roc(rule) for rule in RULES]
    assert (np.diff([0.5, *(curve.auc for curve in curves), 1]) > -1e-8).all()
    for curve in curves:
        area = np.trapezoid(curve.hit_rate, curve.false_alarm_rate)
        assert area == pytest.approx(curve.auc, abs=5e-4)


def test_the_table():
    curve = lc.NormalPair(0, 1, 1, 4).roc("quadratic")
    # The likelihood ratio rises with |x + 1/3|.
    area = quad(lambda r: foldnorm.pdf(r, 1 / 3) * foldnorm.sf(r, 2 / 3, scale=2), 0, 12)[0]
    assert f"AUC {area:.6f}" in repr(curve) and "<table" in curve._repr_html_()
    assert curve.to_frame().shape == (len(curve.hit_rate), 2)
    with pytest.raises(ValueError, match="read-only"):
        curve.hit_rate[0] = 1
