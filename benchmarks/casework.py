"""Broken specimens: right verdicts, the levels of the tests, the map's coverage, and time."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from classifier_accuracy import as_given, mistyped
from matplotlib.figure import Figure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from tasks import NoData, read, two_class_tasks
from timing import best_times

import linclass as lc

STUDIES = 1000


def broken(X, share, rng):
    return np.where(rng.random(X.shape) < share, np.nan, X)


def male_skulls():
    (X, y), male = read("howells"), read("howells", "is_male")[1].to_numpy(bool)
    return X[male], np.unique(y[male], return_inverse=True)[1]


def folds(X, y):
    return StratifiedKFold(10, shuffle=True, random_state=0).split(X, y)


def normal_groups(rng, sizes, p, spreads=1.0, apart=0.0):
    """Rows and labels, with group j's mean `apart` along axis j. The first group's is at zero."""
    y, spreads = np.repeat(range(len(sizes)), sizes), np.broadcast_to(spreads, len(sizes))
    means = apart * np.eye(len(sizes), p) * (np.arange(len(sizes)) > 0)[:, None]
    return means[y] + spreads[y, None] * rng.normal(size=(len(y), p)), y


def verdicts():
    """Male howells skulls, each judged alone, %"""
    yield [
        "missing in specimens",
        "missing in references",
        "right",
        "mean confidence",
        "own group ruled out",
        "resembles none",
        "mean imputation and LDA, right",
    ]
    X, y = male_skulls()
    for theirs, ours in [(0, 0), (1 / 3, 0), (2 / 3, 0), (1 / 3, 1 / 4)]:
        rng, rows = np.random.default_rng(0), []
        box, references = broken(X, theirs, rng), broken(X, ours, rng)
        for known, new in folds(X, y):
            cases = lc.identify(box[new], references[known], y[known])
            peer = make_pipeline(SimpleImputer(), LinearDiscriminantAnalysis())
            rows += zip(
                cases.predictions == y[new],
                cases.posteriors.max(axis=1),
                cases.typicalities[range(len(new)), y[new]] <= 0.05,
                cases.resembles_none,
                peer.fit(references[known], y[known]).predict(box[new]) == y[new],
                strict=True,
            )
        yield [round(100 * theirs), round(100 * ours), *(100 * np.mean(rows, axis=0))]


def rejections(results):
    """From pairs of a NearestResult and the position of the sample's own group."""
    pvalues = [(r.pvalues[own], r.typicalities[own], r.pvalue_any) for r, own in results]
    return 100 * np.mean(np.array(pvalues) <= 0.05, axis=0)


def skull_samples(size, rng):
    X, y = male_skulls()
    for own in rng.choice(y[np.bincount(y)[y] > 2 * size], STUDIES):
        new = np.isin(range(len(y)), rng.choice(np.flatnonzero(y == own), size, replace=False))
        yield lc.nearest_population(X[new], X[~new], y[~new]), own


def normal_samples(size, spread, share, rng):
    for _ in range(STUDIES):
        X, y = normal_groups(rng, [size + 40, 40, 40, 40], 10, [spread, 1, 1, 1], apart=8)
        X = broken(X, share, rng)
        yield lc.nearest_population(X[:size], X[size:], y[size:]), 0


def levels():
    """True groups that nearest_population rejects at the 5% level, %"""
    yield ["references", "rows in the sample", "Hotelling", "typicality", "printed verdict"]
    rng = np.random.default_rng(0)
    for size in (1, 5):
        yield ["male howells skulls", size, *rejections(skull_samples(size, rng))]
    for name, spread, share in [
        ("one covariance", 1, 0),
        ("own group 1.5 times as wide", 1.5, 0),
        ("one covariance, a quarter missing", 1, 0.25),
        ("1.5 times as wide, a quarter missing", 1.5, 0.25),
    ]:
        for size in (1, 20):
            yield [name, size, *rejections(normal_samples(size, spread, share, rng))]


