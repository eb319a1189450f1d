"""Data as people hold it gives the clean answer, or an error that names the cause."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from pairs import seeds
from sklearn.datasets import load_breast_cancer

import linclass as lc

Model = lc.AndersonBahadurClassifier
frame, y = load_breast_cancer(return_X_y=True, as_frame=True)
frame, y = frame.iloc[:, :8], y.to_numpy()
X = frame.to_numpy()

pytestmark = pytest.mark.filterwarnings("ignore::linclass.OutlierWarning")
each_criterion = pytest.mark.parametrize("criterion", ["bayes", "minimax", "fixed_error"])


def scores(criterion, X, y=y, **options):
    protected = 1 if criterion == "fixed_error" else None
    return Model(criterion, protected_class=protected, **options).fit(X, y).decision_function(X)


@each_criterion
@settings(max_examples=8)
@given(seeds)
def test_units_origin_and_column_order(criterion, seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([(200, 5), (130, 300)])
    labels = np.arange(n) % 2
    clean = (rng.exponential(size=(n, p)) * (1 + labels[:, None] / p)).round(3)
    expected = scores(criterion, clean, labels)
    rescaled = (clean * 10.0 ** rng.uniform(-9, 9, p))[:, rng.permutation(p)]
    for messy, tolerance in ((rescaled, 1e-6), (clean + 1e9, 1e-3)):
        assert scores(criterion, messy, labels) == pytest.approx(
            expected, abs=tolerance * expected.std()
        )


@each_criterion
def test_constant_and_duplicated_columns_have_no_effect(criterion):
    jitter = np.where(np.arange(len(y)) % 3, 0.1 + 0.2, 0.3)
    padded = np.c_[np.zeros(len(y)), X, np.full(len(y), 1e9 / 7), jitter, -2.54 * X[:, 1]]
    assert scores(criterion, padded) == pytest.approx(scores(criterion, X), abs=1e-3)


@each_criterion
@pytest.mark.parametrize("options", [{}, {"shrinkage": 0, "pooling": 0, "threshold": "normal"}])
def test_a_dependent_column_has_next_to_none(criterion, options):
    padded = np.c_[X, X[:, 0] - 3 * X[:, 1]]
    changed = (scores(criterion, padded, **options) > 0) != (scores(criterion, X, **options) > 0)
    tuned_cap = criterion == "fixed_error" and not options  # it moves 6 of the 569 rows
    assert changed.mean() <= (0.011 if tuned_cap else 0.01)


def test_a_dependent_column_sets_the_same_rows_aside():
    model, padded = Model("fixed_error", protected_class=1), np.c_[X, X[:, 0] - 3 * X[:, 1]]
    assert (model.fit(X, y).set_aside_rows_ == model.fit(padded, y).set_aside_rows_).all()


@each_criterion
@pytest.mark.parametrize("options", [{}, {"shrinkage": 0, "pooling": 0}])
@pytest.mark.parametrize("which", [0, 1])
def test_a_column_constant_within_one_class_fits(criterion, options, which):
    column = np.where(y == which, 0.1, np.random.default_rng(0).normal(size=len(y)))
    assert np.mean((scores(criterion, np.c_[X, column], **options) > 0) == y) > 0.8


@each_criterion
@pytest.mark.parametrize("values", [(0, 1), (0.1, 0.3), (1e9, 1e9 + 0.001), (1e-9 / 3, 1e-9 / 7)])
@pytest.mark.parametrize(
    "options", [{}, {"shrinkage": 0, "pooling": 1}, {"shrinkage": 0.5, "pooling": 0}]
)
def test_a_column_constant_within_each_class_separates_them(criterion, values, options):
    noise = np.random.default_rng(0).normal(size=(len(y), 2))
    for rows in (np.c_[noise, np.array(values)[y]], np.array(values)[y, None]):
        found = scores(criterion, rows, **options)
        assert np.isfinite(found).all() and ((found > 0) == y).all()


@pytest.mark.parametrize("criterion", ["bayes", "minimax"])
def test_a_combination_constant_within_each_class_separates_them(criterion):
    assert ((scores(criterion, np.c_[X, X[:, 0] + 0.01 * y]) > 0) == y).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64, np.float16, np.float32, object])
def test_any_dtype_gives_the_float64_answer(dtype):
    rows = (250 * X / X.max(axis=0)).round()
    assert scores("bayes", rows.astype(dtype)) == pytest.approx(scores("bayes", rows), abs=1e-9)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["no", "yes"])[y],
        y.astype(bool),
        y.astype(float),
        np.array(["2020-01-01", "2021-01-01"], "M8[us]")[y],
        np.array([-100, 100], np.int8)[y],
        np.array([7, 9], np.uint64)[y],
        pd.Series(y).map({0: "a", 1: "b"}),
        pd.Series(y, dtype="boolean"),
        pd.Series(y, dtype="Int64"),
        pd.Series(y, dtype=object),
        pd.Categorical.from_codes(y + 1, ["unused", "z", "a"]),
        pl.Series(np.array(["no", "yes"])[y]).cast(pl.Enum(["yes", "maybe", "no"])),
        [["no", "yes"][k] for k in y],
    ],
    ids=range(13),
)
def test_labels_come_back_as_given(labels):
    model, given = Model().fit(X, labels), np.asarray(labels).tolist()
    predicted = model.predict(X).tolist()
    assert len(model.classes_) == 2 and type(predicted[0]) is type(given[0])
    assert np.mean([a == b for a, b in zip(predicted, given, strict=True)]) > 0.9


@pytest.mark.parametrize(("p", "k"), [(60, 2), (300, 2), (300, 3)])
@pytest.mark.parametrize("pooling", [0, 1])
def test_with_no_shrinkage_and_few_rows_nothing_depends_on_units_or_order(p, k, pooling):
    rng, labels = np.random.default_rng(0), np.arange(130) % k
    rows = rng.normal(size=(130, p)) + labels[:, None]
    found = [
        Model(shrinkage=0, pooling=pooling).fit(Z[:30], labels[:30]).decision_function(Z[30:])
        for Z in (rows, ((rows + 1) * 10.0 ** rng.uniform(-3, 3, p))[:, ::-1])
    ]
    assert found[0] == pytest.approx(found[1], abs=1e-4)


def test_frames_are_matched_by_name():
    model = Model().fit(frame.convert_dtypes(), y)
    backward = frame[frame.columns[::-1]]
    assert model.feature_names_in_.tolist() == frame.columns.tolist()
    for rows in (backward, pl.from_dict(backward.to_dict("list"))):
        assert model.decision_function(rows) == pytest.approx(model.decision_function(X))
    again = Model().partial_fit(frame[:200], y[:200], [0, 1]).partial_fit(backward[200:], y[200:])
    assert again.coef_ == pytest.approx(Model().partial_fit(frame, y, [0, 1]).coef_, rel=1e-5)


def spoiled(value, rows=(41, 90)):
    column = frame["mean area"].astype(float if isinstance(value, float) else object)
    column.iloc[list(rows)] = value
    return frame.assign(**{"mean area": column})


def unlabelled(value):
    labels = np.array(["a", "b"], object)[y]
    labels[[17, 50]] = value
    return labels


BAD = {
    "infinity": ({}, spoiled(-np.inf).to_numpy(), y, "infinity in column 3, row 41"),
    "infinity among gaps": (
        {},
        spoiled(np.inf).assign(more=[np.nan, *X[1:, 0]]).set_axis(np.arange(569) + 1000),
        y,
        "infinity in column 'mean area', row 1041",
    ),
    "comma": ({}, spoiled("512,5"), y, "'mean area' holds text: '512,5' in row 41"),
    "text in a list": (
        {},
        spoiled("n/a").to_numpy().tolist(),
        y,
        "column 3 holds text: 'n/a' in row 41",
    ),
    "date": ({}, frame.assign(seen=pd.Timestamp("2020-01-01")), y, "column 'seen'"),
    "huge": ({}, X * 1e200, y, "column 0 is outside"),
    "no label": ({}, X, unlabelled(None), "missing label .* row 17"),
    "NaN label": ({}, X, tuple(unlabelled(np.nan)), "missing label .* row 17"),
    "NA label": ({}, X, pd.Series(unlabelled(None), dtype="string"), "missing label .* row 17"),
    "mixed labels": ({}, X, unlabelled(3), "mixes labels"),
    "one class": ({}, X, np.ones(len(y)), "only one class"),
    "tiny class": ({}, X, np.r_[2, y[1:]], "Class 2 has 1 row"),
    "identifier": ({}, X, np.arange(len(y)), "identifier"),
    "repeated identifier": ({}, X[:568], np.arange(568) // 2, "limit is 200.*identifier"),
    "too large": ({}, np.broadcast_to(0.0, (6000, 6000)), np.arange(6000) % 2, "limit"),
    "short priors": ({"priors": [1]}, X, y, "priors must have length 2"),
    "negative priors": ({"priors": [-1, 2]}, X, y, "priors must"),
    "stray costs": ({"costs": {"a": 1, "b": 2}}, X, y, "costs must"),
    "criterion": ({"criterion": "best"}, X, y, "criterion must"),
    "shrinkage": ({"shrinkage": 2}, X, y, "shrinkage must"),
    "cap": (
        {"criterion": "fixed_error", "protected_class": 1, "max_error": 5},
        X,
        y,
        "max_error must",
    ),
    "unprotected": ({"criterion": "fixed_error"}, X, y, "protected_class must"),
    "outliers": ({"outliers": True}, X, y, "outliers must be 'auto' or 'keep'"),
    "components": ({"n_components": 2}, X, y, "n_components must .* from 1 to 1"),
    "unsorted levels": (
        {"priors": (0.8, 0.2)},
        X,
        pd.Series(pd.Categorical.from_codes(y, ["low", "high"])),
        "ambiguous. Give a dict",
    ),
    "protected": (
        {"criterion": "fixed_error", "protected_class": "x"},
        X,
        y,
        "protected_class must",
    ),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_is_named_and_leaves_the_model_alone(name):
    options, rows, labels, message = BAD[name]
    model = Model().fit(X, y)
    before = model.decision_function(X)
    with pytest.raises(ValueError, match=message):
        model.set_params(**options).fit(rows, labels)
    assert (model.decision_function(X) == before).all()


@each_criterion
def test_the_callers_arrays_are_not_written(criterion):
    for shape in ((200, 3), (130, 250)):
        rows, labels = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 2
        kept = rows.copy()
        scores(criterion, rows, labels)
        assert (rows == kept).all()


def test_a_new_value_too_large_to_score_is_named():
    with pytest.raises(ValueError, match="column 'mean area' has a value over"):
        Model().fit(frame, y).predict_proba(spoiled(-1e305))


def test_a_fold_in_which_nothing_varies():
    rows, subject = np.r_[np.zeros(10), 1, 2][:, None], np.arange(12) // 2
    model = Model(pooling=0.2).fit(rows, np.arange(12) % 2, groups=subject)
    assert np.isfinite(model.predict_proba(rows)).all()
