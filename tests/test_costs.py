"""A matrix of costs, wherever costs are taken."""

import pickle
import sqlite3

import numpy as np
import pandas as pd
import polars as pl
import pytest
from crowds import random_populations
from scipy.stats import multivariate_normal, norm

import linclass as lc

COSTS = np.array([[0, 4, 4], [1, 0, 3], [1, 1, 0]])
Model = lc.AndersonBahadurClassifier


def test_three_on_a_line_against_a_sum_over_a_grid():
    means, variances, priors = (
        np.array([-1, 1, 4]),
        np.array([1, 2, 0.5]),
        np.array([0.4, 0.5, 0.1]),
    )
    x = np.linspace(-12, 12, 2_000_001)
    masses = norm.pdf(x[:, None], means, variances**0.5) * (x[1] - x[0])
    called = (masses * priors @ COSTS).argmin(axis=1)
    table = lc.NormalPopulations(means, variances).compare(priors, COSTS)
    np.testing.assert_allclose(
        table.quadratic.error_matrix, masses.T @ np.eye(3)[called], atol=1e-5
    )
    assert round(priors @ table.quadratic.errors, 4) == 0.2834
    assert table.risks["quadratic"] == pytest.approx((masses * priors @ COSTS).min(axis=1).sum())
    assert table.risks["quadratic"] <= table.risks["best linear"] < table.risks["Fisher"]


@pytest.mark.parametrize("common", [False, True])
def test_the_cheapest_label_is_chosen_and_counted(common):
    rng, priors = np.random.default_rng(0), np.array([0.4, 0.3, 0.3, 0])
    given = random_populations(rng, 4, 3)
    populations = lc.NormalPopulations(given.means, given.covs[0] if common else given.covs)
    costs = np.c_[
        np.r_[3 * COSTS, np.ones((1, 3))], [1.5, 1.5, 1.5, 0]
    ]  # the last is "cannot tell"
    table = populations.compare(priors, costs, tolerance=1e-3)
    laws = list(map(multivariate_normal, populations.means, populations.covs))
    for i, law in enumerate(laws):
        X = law.rvs(40_000, random_state=i)
        wanted = (np.transpose([each.pdf(X) for each in laws]) * priors @ costs).argmin(axis=1)
        assert (table.quadratic.predict(X) == wanted + 1).all()
        for rule in (table.linear, table.quadratic):
            counted = np.bincount(rule.predict(X) - 1, minlength=4) / len(X)
            np.testing.assert_allclose(rule.error_matrix[i], counted, atol=0.011)
    assert table.quadratic.error_matrix[:3, 3].max() > 0.1
    assert table.risks["quadratic"] < table.risks["best linear"] < table.risks["Fisher"]
    assert pickle.loads(pickle.dumps(table)).risks == table.risks


def test_points_and_twins_take_a_matrix():
    populations = lc.NormalPopulations([0, 0, 5], [0, 0, 1])
    costs = [[0, 9, 1], [9, 0, 1], [1, 1, 0]]
    assert populations.quadratic(costs=costs).error_matrix.tolist() == [[0, 0, 1]] * 3
    assert populations.bayes(costs=costs).error_matrix[:, 2].min() > 0.999
    twins = lc.NormalPopulations([0, 0, 0], 1).compare(costs=costs)
    assert twins.risks["best linear"] == twins.risks["quadratic"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("pair", [lc.NormalPair(0, 1, 2, 4), lc.NormalPopulations([0, 2], [1, 4])])
def test_two_populations_and_the_cost_of_right_answers(pair):
    plain = pair.compare((0.7, 0.3), (4, 1)).risks
    assert pair.compare((0.7, 0.3), [[0, 4], [1, 0]]).risks == plain
    raised = pair.compare((0.7, 0.3), [[1, 5], [3, 2]]).risks
    assert raised == pytest.approx({name: risk + 1.3 for name, risk in plain.items()})


@pytest.fixture(scope="module")
def rows():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    return pd.DataFrame(rng.normal(size=(600, 2)) + y[:, None], columns=["u", "v"]), np.array(
        [*"abc"]
    )[y]


@pytest.mark.parametrize("options", [{}, {"threshold": "normal"}])
def test_the_classifier_takes_the_least_expected_cost(rows, options):
    X, y = rows
    model, plain = Model(costs=COSTS, **options).fit(X, y), Model(**options).fit(X, y)
    gappy = X.mask(np.random.default_rng(1).random(X.shape) < 0.3)
    for table in (X, gappy):
        np.testing.assert_allclose(model.predict_proba(table), plain.predict_proba(table))
        wanted = (model.predict_proba(table) @ COSTS).argmin(axis=1)
        assert (model.predict(table) == model.classes_[wanted]).all()
        assert (model.decision_function(table).argmax(axis=1) == wanted).all()
    labels = model.predict(X)
    assert (labels != plain.predict(X)).mean() > 0.1
    for copy in (pickle.loads(pickle.dumps(model)), Model.from_json(model.to_json())):
        assert (copy.predict(X) == labels).all() and (copy.fit(X, y).predict(X) == labels).all()
    X.to_sql("t", database := sqlite3.connect(":memory:"))
    assert [label for (label,) in database.execute(model.to_sql("t"))] == labels.tolist()
    result = lc.report(model, X, y, plug_in=True)
    assert np.mean(result.predictions == labels) > 0.95 and "least expected cost" in repr(result)


def test_every_way_to_write_the_costs(rows):
    X, y = rows
    wanted, frame = Model(costs=COSTS).fit(X, y).predict(X), pd.DataFrame(COSTS, [*"abc"], [*"abc"])
    turned = frame.loc[[*"cab"], [*"cab"]]
    for costs in (
        frame.loc[[*"cab"], [*"bca"]],
        {"a": 4, "b": {"c": 3}},
        pl.DataFrame(turned.to_dict("list")),
    ):
        assert (Model(costs=costs).fit(X, y).predict(X) == wanted).all()
    assert (Model(costs=COSTS).partial_fit(X, y, [*"abc"]).predict(X) == wanted).all()
    two = y != "c"
    first, second = (Model(costs=c).fit(X[two], y[two]) for c in ([[0, 4], [1, 0]], [4, 1]))
    assert first.intercept_ == second.intercept_


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ([[0, 1], [1, 0]], "must have shape"),
        (-COSTS, "a mistake would be a gain"),
        (COSTS * [[0], [1], [1]], "must be positive"),
        ({"a": {"d": 2}}, "not 'd'"),
    ],
)
def test_bad_costs_are_named(rows, costs, message):
    with pytest.raises(ValueError, match=message):
        Model(costs=costs).fit(*rows)


def test_a_matrix_of_costs_leaves_the_auc_alone(rows):
    costs = [[0, 1, 9], [1, 0, 1], [9, 1, 0]]
    plain, costed = (lc.report(Model(costs=c).fit(*rows), *rows).auc for c in (None, costs))
    assert costed == pytest.approx(plain, abs=1e-3)
