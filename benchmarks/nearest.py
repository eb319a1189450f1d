"""nearest_population: its speed beside a loop over scipy, and its picks on real groups."""

import numpy as np
from scipy.spatial.distance import mahalanobis
from tasks import read
from timing import best_times

import linclass as lc


def scipy_loop(sample, X, y):
    groups = np.split(X[np.argsort(y)], np.bincount(y).cumsum()[:-1])
    scatter = sum((len(rows) - 1) * np.cov(rows.T) for rows in [sample, *groups])
    inverse = np.linalg.inv(scatter / (len(X) + len(sample) - len(groups) - 1))
    centre = sample.mean(axis=0)
    return [mahalanobis(centre, rows.mean(axis=0), inverse) ** 2 for rows in groups]


def race(k, n, p):
    rng = np.random.default_rng(0)
    y, sample = rng.permutation(k * n) % k, rng.normal(size=(n, p))
    X = rng.normal(size=(k, p))[y] + rng.normal(size=(k * n, p))
    jobs = [
        lambda: lc.nearest_population(sample, X, y).squared_distances,
        lambda: scipy_loop(sample, X, y),
        lambda: lc.nearest_population(sample, X, y).to_frame(),
    ]
    np.testing.assert_allclose(jobs[0](), jobs[1]())
    ours, theirs, whole = best_times(*jobs)
    return [k, n, p, 1e3 * ours, theirs / ours, 1e3 * whole]


def speed():
    """Distances from rows"""
    yield [
        "k",
        "rows a group",
        "p",
        "distances, ms",
        "times faster than the loop",
        "whole table, ms",
    ]
    for size in [(1000, 30, 50), (1000, 300, 50), (10_000, 30, 50), (1000, 30, 500)]:
        yield race(*size)


def picks():
    """Right picks on real groups, %"""
    yield [
        "data",
        "k",
        "p",
        "rows a group",
        "nearest distance",
        "Srivastava",
        "true nearest is a candidate",
        "candidates, mean",
    ]
    for name, p, n in [
        ("skulls", 4, 30),
        ("pb52", 4, 30),
        ("h95", 5, 30),
        ("howells", 10, 30),
        ("howells", 70, 30),
    ]:
        (X, y), rng, results = read(name), np.random.default_rng(0), []
        X, y = X[:, :p], y.to_numpy()
        members = {label: np.flatnonzero(y == label) for label in sorted(set(y))}
        for own in list(members) * (600 // len(members)):
            others = y != own
            truth = lc.nearest_population(X[~others], X[others], y[others]).label
            drawn = np.concatenate(
                [rng.choice(rows, n) for label, rows in members.items() if label != own]
            )
            given = X[rng.choice(members[own], n)], X[drawn], y[drawn]
            plain, paper = (
                lc.nearest_population(*given),
                lc.nearest_population(*given, "srivastava"),
            )
            hits = [plain.label == truth, paper.label == truth, truth in plain.candidates]
            results.append([*(100 * hit for hit in hits), len(plain.candidates)])
        yield [name, len(members) - 1, p, n, *np.mean(results, axis=0)]


TABLES = [speed, picks]