def many_columns(kind, y, p, rng):
    """Rows of the groups y, whose means differ by about 0.6 standard deviations a column."""
    means, noise = 0.45 * rng.normal(size=(y.max() + 1, p))[y], rng.normal(size=(len(y), p))
    if kind == "five factors":
        return means + noise + rng.normal(size=(len(y), 5)) @ rng.normal(size=(5, p)) / 5**0.5
    if kind == "rare counts":
        return rng.poisson(np.exp(rng.normal(-2, 1.5, p) + 2 * means))
    return means + (noise if kind == "normal" else rng.standard_t(3, noise.shape) / 3**0.5)


def wide_levels():
    """True members that identify rules out at the 5% level / strangers that resemble none, %"""
    kinds = ["normal", "five factors", "t on 3 df", "rare counts"]
    yield ["rows", "columns", "missing, %", *kinds]
    rng, new = np.random.default_rng(0), np.arange(90) % 3
    for n, p, share in [(250, 100, 0), (60, 50, 0), (60, 180, 0), (40, 2000, 0), (40, 2000, 0.1)]:
        y, cells = np.arange(n) % 2, []
        for kind in kinds:
            rates = []
            for _ in range(40):
                X = many_columns(kind, np.r_[y, new], p, rng)
                with warnings.catch_warnings(action="ignore"):
                    out = lc.identify(X[n:], broken(X[:n], share, rng), y).typicalities <= 0.05
                rates.append([out[new < 2, new[new < 2]].mean(), out[new == 2].all(axis=1).mean()])
            cells.append("{:.1f} / {:.0f}".format(*100 * np.mean(rates, axis=0)))
        yield [n, f"{p:,}", round(100 * share), *cells]


def group_levels():
    """Equal groups that compare_groups tells apart at the 5% level, %"""
    yield ["rows a group", "p", "missing, %", "one pair", "Wilks", "`pvalue`", "Box"]
    rng = np.random.default_rng(0)
    for n, p, share in [(12, 8, 0), (30, 4, 0.25), (30, 10, 0.25), (100, 4, 0.5)]:
        pvalues = []
        for _ in range(STUDIES):
            X, y = normal_groups(rng, [n] * 4, p)
            groups = lc.compare_groups(broken(X, share, rng), y)
            pvalues.append(
                [groups.pvalues[0, 1], groups.wilks_pvalue, groups.pvalue, groups.box.pvalue]
            )
        yield [n, p, round(100 * share), *(100 * np.mean(np.array(pvalues) <= 0.05, axis=0))]


def unequal_groups():
    """Equal means that compare_groups tells apart at the 5% level, in four columns, %"""
    yield ["rows", "spreads", "rows a subject", "missing, %", "Wilks", "`pvalue`"]
    rng = np.random.default_rng(0)
    for sizes, spreads, repeats, share in [
        ([100, 20], [1, 2], 1, 0),
        ([100, 20], [2, 1], 1, 0),
        ([60, 30, 10], [1, 1, 3], 1, 0),
        ([100, 20], [1, 2], 1, 0.2),
        ([50, 50], [1, 1], 5, 0),
        ([80, 40, 40], [1, 2, 1], 4, 0.2),
    ]:
        pvalues = []
        for _ in range(STUDIES):
            X, y = normal_groups(rng, sizes, 4, spreads)
            subjects = np.arange(len(y)) // repeats
            X += (repeats > 1) * rng.normal(size=X.shape)[subjects]
            groups = lc.compare_groups(broken(X, share, rng), y, subjects if repeats > 1 else None)
            pvalues.append([groups.wilks_pvalue, groups.pvalue])
        rejected = 100 * np.mean(np.array(pvalues) <= 0.05, axis=0)
        yield [str(sizes)[1:-1], str(spreads)[1:-1], repeats, round(100 * share), *rejected]


