"""Many populations: error matrices against plain Monte Carlo, and the search against a longer one."""

import os
import subprocess
import sys
import time
from functools import partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri

import linclass as lc
from linclass.many_normals.margins import View, exact, margins
from linclass.many_normals.sampling import LEVEL

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from crowds import random_populations, shells, simplex, star

ACCURACY = 1e-4
ROOT = Path(__file__).resolve().parents[1]
VERSION_0_2 = "302f809"


def timed(job):
    start = time.process_time()
    result = job()
    return result, time.process_time() - start


def plain_monte_carlo(populations, rule, n, block=2**12):
    """The error matrix from `n` draws, which all the populations share."""
    rng, (k, p) = np.random.default_rng(0), populations.means.shape
    roots, counts = np.linalg.cholesky(populations.covs), np.zeros((k, k))
    whiten, volumes = np.linalg.inv(roots), np.linalg.slogdet(roots)[1][:, None]
    centres = whiten @ populations.means[..., None]
    for _ in range(n // block):
        for i, X in enumerate(populations.means[..., None] + roots @ rng.normal(size=(p, block))):
            if hasattr(rule, "coef"):
                scores = rule.coef @ X + rule.intercept[:, None]
            else:
                u = whiten @ X - centres
                scores = -volumes - np.einsum("kpn,kpn->kn", u, u) / 2
            counts[i] += np.count_nonzero(scores == scores.max(axis=0), axis=1)
    return counts / n


def race(name, k, p, n=2**18):
    populations = random_populations(np.random.default_rng(k), k, p, distance=3)
    rule, finding = timed(getattr(populations, name))
    matrix, ours = timed(partial(getattr, rule, "error_matrix"))
    counted, theirs = timed(partial(plain_monte_carlo, populations, rule, n))
    np.testing.assert_allclose(counted, matrix, atol=2.5 / np.sqrt(n))
    draws = (matrix * (1 - matrix)).max(axis=1).mean() * (ndtri(LEVEL / 2) / ACCURACY) ** 2
    theirs *= draws / n
    return [
        name,
        k,
        p,
        rule.tolerance,
        finding,
        ours,
        theirs,
        theirs / ours,
        theirs / (finding + ours),
    ]


def speed():
    """Seconds for an error matrix to within 0.0001"""
    yield [
        *("rule", "k", "p", "tolerance", "finding the rule", "its matrix", "Monte Carlo"),
        *("times faster", "counting the finding"),
    ]
    shells(3, 2)[0].quadratic(tolerance=0.1).errors.sum()  # so that no import is timed
    for name in ("minimax", "bayes", "quadratic"):
        yield race(name, 5, 4)
    yield race("minimax", 10, 10)
    yield race("quadratic", 10, 10)


def seconds_in(package, name, problem):
    """For a rule and its matrix, in a process that imports linclass from this folder."""
    code = (
        "import time, numpy, crowds\n"
        f"ten = crowds.{problem}\n"
        f"start = time.process_time(); ten.{name}().errors; print(time.process_time() - start)"
    )
    path = os.pathsep.join([str(package), str(ROOT / "tests")])
    env = os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([sys.executable, "-c", code], cwd=package, env=env))


def against_0_2():
    """Ten populations in ten dimensions: seconds for a rule and its matrix"""
    yield ["rule", "problems", "now", "version 0.2.0", "times faster"]
    three = [f"random_populations(numpy.random.default_rng({s}), 10, 10, 3)" for s in (10, 11, 12)]
    cases = [(name, "mean of three", three) for name in ("minimax", "bayes", "quadratic")]
    with TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", VERSION_0_2, "linclass"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=old, check=True)
        for name, words, problems in [*cases, ("quadratic", "the star", ["star(10)[0]"])]:
            took = [[seconds_in(home, name, one) for home in (ROOT, old)] for one in problems]
            now, then = np.mean(took, axis=0)
            yield [name, words, now, then, then / now]


