"""Choosing columns, the zone of doubt, a baseline, and a rule handed over as JSON and SQL."""

import json
import pickle
import sqlite3

import dask.array as da
import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from matplotlib.figure import Figure
from pairs import seeds
from scipy.special import ndtr
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

import linclass as lc

Model = lc.AndersonBahadurClassifier
CAP = {"criterion": "fixed_error", "protected_class": 1}


def sparse(rng, n, p, shift=(2.0, 1.3)):
    y = np.arange(n) % 2
    return rng.normal(size=(n, p)) + np.outer(y, np.pad(shift, (0, p - len(shift)))), y


def table(rng, k, n=400):
    """A factor of text and one of numbers, a skewed column, a flag, and one of noise."""
    y = np.arange(n) % k
    means = rng.normal(size=(k, 3))[y]
    columns = {
        'length "in" mm': 50 + means[:, 0] + rng.normal(size=n) * (1 + y % 2),
        "it's; --": np.exp(means[:, 1] + rng.normal(size=n)),
        "site": pd.Categorical(np.where(means[:, 2] + rng.normal(size=n) > 0, "O'Hara", "select")),
        "ward": pd.Categorical((y + rng.integers(3, size=n)) % 4),
        "flag": rng.random(n) < 0.2 + 0.3 * (y % 2),
        "noise": rng.normal(size=n),
    }
    return pd.DataFrame(columns), y


# Choosing columns


@pytest.mark.parametrize("options", [{}, {"criterion": "minimax"}, CAP])
@pytest.mark.parametrize("p", [12, 600])
def test_the_others_weigh_zero_and_need_not_be_there(options, p):
    X, y = sparse(np.random.default_rng(0), 300, p)
    frame = pd.DataFrame(X[:, ::-1]).add_prefix("c")
    model = Model(max_features=2, **options).fit(frame, y)
    assert model.selected_.tolist() == [f"c{p - 1}", f"c{p - 2}"] and not model.coef_[:, :-2].any()
    scores = model.decision_function(frame)
    assert frame.to_numpy() @ model.coef_[0] + model.intercept_ == pytest.approx(scores)
    assert model.means_[1] == pytest.approx(X[y == 1, ::-1].mean(axis=0), abs=0.5)
    for new in (frame[model.selected_], frame.assign(c0=np.nan)):
        assert model.decision_function(new) == pytest.approx(scores)
        assert model.encode(new) @ model.coef_[0] + model.intercept_ == pytest.approx(scores)
    with pytest.raises(ValueError, match="lacks the columns"):
        model.predict(frame[model.selected_[:1]])


@settings(max_examples=8)
@given(seeds)
def test_the_choice_ignores_units_origin_and_the_order_of_columns(seed):
    rng = np.random.default_rng(seed)
    (X, y), order = sparse(rng, 80, 9), rng.permutation(9)
    X[rng.random(X.shape) < 0.05 * (seed % 2)] = np.nan
    moved = ((X + 100) * 10 ** rng.uniform(-6, 6, 9))[:, order]
    first, second = (Model(max_features="auto").fit(rows, y) for rows in (X, moved))
    assert order[second.selected_].tolist() == first.selected_.tolist()
    assert second.predict_proba(moved) == pytest.approx(first.predict_proba(X), abs=1e-3)


def test_a_factor_is_one_column_and_many_levels_are_no_merit():
    rng = np.random.default_rng(0)
    X, y = table(rng, 4)
    X["postcode"] = pd.Categorical(rng.integers(60, size=400))
    model = Model(max_features=3).fit(X, y)
    assert "ward" in model.selected_ and "postcode" not in model.selected_
    assert {name.partition("=")[0] for name in model.terms_[model.coef_.any(axis=0)]} == {
        *model.selected_
    }


def test_scores_and_reports_allow_for_the_choice():
    sureness, errors = [], []
    for rng in map(np.random.default_rng, range(8)):
        X, y = sparse(rng, 60, 500, [0])
        model = Model(max_features=5).fit(X, y)
        sureness.append(model.predict_proba(rng.normal(size=(200, 500))).max(axis=1).mean())
        errors.append(lc.report(model, X, y, cv=4, importance=False).errors.mean())
    assert np.mean(sureness) < 0.65 and np.mean(errors) > 0.42
    frame = pd.DataFrame(X).add_prefix("c")
    with pytest.raises(ValueError, match="needs all that the fit had"):
        lc.report(model.fit(frame, y), frame[model.selected_], y)


@pytest.mark.filterwarnings("ignore:The cap is kept only")
def test_the_guarantee_survives_the_choice():
    broken = 0
    for rng in map(np.random.default_rng, range(30)):
        model = Model(max_features=10, **CAP).fit(*sparse(rng, 200, 400, [1.0] * 3))
        (b,), (c,) = model.coef_, model.intercept_
        broken += ndtr(-(c + b[:3].sum()) / np.linalg.norm(b)) > 0.05
    assert broken <= 5


