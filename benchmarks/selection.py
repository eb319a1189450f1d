"""Choosing columns: what it costs in error and in time, and whether its scores stay honest."""

import warnings

import numpy as np
from real_tables import LISTING, as_published, scores, trimmed
from scipy.special import ndtr
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from timing import best_times

import linclass as lc

Model = lc.AndersonBahadurClassifier


def real():
    """`max_features="auto"` on the forty public tables"""
    yield ["max_features", "error, %", "log loss", "columns kept in the median table, %"]
    tables = [trimmed(*as_published(**entry)) for entry in LISTING]
    for most in (None, "auto"):
        model = Model(max_features=most)
        error, loss, *_ = np.mean([scores(model, X, y) for X, y in tables], axis=0)
        with warnings.catch_warnings(action="ignore"):
            kept = [len(model.fit(X, y).selected_) / X.shape[1] for X, y in tables]
        yield [str(most), f"{error:.2f}", f"{loss:.4f}", 100 * np.median(kept)]


def wide():
    """100 rows of 2,000 columns, mean of 40 studies"""
    yield ["columns shifted", "max_features", "true error, %", "by `report`, %", "columns kept"]
    y = np.arange(100) % 2
    for name, shift in {"5, by 1.1": np.full(5, 1.1), "all, by 0.15": np.full(2000, 0.15)}.items():
        shift = np.pad(shift, (0, 2000 - len(shift)))
        for most in (None, 5, "auto"):
            found = []
            for rng in map(np.random.default_rng, range(40)):
                X = rng.normal(size=(100, 2000)) + np.outer(y, shift)
                model = Model(max_features=most).fit(X, y)
                (b,), (c,) = model.coef_, model.intercept_
                truth = ndtr(np.array([c, -c - b @ shift]) / np.linalg.norm(b)).mean()
                said = lc.report(model, X, y, cv=5).errors.mean()
                found.append([100 * truth, 100 * said, len(model.selected_)])
            yield [name, str(most), *np.mean(found, axis=0)]


def speed():
    """A fit, as a share of the time of `SequentialFeatureSelector` with LDA"""
    yield ["table", "5 columns", "as many as help"]
    rng, y = np.random.default_rng(0), np.arange(2000) % 4
    tables = {
        "569 x 30, breast cancer": load_breast_cancer(return_X_y=True),
        "150 x 8, 2 classes": (rng.normal(size=(150, 8)) + y[:150, None] % 2 / 2, y[:150] % 2),
        "2,000 x 40, 4 classes": (rng.normal(size=(2000, 40)) + np.eye(4, 40)[y], y),
    }
    for name, (X, labels) in tables.items():
        shares = []
        for most, options in [(5, {"n_features_to_select": 5}), ("auto", {"tol": 1e-3})]:
            peer = SequentialFeatureSelector(LinearDiscriminantAnalysis(), **options)
            fits = (
                lambda m=m, X=X, y=labels: m.fit(X, y) for m in (Model(max_features=most), peer)
            )
            ours, theirs = best_times(*fits, rounds=2)
            shares.append(ours / theirs)
        yield [name, *shares]


TABLES = [real, wide, speed]
