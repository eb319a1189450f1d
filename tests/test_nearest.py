"""nearest_population: its guarantees by simulation, its invariances, and bad input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from matplotlib.figure import Figure
from pairs import seeds
from scipy import stats

import linclass as lc
from linclass.casework.mahalanobis import Layout
from linclass.casework.uncertainty import distance_intervals, may_be_nearest, membership_pvalues

STUDIES = 1500
NOISE = 3 * (0.05 * 0.95 / STUDIES) ** 0.5


def groups(rng, means, sizes):
    means = np.asarray(means, float)
    y = np.repeat(np.arange(len(sizes)), sizes)
    return means[y] + rng.normal(size=(len(y), means.shape[1])), y


def studies(means, sizes, size0, df):
    rng, (k, p) = np.random.default_rng(0), means.shape
    offsets = means + rng.normal(size=(STUDIES, k, p)) / np.sqrt(sizes)[:, None]
    offsets -= rng.normal(size=(STUDIES, 1, p)) / np.sqrt(size0)
    if np.isfinite(df):
        covs = stats.wishart(df, np.eye(p) / df).rvs(STUDIES, rng).reshape(-1, p, p)
        offsets = offsets @ np.linalg.cholesky(np.linalg.inv(covs))
    return Layout(offsets, np.array(sizes, float), size0, df)


DESIGNS = {
    "exact ties": (2 * np.eye(4), [10] * 4, 10, 45),
    "near ties": (np.diag([1, 1.02, 1.05]), [30] * 3, 30, 116),
    "one individual": (np.diag([3, 3, 3.1]), [5, 40, 15], 1, 57),
    "small rivals": (np.full((5, 1), 3.0), [50, 2, 2, 2, 2], 30, np.inf),
    "small favourite": (np.zeros((2, 12)), [2, 50], 30, 24),
    "few degrees of freedom": (20 * np.eye(6)[:3], [4] * 3, 1, 9),
    "many populations": (np.eye(12), [8] * 12, 5, 88),
    "very distant": (np.array([[1e4, 0], [0, 1e4]]), [20, 20], 5, 42),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_intervals_and_candidates_cover(name):
    means, *design = DESIGNS[name]
    layout, truth = studies(means, *design), (means[0] ** 2).sum()
    first = layout._replace(offsets=layout.offsets[:, :1], sizes=layout.sizes[:1])
    low, high = distance_intervals(first, 0.95)[:, 0].T
    covered = np.mean((low <= truth) & (truth <= high))
    assert covered == pytest.approx(0.95 if truth else 0.975, abs=NOISE)
    kept = [may_be_nearest(layout._replace(offsets=one), 0.95)[0] for one in layout.offsets]
    assert np.mean(kept) > 0.95 - NOISE


@pytest.mark.parametrize("name", DESIGNS)
def test_membership_tests_hold_their_level(name):
    means, *design = DESIGNS[name]
    pvalues = membership_pvalues(studies(means - means[0], *design))
    assert np.mean(pvalues[:, 0] < 0.05) == pytest.approx(0.05, abs=NOISE)
    assert np.mean(pvalues.max(axis=1) < 0.05) < 0.05 + NOISE


def test_pvalues_from_rows_are_uniform():
    rng = np.random.default_rng(1)
    pvalues = [
        lc.nearest_population(
            rng.normal(size=(2, 3)), *groups(rng, np.diag([0, 5, 5]), [3, 2, 4])
        ).pvalues[0]
        for _ in range(800)
    ]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01


@pytest.mark.parametrize(("size0", "size", "gap"), [(20, 20, 3), (1, 20, 14), (1, 4, 1000)])
def test_a_clearly_nearest_population_stands_alone(size0, size, gap):
    rng = np.random.default_rng(2)
    for _ in range(50):
        X, y = groups(rng, gap * np.diag([0, 1, 1]), [size] * 3)
        assert lc.nearest_population(rng.normal(size=(size0, 3)), X, y).candidates.tolist() == [0]


def summary(result):
    fields = result.squared_distances, result.intervals, result.scores, result.pvalues
    return np.concatenate([*map(np.ravel, fields), result.candidates, [result.label]])


@pytest.mark.parametrize("rule", ["mahalanobis", "srivastava"])
@given(seeds)
def test_units_origin_order_and_redundant_columns_change_nothing(rule, seed):
    rng = np.random.default_rng(seed)
    X, y = groups(rng, rng.normal(size=(4, 3)), [3, 9, 20, 5])
    sample, units = rng.normal(size=(rng.integers(1, 5), 3)), 10.0 ** rng.uniform(-9, 9, 6)
    order = rng.permutation(6)

    def messy(rows):
        padded = np.c_[rows, 1 - rows.sum(axis=1), rows[:, 0], np.full(len(rows), 0.1)]
        return ((padded + 1e4) * units)[:, order]

    clean = lc.nearest_population(sample, X, y, rule)
    other = lc.nearest_population(messy(sample), messy(X), y, rule)
    assert summary(other) == pytest.approx(summary(clean), rel=1e-6, abs=1e-8)
    assert (other.dimension, other.degrees_of_freedom) == (3, clean.degrees_of_freedom)


@pytest.mark.parametrize(
    "change", [[0, 0, 0.01], [[0, 0, 0.01], [0, 0, -0.01]]], ids=["mean", "rows"]
)
@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("rule", ["mahalanobis", "srivastava"])
def test_a_sample_off_the_subspace_is_not_close(change, known, rule):
    X = pd.DataFrame(np.random.default_rng(3).dirichlet([4, 4, 4], 60), columns=list("abc"))
    sample, y = X.to_numpy()[:2] + change, np.arange(60) % 3
    result = lc.nearest_population(sample, X, y, rule, X.cov() if known else None)
    assert np.isinf(result.intervals).all() and result.pvalue_any == 0
    assert result.label is None and not len(result.candidates)
    assert "'a', 'b', 'c'" in repr(result)
    result.plot(Figure().subplots()), result.plot_map(Figure().subplots())


def test_a_column_that_marks_each_group_rules_out_the_others():
    X, y = groups(np.random.default_rng(4), np.zeros((3, 2)), [9] * 3)
    result = lc.nearest_population([0, 0, 0.1], np.c_[X, y / 10], y)
    assert result.label == 1 and np.isinf(result.squared_distances).tolist() == [True, False, True]


def test_frames_of_either_kind_are_matched_by_name():
    X, y = lc.datasets.load_skulls(as_frame=True)
    expected = lc.nearest_population(
        X.to_numpy()[:5], X.to_numpy(), y.to_numpy(), cov=X.cov().to_numpy()
    )
    backward = X[X.columns[::-1]]
    for sample in (
        backward[:5],
        pl.from_dict(backward[:5].to_dict("list")),
        lc.Moments.from_data(backward[:5]),
    ):
        result = lc.nearest_population(
            sample, X.astype("uint8"), y.astype("category"), cov=backward.cov()
        )
        assert result.to_frame().equals(result.to_frame().loc[expected.to_frame().index])
        assert result.squared_distances == pytest.approx(expected.squared_distances)


def test_labels_stay_text():
    X, y = groups(np.random.default_rng(5), np.eye(2), [5, 5])
    result = lc.nearest_population([0, 0], X, np.array(["<script>", r"$\bad{$"])[y])
    assert "<script>" not in result._repr_html_()
    for draw in (result.plot, result.plot_map):
        draw(Figure().subplots()).figure.draw_without_rendering()


def test_bad_input_names_the_cause():
    X, y = lc.datasets.load_skulls(as_frame=True)
    holed = X.copy()
    holed.loc[7, "bl"] = np.inf
    for arguments, message in [
        ((X[:1], holed, y), "column 'bl', row 7"),
        ((holed[5:9], X, y), "sample has infinity .* 'bl', row 7"),
        (([None] * 4, X, y), "sample has no values"),
        ((X[:1], X, y.mask(y.index == 9)), "missing label .* row 9"),
        ((X[:1], X.assign(site="Thebes"), y), "column 'site' holds text"),
        ((X[:1].drop(columns="nh"), X, y), r"lacks the columns \['nh'\]"),
        (([1, 2, 3], X, y), "sample has 3 features, .* expecting 4"),
        ((X[:1], X[::25], y[::25]), "Too few rows .* pass a known cov"),
        ((X[:1], X, y[1:]), "y must hold one label"),
        ((X[:1], X), "y is missing"),
        ((X[:1], X, y, "nearest"), "rule must"),
        ((X[:1], X, y, "mahalanobis", -np.eye(4)), "cov must"),
        ((X[:1], X, y, "mahalanobis", None, 95), "confidence"),
        ((X[:1], {"a": X}), "Moments"),
    ]:
        with pytest.raises(ValueError, match=message):
            lc.nearest_population(*arguments)


def test_a_redundant_column_is_still_redundant_after_float32():
    rows, y = np.random.default_rng(0).normal(size=(120, 2)) + 300, np.arange(115) % 2
    padded = np.c_[rows, rows.sum(axis=1)].astype(np.float32)
    expected = lc.nearest_population(rows[:5], rows[5:], y).pvalues
    for X in (padded, padded.astype(np.float64)):
        table = {k: lc.Moments.from_data(X[5:][y == k]) for k in (0, 1)}
        for result in (lc.nearest_population(X[:5], X[5:], y), lc.nearest_population(X[:5], table)):
            assert result.dimension == 2 and result.pvalues == pytest.approx(expected, abs=1e-3)


def test_a_dict_holds_columns():
    X, y = lc.datasets.load_skulls(as_frame=True)
    expected = lc.nearest_population(X[:4], X, y).scores
    assert lc.nearest_population(
        X[:4].to_dict("list"), X.to_dict("list"), y
    ).scores == pytest.approx(expected)