def test_batches_and_dask_choose_too():
    X, y = sparse(np.random.default_rng(0), 30_000, 6)
    batched = Model(max_features=2)
    for rows in np.split(np.arange(30_000), 3):
        batched.partial_fit(X[rows], y[rows], [0, 1])
    for model in (batched, Model(max_features=2).fit(da.from_array(X, 9000), da.from_array(y))):
        assert pickle.loads(pickle.dumps(model)).selected_.tolist() == [0, 1]
        assert model.coef_[0] == pytest.approx([2, 1.3, 0, 0, 0, 0], rel=0.15)
    with pytest.raises(ValueError, match="max_features needs rows"):
        Model(max_features=1).fit_moments({k: lc.Moments.from_data(X[y == k]) for k in (0, 1)})


@pytest.mark.parametrize("most", [1, 3, 50, "auto"])
def test_constants_copies_and_tiny_classes_do_not_stop_it(most):
    X, y = sparse(np.random.default_rng(0), 8, 2, [9, 0])
    for rows in (np.c_[0 * y, X, -X[:, 0]], np.c_[X, y], np.c_[X[:4], X[:4] ** 2, X[:4] ** 3]):
        assert Model(max_features=most).fit(rows, y[: len(rows)]).decision_function(rows).shape == (
            len(rows),
        )
    assert Model(max_features=most).fit(np.ones((8, 3)), y).predict_proba([[1, 1, 1]])[
        0
    ] == pytest.approx([0.5] * 2)


# The zone and the baseline


@pytest.mark.parametrize(
    "options", [{}, {"priors": (0.8, 0.2)}, {"costs": (1, 3)}, {"shrinkage": 0, "pooling": 1}]
)
def test_the_printed_zone_is_where_the_model_is_in_doubt(options):
    X, y = sparse(np.random.default_rng(0), 300, 3)
    model = Model(**options).fit(X := 100 + X, y)
    result = lc.report(model, X, y, min_probability=0.9)
    words = repr(result).splitlines()[-1].replace(",", "").split()
    low, high = (float(words[words.index(word) + 1]) for word in ("to", "from"))
    sums, sure = X @ result.coef[0], model.predict_proba(X) >= 0.9
    assert ((sums <= low) == sure[:, 0]).all() and ((sums >= high) == sure[:, 1]).all()
    assert (
        result.decided_error < result.errors.mean() and result.plot_zone(Figure().subplots()).lines
    )


def test_a_zone_needs_probabilities_and_many_classes_have_no_thresholds():
    X, species = lc.datasets.load_penguins()
    result = lc.report(Model().fit(X[:, :2], species), X[:, :2], species, min_probability=0.95)
    assert result.zone is None and 0.5 < result.decided_share < 1
    with pytest.raises(ValueError, match="criterion='bayes'"):
        lc.report(Model("minimax").fit(X, species), X, species, min_probability=0.9)


def test_identify_says_cannot_tell_and_maps_its_specimens():
    X, epoch = lc.datasets.load_skulls()
    for rows in (np.arange(150), np.r_[:30, 120:150]):
        cases = lc.identify(X[::7], X[rows], epoch[rows], min_posterior=0.6)
        verdicts = cases.to_frame()["verdict"]
        assert cases.undecided.any()
        assert ((verdicts == "cannot tell") == (cases.undecided & ~cases.resembles_none)).all()
        lines = cases.plot_map(Figure().subplots()).lines
        drawn = np.concatenate([line.get_xdata() for line in lines if line.get_label()[0] != "_"])
        variates = Model(priors="equal").fit(X[rows], epoch[rows]).transform(X[::7])
        assert np.sort(drawn) == pytest.approx(np.sort(variates[:, 0]))


def test_any_classifier_is_a_baseline_and_gets_the_table_as_given():
    X, y = table(np.random.default_rng(0), 3)
    model, encoder = (
        Model().fit(X, y),
        make_column_transformer((OneHotEncoder(), ["site", "ward"]), remainder="passthrough"),
    )
    frames = [
        lc.report(
            model, X, y, cv=3, baseline=make_pipeline(encoder, last), importance=False
        ).baseline_frame()
        for last in (DummyClassifier(), SVC())
    ]
    assert frames[0].loc["error", "high"] < 0 < frames[0].loc["AUC", "low"]
    assert frames[1].index.tolist() == ["error", "AUC"]