def skewed_groups():
    """Equal means of lognormal columns that compare_groups tells apart at the 5% level, %"""
    yield ["rows", "columns", "zeros, %", "the first group's spread", "Wilks", "`pvalue`"]
    rng = np.random.default_rng(0)
    for sizes, p, zeros, spread in [
        ([15, 200], 1, 0.5, 1),
        ([15, 200], 4, 0.5, 1),
        ([30, 30, 100], 8, 0, 1),
        ([15, 200], 4, 0, 2),
    ]:
        y, pvalues = np.repeat(range(len(sizes)), sizes), []
        for _ in range(STUDIES):
            X = rng.lognormal(-0.5, 1, (len(y), p)) * (rng.random((len(y), p)) >= zeros)
            X[y == 0] = spread * X[y == 0] - (spread - 1) * (1 - zeros)
            with warnings.catch_warnings(action="ignore"):
                groups = lc.compare_groups(X, y)
            pvalues.append([groups.wilks_pvalue, groups.pvalue])
        rejected = 100 * np.mean(np.array(pvalues) <= 0.05, axis=0)
        yield [str(sizes)[1:-1], p, round(100 * zeros), spread, *rejected]


def by_classifier(new, X, y):
    return lc.AndersonBahadurClassifier(priors="equal").fit(X, y).predict(new)


def by_identify(new, X, y):
    return lc.identify(new, X, y).predictions


def by_nearest(new, X, y):
    return [lc.nearest_population(row, X, y).label for row in new]


def by_variates(new, X, y):
    groups = lc.compare_groups(X, y)
    origin = np.mean(X @ groups.coefficients - groups.scores, axis=0)
    scores = new @ groups.coefficients - origin
    return ((scores[:, None] - groups.means) ** 2).sum(axis=2).argmin(axis=1)


