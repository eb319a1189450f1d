"""Families of classification problems, real and made up, each drawn afresh from a seed."""

from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split
from tasks import many_class_tasks, other_tasks, two_class_tasks

FRESH_ROWS = 3000


class Problem(NamedTuple):
    """Rows to fit, with any subjects, and fresh rows to judge by."""

    X: np.ndarray
    y: np.ndarray
    fresh: np.ndarray
    truth: np.ndarray
    groups: np.ndarray | None = None


@cache
def real_tasks(many):
    return many_class_tasks() if many else two_class_tasks() + other_tasks()


def real(rng, rows_a_class, many=False):
    tasks = real_tasks(many)
    _, X, y = tasks[rng.integers(len(tasks))]
    size = min(rows_a_class * (y.max() + 1), 2 * len(y) // 3)
    X, fresh, y, truth = train_test_split(
        X, y, train_size=size, stratify=y, random_state=rng.integers(2**31)
    )
    return Problem(X, y, fresh, truth)


def made_up(rng, sizes, rows):
    """`rows` draws a row for each class in a list."""
    y = np.repeat(range(len(sizes)), sizes)
    truth = rng.choice(y, FRESH_ROWS)
    return Problem(rows(y), y, rows(truth), truth)


def normal(rng, k, p, distance, unlike=0.0):
    """Draws from k correlated normal classes, whose spreads differ by factors near e**unlike."""
    means = rng.normal(size=(k, p))
    means *= distance / np.sqrt(2 * means.var(axis=0, ddof=1).sum())
    spreads, mix = rng.lognormal(0, unlike, (k, p)), np.eye(p) + rng.normal(0, 0.4 / p**0.5, (p, p))
    return lambda y: (means[y] + spreads[y] * rng.normal(size=(len(y), p))) @ mix


def few_real_rows(rng):
    return real(rng, 20)


def more_real_rows(rng):
    return real(rng, 200)


def many_real_classes(rng):
    return real(rng, 25, many=True)


def missing_values(rng):
    X, y, fresh, truth, _ = real(rng, 80)
    X, fresh = (np.where(rng.random(rows.shape) < 0.2, np.nan, rows) for rows in (X, fresh))
    return Problem(X, y, fresh, truth)


def mistyped_cells(rng):
    problem = real(rng, 80)
    problem.X[tuple(rng.integers(problem.X.shape, size=(4, 2)).T)] *= 100
    return problem


def copied_columns(rng):
    X, y, fresh, truth, _ = real(rng, 20)
    columns = np.r_[: X.shape[1], [rng.integers(X.shape[1])] * 20]
    return Problem(X[:, columns], y, fresh[:, columns], truth)


def repeated_measures(rng):
    p = rng.integers(3, 20)
    X, y, fresh, truth, _ = made_up(rng, rng.integers(12, 40, 2), normal(rng, 2, p, 2.5, 0.4))
    subjects = np.repeat(range(len(y)), 5)
    X, fresh = (rows + rng.normal(0, 0.5, rows.shape) for rows in (X[subjects], fresh))
    return Problem(X, y[subjects], fresh, truth, subjects)


def unlike_covariances(rng):
    return made_up(rng, rng.integers(30, 600, 2), normal(rng, 2, rng.integers(2, 10), 2, 0.9))


def many_unlike_classes(rng):
    k = rng.integers(3, 9)
    return made_up(rng, rng.integers(5, 150, k), normal(rng, k, 5, 4, 0.5))


def many_classes_of_all_widths(rng):
    k = rng.integers(6, 12)
    means, widths = rng.normal(size=(k, 8)), rng.lognormal(-0.3, 0.6, (k, 1))
    return made_up(rng, [120] * k, lambda y: means[y] + widths[y] * rng.normal(size=(len(y), 8)))


def many_heavy_tailed_classes(rng):
    k = rng.integers(3, 7)
    means = rng.normal(0, 1.5, (k, 4))
    return made_up(rng, [100] * k, lambda y: means[y] + rng.standard_t(2, (len(y), 4)))


def as_many_columns_as_rows(rng):
    n = rng.integers(10, 35)
    return made_up(rng, [n, n], normal(rng, 2, 2 * n - 2, 4))


def one_small_class(rng):
    return made_up(rng, [rng.integers(5, 15), 300], normal(rng, 2, 4, 3, 0.2))


def one_narrow_class(rng):
    spreads = np.array([[1], [rng.uniform(0.02, 0.4)]])
    sizes, shift = rng.integers(100, 1000, 2), rng.uniform(0.5, 2) * np.eye(3)[0]
    return made_up(
        rng, sizes, lambda y: spreads[y] * rng.normal(size=(len(y), 3)) + np.outer(y, shift)
    )


def flag_in_one_class(rng):
    base, rate = normal(rng, 2, 3, 1.7), rng.uniform(0.01, 0.3)
    sizes = rng.integers(20, 500, 2)
    return made_up(rng, sizes, lambda y: np.c_[base(y), y * (rng.random(len(y)) < rate)])


def idle_flags(rng):
    base, rates = normal(rng, 2, 2, 5), rng.uniform(0.05, 0.5, 50)
    sizes = rng.integers(3, 12, 2)
    return made_up(rng, sizes, lambda y: np.c_[base(y), rng.random((len(y), 50)) < rates])


def many_rows(rng):
    return made_up(rng, rng.integers(500, 20_000, 2), normal(rng, 2, 3, 2, 0.7))


def skewed_columns(rng):
    base = normal(rng, 2, 5, 2.5, 0.3)
    return made_up(rng, rng.integers(50, 800, 2), lambda y: np.exp(0.8 * base(y)))


def one_class_often_lacks_values(rng):
    problem = real(rng, 80)
    X, y = problem[:2]
    X[np.outer((y == 0) & (rng.random(len(y)) < 0.5), np.arange(X.shape[1]) > 0)] = np.nan
    return problem


FAMILIES = [
    few_real_rows,
    more_real_rows,
    many_real_classes,
    missing_values,
    mistyped_cells,
    copied_columns,
    repeated_measures,
    unlike_covariances,
    many_unlike_classes,
    many_classes_of_all_widths,
    many_heavy_tailed_classes,
    as_many_columns_as_rows,
    one_small_class,
    one_narrow_class,
    flag_in_one_class,
    idle_flags,
    skewed_columns,
    many_rows,
    one_class_often_lacks_values,
]
