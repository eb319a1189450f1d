"""Rows with gaps, in training and in prediction, and the canonical variates."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from pairs import seeds
from scipy.stats import binom
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import linclass as lc

Model = lc.AndersonBahadurClassifier
iris, species = load_iris(return_X_y=True)
pytestmark = pytest.mark.filterwarnings("ignore::linclass.OutlierWarning")


def broken(rng, X, share=0.25):
    return np.where(rng.random(X.shape) < share, np.nan, X)


def sized(rng, y, p=5):
    """Columns that all grow with one hidden size, and classes that differ in shape."""
    shape = np.outer(y, np.linspace(-1, 1, p))
    return 3 * rng.normal(size=(len(y), 1)) + 0.7 * rng.normal(size=(len(y), p)) + shape


def test_every_kind_of_gap_is_the_same_gap():
    X = broken(np.random.default_rng(0), iris, 0.1)
    expected, frame = Model().fit(X, species), pd.DataFrame(X, columns=list("abcd"))
    assert expected.missing_share_ == np.isnan(X).mean()
    for rows in (
        np.ma.masked_invalid(X),
        np.where(np.isnan(X), None, X).tolist(),
        frame.astype("Float64"),
        pl.from_pandas(frame),
    ):
        assert Model().fit(rows, species).predict_proba(rows) == pytest.approx(
            expected.predict_proba(X)
        )


def test_lda_judges_a_row_as_lda_on_its_own_columns_would():
    model, rows = Model(shrinkage=0, pooling=1).fit(iris, species), iris * [1, np.nan, 1, np.nan]
    own = LinearDiscriminantAnalysis(solver="lsqr").fit(iris[:, ::2], species)
    assert model.predict_proba(rows) == pytest.approx(own.predict_proba(iris[:, ::2]), abs=1e-6)


@pytest.mark.parametrize("priors", [(0.1, 0.9), (0.2, 0.7, 0.1)])
def test_a_row_with_nothing_observed_gets_the_priors(priors):
    k, nothing = len(priors), [[None] * 4]
    X, y = iris[20 : 50 * k - 10], species[20 : 50 * k - 10]
    assert Model(priors=priors).fit(X, y).predict_proba(nothing)[0] == pytest.approx(priors)
    assert Model("minimax").fit(X, y).predict(nothing) == np.bincount(y).argmax()


@pytest.mark.parametrize("k", [2, 4])
def test_gaps_beat_mean_imputation_and_stay_calibrated(k):
    rng = np.random.default_rng(0)
    y, z = np.arange(400) % k, np.arange(4000) % k
    X, Z = broken(rng, sized(rng, y)), broken(rng, sized(rng, z))
    model, rival = Model().fit(X, y), make_pipeline(SimpleImputer(), LogisticRegression()).fit(X, y)
    assert model.score(Z, z) > rival.score(Z, z) + 0.05
    for rows in (Z, broken(rng, Z, 0.5)):
        assert model.predict_proba(rows).max(axis=1).mean() == pytest.approx(
            model.score(rows, z), abs=0.04
        )


@given(seeds)
@settings(max_examples=6)
def test_units_origin_and_column_order(seed):
    rng = np.random.default_rng(seed)
    y, p = np.arange(60) % rng.integers(2, 4), rng.choice([5, 250])
    X = broken(rng, sized(rng, y, p))
    other = ((X + 100) * 10.0 ** rng.uniform(-6, 6, p))[:, rng.permutation(p)]
    first, second = Model().fit(X, y), Model().fit(other, y)
    assert second.predict_proba(other) == pytest.approx(first.predict_proba(X), abs=1e-3)
    assert second.transform(other) == pytest.approx(first.transform(X), abs=1e-3)


def test_the_guarantee_covers_gaps_or_refuses_them():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    model = Model("fixed_error", max_error=0.15, confidence=0.8, protected_class=1)
    fresh = broken(rng, sized(rng, np.ones(3000)))
    errors = [1 - model.fit(broken(rng, sized(rng, y)), y).predict(fresh).mean() for _ in range(80)]
    assert 0 < np.sum(np.array(errors) > 0.15) <= binom.ppf(0.99, 80, 0.2)
    with pytest.raises(ValueError, match="missing value .* guaranteed on complete rows"):
        model.fit(sized(rng, y), y).predict(fresh)


def test_a_column_whose_only_protected_values_are_set_aside():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [50, 61])
    X = sized(rng, y)
    X[51:, 0] = np.nan
    model = Model("fixed_error", protected_class=1).fit(X, y)
    assert 50 in model.set_aside_rows_ and np.isfinite(model.decision_function(X)).all()


def test_a_very_wide_table_takes_gaps():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = broken(rng, rng.normal(size=(60, 6000)) + 0.2 * y[:, None], 0.1)
    assert Model().fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.9


def test_batches_refuse_gaps():
    with pytest.raises(ValueError, match="column 1, row 0.* take no missing values"):
        Model().partial_fit(iris * [1, np.nan, 1, 1], species, [0, 1, 2])


def test_the_variates_of_plain_lda_are_scikit_learns():
    X, y = load_wine(return_X_y=True)
    ours, theirs = Model(shrinkage=0, pooling=1).fit(X, y), LinearDiscriminantAnalysis().fit(X, y)
    found, expected = (Z / Z[0] for Z in (ours.transform(X), theirs.transform(X)))
    assert found == pytest.approx(expected)
    assert ours.explained_variance_ratio_ == pytest.approx(theirs.explained_variance_ratio_)
    assert ours.means_ == pytest.approx(theirs.means_)


def test_variates_come_as_a_frame_on_request():
    frame = pd.DataFrame(iris, np.arange(150) + 1000, list("abcd"))
    model = Model(n_components=1).set_output(transform="pandas")
    found = model.fit_transform(frame, species)
    assert found.index.equals(frame.index) and list(found) == ["andersonbahadurclassifier0"]
    assert model.transform(frame[list("dcba")]).to_numpy() == pytest.approx(found.to_numpy())


def test_variates_of_a_broken_row_are_their_expected_values():
    rng, y = np.random.default_rng(0), np.arange(6000) % 3
    X = sized(rng, y)
    model = Model().fit(X, y)
    whole, partial = model.transform(X)[:, 0], model.transform(broken(rng, X, 0.5))[:, 0]
    assert np.polyfit(partial, whole, 1) == pytest.approx([1, 0], abs=0.03)