def accuracy():
    """Largest error in any entry, against closed forms"""
    yield ["problem", "rule", "k", "p", "method", "tolerance", "actual error"]
    for problem, name, (populations, matrix) in (
        ("simplex", "minimax", simplex(5)),
        ("simplex", "minimax", simplex(10)),
        ("simplex", "bayes", simplex(20)),
        ("shells", "quadratic", shells(5, 4)),
        ("star", "quadratic", star(5)),
        ("star", "quadratic", star(10)),
    ):
        rule = getattr(populations, name)()
        method = "integrated" if rule.deterministic else "sampled"
        error = np.abs(rule.error_matrix - matrix).max()
        yield [problem, name, *populations.means.shape, method, rule.tolerance, error]


def long_search(populations, weigh, starts=25):
    """The least value of `max(weigh @ errors)` reached from random machines."""
    (k, p), rng = populations.means.shape, np.random.default_rng(1)
    variances, axes = np.linalg.eigh(populations.covs)
    view = View(populations.means, axes * np.sqrt(variances)[:, None] @ axes.mT, np.zeros(k))
    least, last = [1.0], {}

    def at(x):
        if last.get("x") != x.tobytes():
            y, by_coef, by_offset = margins(view, x[1 + k :].reshape(k, p), x[1 : 1 + k], exact)
            slopes = np.exp(-y * y / 2)[:, None] * np.c_[by_offset, by_coef.reshape(k, -1)]
            slopes = np.c_[np.ones(len(weigh)), weigh @ slopes / np.sqrt(2 * np.pi)]
            last.update(x=x.tobytes(), fun=x[0] - weigh @ ndtr(-y), jac=slopes)
            least.append((weigh @ ndtr(-y)).max())
        return last

    under = {"type": "ineq", "fun": lambda x: at(x)["fun"], "jac": lambda x: at(x)["jac"]}
    pull = 30 * np.eye(1 + k + k * p)[0]
    for _ in range(starts):
        seats = populations.means + rng.normal(size=(k, p))
        first = np.r_[1, -(seats**2).sum(axis=1) / 2, seats.ravel()]
        minimize(lambda x: (pull @ x, pull), first, jac=True, constraints=under, tol=1e-7)
    return min(least)


def pair_by_pair(populations, n=100_000):
    """The errors when each pair has its own minimax plane, and the best least score wins."""
    (k, p), rng = populations.means.shape, np.random.default_rng(0)
    X = (
        populations.means[:, None]
        + rng.normal(size=(n, p)) @ np.linalg.cholesky(populations.covs).mT
    )
    least = np.full((k, k, n), np.inf)
    for i, j in combinations(range(k), 2):
        parts = (part[one] for one in (i, j) for part in (populations.means, populations.covs))
        rule = lc.NormalPair(*parts).minimax()
        score = X @ rule.b - rule.c
        least[i], least[j] = np.minimum(least[i], -score), np.minimum(least[j], score)
    return (least.argmax(axis=0) != np.arange(k)[:, None]).mean(axis=1)


def search():
    """Unequal covariances: error in percent, over four problems of each size"""
    yield [
        *("k", "p", "worst error: pair by pair", "minimax", "most lost to the long search"),
        *("mean error: Fisher", "bayes", "most lost to the long search"),
    ]
    for k, p in ((3, 1), (3, 2), (4, 2), (5, 4)):
        rows = []
        for seed in range(10, 14):
            populations = random_populations(np.random.default_rng([k, p, seed]), k, p)
            worst, table = populations.minimax().errors.max(), populations.compare(tolerance=0.1)
            fisher, bayes, _ = table.risks.values()
            rows.append(
                [
                    *(
                        pair_by_pair(populations).max(),
                        worst,
                        worst - long_search(populations, np.eye(k)),
                    ),
                    *(fisher, bayes, bayes - long_search(populations, table.weights[None])),
                ]
            )
        mean, most = 100 * np.mean(rows, axis=0), 100 * np.max(rows, axis=0).clip(0)
        yield [k, p, mean[0], mean[1], most[2], mean[3], mean[4], most[5]]


TABLES = [accuracy, speed, against_0_2, search]
