"""Many classes, missing values, batches and each kind of table, beside scikit-learn's default LDA."""

import warnings
from itertools import product

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from timing import best_times

import linclass as lc

Model = lc.AndersonBahadurClassifier


def classes(n, p, k, seed=0, distance=4.0):
    """Correlated columns, a spread for each class in each, and means about `distance` apart."""
    rng, y = np.random.default_rng(seed), np.arange(n) % k
    X = rng.standard_normal((n, p))
    X *= np.exp(0.2 * rng.normal(size=(k, 1)) + 0.2 * rng.normal(size=(k, p)))[y]
    X += (distance * rng.normal(size=(k, p)) / (2 * p) ** 0.5)[y]
    return X @ (np.eye(p) + 0.5 * rng.normal(size=(p, p)) / p**0.5), y


def with_missing(X, share):
    return np.where(np.random.default_rng(1).random(X.shape) < share, np.nan, X)


def fit(n, p, k):
    X, y = classes(n, p, k)
    return lambda: Model().fit(X, y), lambda: LDA().fit(X, y)


def predict(n, p, k):
    X, y = classes(n, p, k)
    ours, theirs = Model().fit(X, y), LDA().fit(X, y)
    return lambda: ours.predict(X), lambda: theirs.predict(X)


def fit_missing(n, p, k):
    X, y = classes(n, p, k)
    X = with_missing(X, 0.1)
    return lambda: Model().fit(X, y), lambda: make_pipeline(SimpleImputer(), LDA()).fit(X, y)


def identify(n, p, k):
    X, y = classes(n + 500, p, k)
    whole, broken, X, y = X[n:], with_missing(X[n:], 0.3), X[:n], y[:n]
    return lambda: lc.identify(broken, X, y), lambda: LDA().fit(X, y).predict_proba(whole)


def identify_whole(n, p, k):
    X, y = classes(n + 50, p, k)
    whole, X, y = X[n:], X[:n], y[:n]
    return lambda: lc.identify(whole, X, y), lambda: LDA().fit(X, y).predict_proba(whole)


def report(n, p, k):
    X, y = classes(n, p, k)
    model = Model().fit(X, y)
    return lambda: lc.report(model, X, y), lambda: cross_val_predict(LDA(), X, y, cv=10)


def batches(n, p, k):
    X, y = classes(n, p, k)

    def in_batches():
        model = Model()
        for rows, labels in zip(np.array_split(X, 100), np.array_split(y, 100), strict=True):
            model.partial_fit(rows, labels, classes=np.arange(k))
        return model.predict(X[:100])

    return in_batches, lambda: Model().fit(X, y).predict(X[:100])


def tall(n, p, k):
    X, y = classes(n, p, k)
    return lambda: Model().fit(X, y), lambda: X.T @ X


WORK = [
    ("`fit`", fit, (200, 10, 2), "LDA"),
    ("`fit`", fit, (2500, 70, 30), "LDA"),
    ("`fit`", fit, (5000, 384, 20), "LDA"),
    ("`fit`", fit, (20_000, 128, 100), "LDA"),
    ("`predict`", predict, (20_000, 128, 100), "LDA"),
    ("`fit`, a tenth missing", fit_missing, (2500, 70, 30), "LDA on means filled in"),
    ("`identify` 500 that lack 30%", identify, (2500, 70, 30), "LDA on whole specimens"),
    ("`identify` 50 whole ones", identify_whole, (120, 3000, 3), "LDA"),
    ("`report`", report, (2500, 70, 30), "`cross_val_predict` of LDA"),
    ("`partial_fit` 100 times", batches, (20_000, 20, 5), "one `fit`"),
    ("`fit`", tall, (10**6, 50, 2), "`X.T @ X`"),
]


def against_lda():
    """Classes of unequal spread"""
    yield ["work", "rows", "columns", "classes", "seconds", "peer", "times the peer's time"]
    warnings.simplefilter("ignore")
    for name, jobs, shape, peer in WORK:
        ours, theirs = best_times(*jobs(*shape), rounds=3)
        yield [name, *shape, ours, peer, ours / theirs]


SHAPES = {"small": (450, 7, 3), "large": (60_000, 36, 7)}


def lazily(X, y):
    table = dd.from_pandas(pd.DataFrame(X).add_prefix("x").assign(label=y), npartitions=4).persist()
    return table.drop(columns="label"), table["label"]


INTERFACES = {
    "array": lambda X, y: (X, y),
    "pandas": lambda X, y: (pd.DataFrame(X).add_prefix("x"), pd.Series(y)),
    "Polars": lambda X, y: (pl.DataFrame(X), pl.Series(y)),
    "Dask": lazily,
}


def jobs_on(X, y, few):
    """Each public function that takes rows. `few` are the first hundred of them."""
    model = Model().fit(X, y)
    jobs = {
        "`fit`": lambda: Model().fit(X, y),
        "`fit`, minimax": lambda: Model("minimax").fit(X, y),
        '`fit`, `max_features="auto"`': lambda: Model(max_features="auto").fit(X, y),
        "`predict`": lambda: np.asarray(model.predict(X)),
        "`predict_proba`": lambda: np.asarray(model.predict_proba(X)),
        "`transform`": lambda: np.asarray(model.transform(X)),
    }
    if isinstance(X, dd.DataFrame):
        return jobs
    return jobs | {
        '`fit`, `skew="auto"`': lambda: Model(skew="auto").fit(X, y),
        "`partial_fit`": lambda: Model().partial_fit(X, y, model.classes_).coef_,
        "`report`": lambda: lc.report(model, X, y),
        "`report`, zone and baseline": lambda: lc.report(
            model, X, y, min_probability=0.9, baseline=LDA()
        ),
        "`identify` 100 rows": lambda: lc.identify(few, X, y),
        "`nearest_population`": lambda: str(lc.nearest_population(few, X, y)),
        "`compare_groups`": lambda: str(lc.compare_groups(X, y)),
        "its stepwise table": lambda: lc.compare_groups(X, y).to_frame("stepwise"),
        "`Moments.from_data`": lambda: lc.Moments.from_data(X),
        "`to_json` and back": lambda: Model.from_json(model.to_json()),
        "`to_sql`": lambda: model.to_sql("rows"),
    }


def column(shape, interface, threads):
    X, y = classes(*shape, seed=5, distance=2.5)
    jobs = jobs_on(*interface(X, y), interface(X[:100], y[:100])[0])
    with dask.config.set(scheduler="threads", num_workers=threads):
        peer, *ours = best_times(
            lambda: LDA().fit(X, y), *jobs.values(), rounds=2, threads=threads, at_least=0.02
        )
    return {name: took / peer for name, took in zip(jobs, ours, strict=True)}


def interfaces():
    """In multiples of one LDA fit to the array: one thread / two threads"""
    yield ["function", *(f"{size} {name}" for size in SHAPES for name in INTERFACES)]
    warnings.simplefilter("ignore")
    cases = product(SHAPES.values(), INTERFACES.values())
    found = [[column(*case, threads) for threads in (1, 2)] for case in cases]
    for name in found[0][0]:
        ratios = ([one[name] for one in both if name in one] for both in found)
        yield [name, *(" / ".join(f"{float(f'{r:.2g}'):g}" for r in each) for each in ratios)]


TABLES = [against_lda, interfaces]
