"""What each of the classifier's heuristics is worth: switch it off, and fit the same problems."""

import warnings
from contextlib import ExitStack
from functools import cache
from unittest.mock import patch

import numpy as np
from problems import FAMILIES
from scipy.special import ndtr
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import linclass as lc
from linclass.classifier.steps.criteria import Criterion

Model = lc.AndersonBahadurClassifier
SEEDS = 40
CAP = 0.1
MEASURES = ["error", "100 × log loss", "minimax", "cap", "batches"]
STEPS = "classifier.steps"


def unsteadied(held):
    means, variances = held.moments()
    return means, np.sqrt(variances)


# What to put in the place of each name, so that the heuristic is gone.
SWITCHES = {
    "the outlier screen": {"estimation.fences.FENCE": 1e99},
    "less weight in a long tail": {f"{STEPS}.samples.damped": lambda data, screen: data},
    "doubt of a lucky separator": {"estimation.statistics.LUCKY_ROWS": 1e-3},
    "one vote for copied columns": {"estimation.statistics.COPY_SLACK": -1.0},
    "a least ridge when rows are few": {f"{STEPS}.tuning.MOST_DF": 1e9},
    "the soft vote over ridges": {f"{STEPS}.tuning.VOTE_SHARPNESS": 1e9},
    "pooling": {f"{STEPS}.tuning.sampling_share": lambda covs, sizes: 0.0},
    "unequal covariances": {f"{STEPS}.tuning.sampling_share": lambda covs, sizes: 1.0},
    "the square in pooling": {f"{STEPS}.tuning.POOLING_POWER": 1},
    "a scarce column's ridge": {
        f"{STEPS}.samples.scarcity": lambda data: np.zeros(data.rows.shape[1])
    },
    "even missing values among the classes": {f"{STEPS}.samples.evened": lambda data, filled: data},
    "steadied spreads": {f"{STEPS}.smoothing.steadied_moments": unsteadied},
    "the second Bayes direction": {f"{STEPS}.criteria.standard_error": lambda loss, n: np.inf},
    "a cap's own loss in tuning": {f"{STEPS}.criteria.Cap.loss": Criterion.loss},
    "a cap's start clear of the other class": {f"{STEPS}.criteria.CLEAR_MARGIN": 0.0},
    "joint offsets": {f"{STEPS}.criteria.joint_shifts": lambda held, slopes, _: 0 * slopes},
    "their soft maximum": {f"{STEPS}.offsets.SOFTNESS": 0.0},
    "a slope for each pair": {f"{STEPS}.calibration.PAIR_SLOPE_SD": 1e-4},
    "a common factor on the slopes": {f"{STEPS}.calibration.SLOPE_SD": 1e-4},
    "fitted intercepts": {f"{STEPS}.calibration.INTERCEPT_SD": 1e-4},
    "bends in the link": {f"{STEPS}.calibration.BEND_SD": 1e-3},
    "knots for a narrow class": {f"{STEPS}.calibration.NARROW": 1e99},
    "a least probability": {f"{STEPS}.calibration.CREDIT": 1e99},
}


def class_errors(model, problem):
    wrong = model.predict(problem.fresh) != problem.truth
    return 100 * np.bincount(problem.truth, wrong) / np.bincount(problem.truth).clip(1)


def losses(problem):
    """One number for each of MEASURES, or NaN where it does not apply."""
    X, y, fresh, truth, groups = problem
    bayes, fair = (Model(name).fit(X, y, groups=groups) for name in ("bayes", "minimax"))
    own = bayes.predict_proba(fresh)[range(len(truth)), truth]
    found = [100 * (1 - bayes.score(fresh, truth)), -100 * np.log(own.clip(1e-6)).mean()]
    found += [class_errors(fair, problem).max(), np.nan, np.nan]
    if y.max() == 1:
        capped = Model("fixed_error", protected_class=1, max_error=CAP, confidence=None)
        found[3] = class_errors(capped.fit(X, y, groups=groups), problem)[0]
    if groups is None and not np.isnan(X).any():
        found[4] = 100 * (1 - Model().partial_fit(X, y, np.unique(y)).score(fresh, truth))
    return found