def test_a_baseline_that_cannot_be_judged_is_refused():
    X, y = sparse(np.random.default_rng(0), 200, 3)
    model, fitted = Model().fit(X[:100], y[:100]), LogisticRegression().fit(X[:100], y[:100])
    frame = lc.report(model, X[100:], y[100:], baseline=fitted).baseline_frame()
    assert frame.loc["error", "baseline"] == pytest.approx(1 - fitted.score(X[100:], y[100:]))
    for rows, baseline, message in [
        (slice(100, None), LogisticRegression(), "fit baseline first"),
        (slice(100), FrozenEstimator(fitted), "baseline is a FrozenEstimator"),
        (slice(100), "logistic", "must be a scikit-learn classifier"),
    ]:
        with pytest.raises(ValueError, match=message):
            lc.report(model, X[rows], y[rows], baseline=baseline)


# Handing over


RULES = [
    (2, {}),
    (2, CAP),
    (2, {"max_features": 3}),
    (3, {"criterion": "minimax"}),
    (7, {"max_features": 5}),
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("k", "options"), RULES)
def test_json_gives_the_same_numbers_and_holds_no_row(k, options):
    X, y = table(rng := np.random.default_rng(k), k)
    X.iloc[::9, 0], X.iloc[::13, 5] = -9999, np.nan
    model = Model(skew="auto", **options).fit(X, y)
    again = Model.from_json(text := model.to_json())
    json.loads(text, parse_constant=pytest.fail)
    new = table(rng, k)[0].mask(rng.random((400, 6)) < 0.1 * (np.arange(6) != 4))
    for name in ("predict", "decision_function", "predict_proba", "transform", "encode"):
        if hasattr(model, name):
            assert np.array_equal(
                getattr(again, name)(new), getattr(model, name)(new), equal_nan=True
            )
    assert again.get_params() == model.get_params() and again.guarantee_ == model.guarantee_
    assert again.selected_.tolist() == model.selected_.tolist()
    assert not any(repr(value) in text for value in X["noise"].dropna().tolist())
    assert lc.report(again, new, y, rows="new", importance=False).method == "new rows"


def in_databases(frame, query):
    lite, duck = sqlite3.connect(":memory:"), duckdb.connect()
    frame.to_sql("my rows", lite, index=False)
    duck.register("my rows", frame)
    return [[row[0] for row in base.execute(query).fetchall()] for base in (lite, duck)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("k", "options"), [*RULES, (20, {})])
def test_sql_gives_the_labels_of_predict(k, options):
    X, y = table(rng := np.random.default_rng(k), k, 700)
    y = y if "protected_class" in options else np.char.mod("x'); DROP TABLE t; -- %d", y)
    model, (new, _) = Model(skew="auto", **options).fit(X, y), table(rng, k)
    new.iloc[:40, 0] *= rng.normal(0, 1e4, 40)
    expected = model.predict(new).tolist()
    new.loc[50, model.selected_[0]], expected[50] = np.nan, None
    assert in_databases(new, model.to_sql("my rows")) == [expected] * 2


def test_sql_gives_null_for_a_code_or_a_strange_level_and_fails_on_a_lost_column():
    X, y = table(np.random.default_rng(0), 2)
    X.iloc[::9, 0] = -9999
    with pytest.warns(lc.OutlierWarning):
        query = Model().fit(X, y == 1).to_sql("my rows")
    new = X[:3].assign(site=["select", "elsewhere", "select"])
    assert [[label is None for label in found] for found in in_databases(new, query)] == [
        [True, True, False]
    ] * 2
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_databases(new.drop(columns="noise"), query)


def test_text_in_a_column_of_numbers_gives_null():
    X, y = sparse(np.random.default_rng(0), 100, 2)
    query, base = Model().fit(X, y).to_sql("t"), sqlite3.connect(":memory:")
    base.execute("CREATE TABLE t (x0 REAL, x1 TEXT)")
    base.executemany(
        "INSERT INTO t VALUES (?, ?)", [(9, f"{2**60 + 1}"), ("", 0), (0, "NA"), ("<0.5", 0)]
    )
    assert [label for (label,) in base.execute(query)] == [1, None, None, None]
    assert duckdb.sql(f"WITH t AS (SELECT 9 AS x0, '9.5' AS x1) {query}").fetchall() == [(1,)]


def test_a_probability_out_of_reach_is_said_to_be_and_a_broken_specimen_is_no_surer():
    X, y = sparse(np.random.default_rng(0), 60, 3, (20, 20, 20))
    assert "0 never, 1 never" in repr(lc.report(Model().fit(X, y), X, y, min_probability=0.999))
    whole, broken = lc.identify([[20, 20, 20], [20, None, None]], X, y).posteriors[:, 1]
    assert broken == pytest.approx(whole, abs=1e-4) and whole < 0.997
