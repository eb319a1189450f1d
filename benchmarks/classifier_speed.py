"""Time and memory of `fit`, on tall and on wide data."""

import tracemalloc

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
    criteria = ["bayes", "minimax", "fixed_error"]
    for n in (10**6, 10**7):
        X, y = spherical(n, 50, 2)
        peers = [LDA(solver="lsqr"), LDA()] if n == 10**6 else [LDA(solver="lsqr")]  # for memory
        *seconds, product = times([*map(Model, criteria), *peers], X, y, lambda X=X: X.T @ X)
        lsqr, default = seconds[3], seconds[4] if len(peers) == 2 else None
        for criterion, took in zip(criteria, seconds, strict=False):
            memory = 100e6 * extra_megabytes(Model(criterion), X, y) / X.nbytes
            yield [
                criterion,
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
    """Growth of a default fit in rows, columns and classes"""
    yield ["rows", "columns", "classes", "seconds", "times LDA's time"]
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
        ours, theirs = times([Model(), LDA()], X, y)
        yield [n, p, k, ours, ours / theirs]


TABLES = [tall, wide, growth]
