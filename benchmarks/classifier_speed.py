"""Time and memory of `fit`, on tall and on wide data."""

import tracemalloc
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.neighbors import NearestCentroid
from timing import best_times

import linclass as lc

Model = lc.AndersonBahadurClassifier


def spherical(n, p, distance, seed=0):
    rng = np.random.default_rng(seed)
    X, y = rng.standard_normal((n, p)), rng.permutation(n) % 2
    X += (distance / p**0.5 * y)[:, None]
    return X, y


def extra_megabytes(model, X, y):
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def times(models, X, y, *others):
    return best_times(*(lambda model=model: model.fit(X, y) for model in models), *others, rounds=3)


def tall():
    """Fitting tall data, 50 columns"""
    yield [
        "criterion",
        "rows",
        "seconds",
        "times faster than LDA",
        "than LDA lsqr",
        "in X.T @ X",
        "extra memory, % of X",
    ]
    ours = [Model(), Model("minimax"), Model("fixed_error", protected_class=1)]
    for n in (10**6, 10**7):
        X, y = spherical(n, 50, 2)
        peers = [LDA(solver="lsqr"), LDA()] if n == 10**6 else [LDA(solver="lsqr")]  # for memory
        *seconds, product = times([*ours, *peers], X, y, lambda X=X: X.T @ X)
        lsqr, default = seconds[3], seconds[4] if len(peers) == 2 else None
        for model, took in zip(ours, seconds, strict=False):
            memory = 100e6 * extra_megabytes(model, X, y) / X.nbytes
            yield [
                model.criterion,
                n,
                took,
                default / took if default else "not run",
                lsqr / took,
                took / product,
                memory,
            ]


def wide():
    """Fitting 100 rows of 20,000 spherical columns"""
    yield ["model", "seconds", "times LDA's time", "extra memory, MB", "error on fresh rows, %"]
    X, y = spherical(100, 20_000, 9)
    fresh = spherical(4000, 20_000, 9, seed=1)
    models = {
        "bayes": Model(),
        "minimax": Model("minimax"),
        "LDA": LDA(),
        "nearest centroid": NearestCentroid(),
    }
    took = dict(zip(models, times(models.values(), X, y), strict=True))
    for name, model in models.items():
        yield [
            name,
            took[name],
            took[name] / took["LDA"],
            extra_megabytes(model, X, y),
            100 * (1 - model.score(*fresh)),
        ]


def growth():
    """Fitting and predicting, in multiples of LDA's time"""
    yield ["rows", "columns", "classes", "Bayes, ms", "Bayes", "minimax", "predicting"]
    sizes = [
        (200, 10, 2),
        (10**4, 10, 2),
        (10**6, 10, 2),
        (10**4, 100, 2),
        (10**4, 1000, 2),
        (10**4, 10, 10),
        (10**4, 10, 50),
    ]
    for n, p, k in sizes:
        rng, y = np.random.default_rng(0), np.arange(n) % k
        X = rng.normal(size=(n, p)) + (2 * rng.normal(size=(k, p)) / p**0.5)[y]
        models = [Model(), Model("minimax"), LDA()]
        bayes, minimax, lda = times(models, X, y)
        ours, theirs = best_times(*(partial(model.predict, X) for model in models[::2]), rounds=3)
        yield [n, p, k, 1000 * bayes, bayes / lda, minimax / lda, ours / theirs]


def gaps():
    """Fitting two classes in 12 columns, in multiples of the time for 1,000 complete rows"""
    yield ["rows", "complete", "10 patterns of missing values", "100 patterns", "1,000 patterns"]
    rng, base = np.random.default_rng(0), None
    for n in (1000, 10_000, 100_000):
        X, y = spherical(n, 12, 2)
        X += rng.normal(size=(n, 1))
        masks = (rng.random((count, 12)) < 0.25 for count in (10, 100, 1000))
        tables = [X, *(np.where(rng.choice(mask, n), np.nan, X) for mask in masks)]
        seconds = best_times(*(partial(Model().fit, Z, y) for Z in tables), rounds=2)
        base = base or seconds[0]
        yield [n, *(took / base for took in seconds)]


TABLES = [tall, wide, growth, gaps]