def balanced_error(decide, X, y, spoil):
    """Of at most 60 rows in each of five folds."""
    rng, wrong, truth = np.random.default_rng(0), [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        test = np.random.default_rng(0).permutation(test)[:60]
        seen, new = spoil(X[train], X[test], rng)
        with warnings.catch_warnings(action="ignore"):
            wrong.extend(decide(new, seen, y[train]) != y[test])
        truth.extend(y[test])
    return 100 * np.mean(np.bincount(truth, wrong) / np.bincount(truth))


def typos():
    """Mean error of the classes on the thirteen two-class tasks, %"""
    yield ["decided by", "clean", "a mistyped cell in 3% of the training rows"]
    for name, decide in {
        "the classifier": by_classifier,
        "`identify`": by_identify,
        "`nearest_population`": by_nearest,
        "the nearest mean on `compare_groups`'s variate": by_variates,
    }.items():
        errors = [
            [balanced_error(decide, X, y, spoil) for spoil in (as_given, mistyped)]
            for _, X, y in two_class_tasks()
        ]
        yield [name, *(f"{error:.2f}" for error in np.mean(errors, axis=0))]


def inside_own_region(sample, X, y, own):
    """Whether the map draws the sample, which is at the origin, inside that group's ellipse."""
    ax = lc.nearest_population(sample, X, y).plot_map(Figure().subplots())
    return ax.patches[own].get_path().contains_point((0, 0))


def coverage():
    """Specimens drawn inside their own group's 95% region on the map, %"""
    yield ["references", "k", "rows a group", "p", "inside"]
    rng, maps = np.random.default_rng(0), 400
    for k, n, p, spread in [(3, 30, 2, 1), (3, 30, 30, 1), (5, 15, 30, 1), (3, 30, 30, 1.5)]:
        spreads = [spread] + [1] * (k - 1)
        studies = (normal_groups(rng, [n + 1] + [n] * (k - 1), p, spreads, 4) for _ in range(maps))
        inside = [inside_own_region(X[0], X[1:], y[1:], 0) for X, y in studies]
        name = "one covariance" if spread == 1 else f"own group {spread} times as wide"
        yield [name, k, n, p, 100 * np.mean(inside)]
    X, y = male_skulls()
    inside = [
        inside_own_region(X[i], np.delete(X, i, axis=0), np.delete(y, i), y[i])
        for i in rng.choice(len(y), maps, replace=False)
    ]
    yield [
        "male howells skulls",
        y.max() + 1,
        round(len(y) / 30),
        X.shape[1],
        100 * np.mean(inside),
    ]


def patterned(n, count, p=20):
    """Rows from five groups, a quarter missing, in `count` patterns."""
    rng, y = np.random.default_rng(0), np.arange(n) % 5
    X = rng.normal(size=(5, p))[y] + rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return np.where((rng.random((count, p)) < 0.25)[rng.integers(count, size=n)], np.nan, X), y


def growth():
    """Time with a quarter of 20 columns missing"""
    yield [
        "call",
        "3,000 rows in 100 patterns, ms",
        "ten times the rows",
        "ten times the patterns",
        "ten times both",
    ]
    sets = [patterned(*size) for size in [(3000, 100), (30_000, 100), (3000, 1000), (30_000, 1000)]]
    references = patterned(500, 100)
    model = lc.AndersonBahadurClassifier().fit(*references)
    calls = {
        "`identify`, as specimens": lambda X, y: lc.identify(X, *references),
        "`identify`, as references": lambda X, y: lc.identify(references[0][:10], X, y),
        "`nearest_population`": lambda X, y: lc.nearest_population(references[0][:10], X, y),
        "`compare_groups`": lc.compare_groups,
        "the classifier's `fit`": lc.AndersonBahadurClassifier().fit,
        "its `predict_proba`": lambda X, y: model.predict_proba(X),
    }
    for name, call in calls.items():
        first, *rest = best_times(*(lambda s=s, call=call: call(*s) for s in sets), rounds=3)
        yield [name, 1e3 * first, *(time / first for time in rest)]


TIMED_IN_A_RELEASE = """
import sys, numpy as np, linclass as lc
from timing import best_times
k, n, p, m = map(int, sys.argv[1:])
rng = np.random.default_rng(0)
y, sample = rng.permutation(k * n) % k, rng.normal(size=(m, p))
X = rng.normal(size=(k, p))[y] + rng.normal(size=(k * n, p))
call = lambda: lc.nearest_population(sample, X, y)
print(*best_times(lambda: call().squared_distances, lambda: repr(call()), rounds=2))
"""


def times_in(checkout, size):
    here = Path(__file__).resolve().parent
    command = [sys.executable, "-c", TIMED_IN_A_RELEASE, *map(str, size)]
    printed = subprocess.check_output(command, cwd=checkout, env=os.environ | {"PYTHONPATH": here})
    return np.array(printed.split(), float)


def complete_rows():
    """nearest_population on complete rows, as a multiple of the time in release 0.1.0"""
    if "LINCLASS_RELEASE" not in os.environ:
        raise NoData("set LINCLASS_RELEASE to a checkout of release 0.1.0")
    checkouts = Path(lc.__file__).parents[1], os.environ["LINCLASS_RELEASE"]
    yield [
        "k",
        "rows a group",
        "p",
        "rows in the sample",
        "distances",
        "printed table",
        "table, ms",
    ]
    for size in [
        (5, 30, 4, 1),
        (30, 50, 70, 1),
        (30, 50, 70, 30),
        (5, 100_000, 20, 1),
        (1000, 30, 50, 30),
    ]:
        turns = [[times_in(checkout, size) for checkout in checkouts] for _ in range(3)]
        now, then = np.min(turns, axis=0)
        yield [*size, *(now / then), 1e3 * now[1]]


TABLES = [
    verdicts,
    typos,
    levels,
    wide_levels,
    group_levels,
    unequal_groups,
    skewed_groups,
    coverage,
    growth,
    complete_rows,
]
