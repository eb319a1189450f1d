"""The fingerprints and the intervals that a report is built on."""

import pickle
from functools import reduce
from operator import add

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from linclass.classifier.fingerprints import MAX_MARKS, fingerprint, overlap
from linclass.inputs.classes import read_labelled
from linclass.reporting.intervals import predictive_interval, rate_interval
from linclass.reporting.measures import binomial_interval


def kind(known, X, y):
    return overlap(known, read_labelled(X, y)).kind


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(-30, 30), st.booleans())
def test_rows_are_known_in_any_units_order_and_dtype(seed, p, power, gaps):
    rng, y = np.random.default_rng(seed), np.arange(200) % 2
    X = (rng.normal(size=(200, p)) + 5) * 10.0**power
    X[:, 1:][rng.random((200, p - 1)) < 0.2 * gaps] = np.nan
    known, order = fingerprint(read_labelled(X[:100], y[:100])), rng.permutation(100)
    assert kind(known, X[order].astype("float32"), y[order] * 1.0) == "training"
    assert kind(known, X[order[:30]], y[order[:30]]) == "subset"
    assert kind(known, X[60:], y[60:]) == "mixed"
    assert kind(known, X[100:], y[100:]) == kind(known, X[:100], 1 - y[:100]) == "new"


@pytest.mark.parametrize("p", [2, 6, 9, 14])
def test_coincidences_do_not_make_new_rows_old(p):
    for seed in range(10):
        X, y = np.random.default_rng(seed).random((500, p)) < 0.3, np.arange(500) % 2
        known = fingerprint(read_labelled(X[:300], y[:300]))
        assert kind(known, X[300:], y[300:]) == "new"
        assert kind(known, X[299::-1], y[299::-1]) == "training"


@pytest.mark.parametrize("batches", [1, 40])
def test_many_rows_leave_a_small_sketch(batches):
    X, y = np.random.default_rng(0).normal(size=(50_000, 3)), np.arange(50_000) % 2
    parts = np.array_split(np.arange(40_000), batches)
    known = reduce(add, (fingerprint(read_labelled(X[rows], y[rows])) for rows in parts))
    assert len(pickle.dumps(known)) < 25 * MAX_MARKS
    assert kind(known, X[39_999::-1], y[39_999::-1]) == "training"
    assert kind(known, X[:1000], y[:1000]) == kind(known, X[39_000:40_000], y[:1000]) == "subset"
    assert (kind(known, X[40_000:], y[40_000:]), kind(known, X, y)) == ("new", "mixed")


def test_intervals_hold_for_rows_in_groups():
    rng, held = np.random.default_rng(0), []
    units = np.repeat(range(20), rng.integers(1, 15, 20))
    for _ in range(300):
        low, high = rate_interval(
            rng.random(len(units)) < rng.beta(0.4, 1.6, 20)[units], units, 0.95
        )
        held.append(low <= 0.2 <= high)
    assert 0.92 < np.mean(held) < 0.995


@pytest.mark.parametrize("caught, alarms", [(0.9, 0.1), (0.6, 0.02), (0.99, 0.5)])
def test_predictive_intervals_hold(caught, alarms):
    rates = [np.r_[k / 25, binomial_interval(k, 25, 0.95)] for k in range(26)]
    ends = np.array([[predictive_interval(a, b, 0.1)[1:] for b in rates] for a in rates])
    truth = caught / (caught + 9 * alarms)
    holds = (ends[..., 0] <= truth) & (truth <= ends[..., 1])
    assert (
        stats.binom.pmf(range(26), 25, caught) @ holds @ stats.binom.pmf(range(26), 25, alarms)
        > 0.95
    )