@cache
def problems():
    rngs = [
        [np.random.default_rng([i, seed]) for seed in range(SEEDS)] for i in range(len(FAMILIES))
    ]
    return [list(map(family, own)) for family, own in zip(FAMILIES, rngs, strict=True)]


def all_losses(switches):
    """The losses (families, seeds, measures) with these names replaced."""
    with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        for name, value in switches.items():
            stack.enter_context(patch(f"linclass.{name}", value))
        return np.array([list(map(losses, family)) for family in problems()])


def summary(changes):
    changes = changes[~np.isnan(changes)]
    return changes.mean(), changes.std(ddof=1) / np.sqrt(len(changes))


def row(name, changes):
    """The mean change in each measure, and the family and measure that most surely lose."""
    means = ["{:+.2f} ± {:.2f}".format(*summary(one)) for one in np.moveaxis(changes, 2, 0)]
    mean, error = changes.mean(axis=1), changes.std(axis=1, ddof=1) / np.sqrt(SEEDS)
    i, j = np.unravel_index(np.nanargmax(mean - 3 * error), mean.shape)
    where = f"{FAMILIES[i].__name__.replace('_', ' ')}, {MEASURES[j]}"
    worst = f"{where}: {mean[i, j]:+.1f} ± {error[i, j]:.1f}"
    return [name, *means, worst if mean[i, j] > 3 * error[i, j] else "none"]


def heuristics():
    """The rise in each loss when a heuristic is switched off, with its standard error"""
    yield ["without", *MEASURES, "surest loss in one family"]
    usual = all_losses({})
    for name, switches in SWITCHES.items():
        yield row(name, all_losses(switches) - usual)


def kernel_features(z, rng):
    mixed = StandardScaler().fit_transform(np.c_[np.exp(z[:, :3]), z[:, 3:6] > 1.5, z[:, 6:8]])
    return Nystroem(n_components=80, gamma=1, random_state=0).fit_transform(mixed)


def imputed_flags(z, rng):
    flags = rng.random((len(z), 100)) < np.tile(ndtr(z - 3.7), 10)
    return SimpleImputer().fit_transform(np.where(rng.random(flags.shape) < 0.3, np.nan, flags))


# Each with the columns that it is for, made from normal ones, and what switches it off.
SAFEGUARDS = {
    "knowing an imputer's values": (
        "100 rare flags, 30% filled by the mean",
        imputed_flags,
        ("estimation.fences._imputed", lambda offsets, means: np.zeros(offsets.shape, bool)),
    ),
    "keeping far values that tell": (
        "shares near 0, or exactly 1",
        lambda z, rng: np.where(z > 1.5, 1, rng.beta(1, 60, z.shape)),
        ("estimation.preparation._spared", lambda ready, *_: ready),
    ),
    "a least weight in a tail": (
        "narrow kernel features",
        kernel_features,
        ("estimation.outliers.LEAST_WEIGHT", 0.0),
    ),
    "pulling in absurd scores": (
        "lognormal, with a log spread of 4",
        lambda z, rng: np.exp(4 * z),
        (f"{STEPS}.calibration.WIDTHS", 1e99),
    ),
}


def mean_error(model, columns):
    y, errors = np.arange(3000) % 2, []
    for rng in map(np.random.default_rng, range(SEEDS)):
        X = columns(
            rng.normal(size=(3000, 10)) + np.outer(y - 0.5, np.resize([0.7, -0.7], 10)), rng
        )
        with warnings.catch_warnings(action="ignore"):
            errors.append(1 - model.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]))
    return 100 * np.mean(errors)


def safeguards():
    """Error on the columns that each safeguard is for, %"""
    yield ["safeguard", "columns", "with it", "without it", "logistic regression"]
    peer = make_pipeline(StandardScaler(), LogisticRegression())
    for name, (kind, columns, (target, value)) in SAFEGUARDS.items():
        with patch(f"linclass.{target}", value):
            without = mean_error(Model(), columns)
        yield [name, kind, mean_error(Model(), columns), without, mean_error(peer, columns)]


TABLES = [heuristics, safeguards]
