"""Known parameters: minimax and the frontier against cvxpy, quadratic errors against gx2."""

import sys
import warnings
from functools import partial
from pathlib import Path

import cvxpy
import gx2
import numpy as np
from timing import best_times

import linclass as lc

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from pairs import CASES, reference_errors


def parameters(p):
    """Two unrelated covariances, and means about three standard deviations apart."""
    rng = np.random.default_rng(p)
    cov1, cov2 = (np.cov(rng.normal(size=(p, 3 * p + 5))) for _ in range(2))
    return np.zeros(p), cov1, 3 * rng.normal(size=p) / p**0.5, cov2


def cone_minimax(mean1, cov1, mean2, cov2):
    b = cvxpy.Variable(len(mean1))
    spread = sum(cvxpy.norm(np.linalg.cholesky(cov).T @ b) for cov in (cov1, cov2))
    return 1 / cvxpy.Problem(cvxpy.Minimize(spread), [(mean2 - mean1) @ b == 1]).solve()


def our_minimax(*given):
    return lc.NormalPair(*given).minimax().y1


def our_frontier(*given):
    return lc.NormalPair(*given).frontier(np.linspace(-3, 8, 1000)).error1


def gx2_errors(mean1, cov1, mean2, cov2):
    inverse1, inverse2 = np.linalg.inv(cov1), np.linalg.inv(cov2)
    volumes = np.linalg.slogdet(cov1)[1] - np.linalg.slogdet(cov2)[1]
    quad = {
        "q2": (inverse1 - inverse2) / 2,
        "q1": inverse2 @ mean2 - inverse1 @ mean1,
        "q0": (mean1 @ inverse1 @ mean1 - mean2 @ inverse2 @ mean2 + volumes) / 2,
    }
    with warnings.catch_warnings(action="ignore"):
        return [
            float(gx2.cdf(0, *gx2.norm_quad_to_gx2_params(mean, cov, quad), side=side))
            for mean, cov, side in ((mean1, cov1, "upper"), (mean2, cov2, "lower"))
        ]


def our_errors(*given):
    rule = lc.NormalPair(*given).quadratic()
    return [rule.error1, rule.error2]


def race(name, p, ours, peer, agree):
    ours, peer = partial(ours, *parameters(p)), partial(peer, *parameters(p))
    if agree:
        np.testing.assert_allclose(ours(), peer(), rtol=1e-5, atol=agree)
    mine, theirs = best_times(ours, peer)
    return [name, p, 1e3 * mine, 1e3 * theirs, theirs / mine]


def speed():
    """Known parameters, construction and input checks included"""
    yield ["job, and its peer", "p", "linclass, ms", "peer, ms", "times faster"]
    for p in (10, 100, 500):
        yield race("minimax; cvxpy", p, our_minimax, cone_minimax, 1e-6)
    yield race("1,000-point frontier; one cvxpy solve", 100, our_frontier, cone_minimax, None)
    for p in (2, 10, 100):
        yield race("both quadratic errors; gx2", p, our_errors, gx2_errors, 1e-3)


def accuracy():
    """Largest error against the reference answers"""
    yield ["quantity", "17 problems", "far from the origin"]
    errors = {case["name"]: dict(reference_errors(case)) for case in CASES}
    far = errors.pop("far from the origin")
    for quantity in far:
        yield [quantity, max(case[quantity] for case in errors.values()), far[quantity]]


TABLES = [accuracy, speed]
