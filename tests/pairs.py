"""Problems, and independent computations, that the tests of NormalPair share."""

import json
from pathlib import Path

import mpmath as mp
import numpy as np
from hypothesis import strategies as st

import linclass as lc

CASES = json.loads(Path(__file__).with_name("normal_pairs.json").read_text())
seeds = st.integers(0, 2**32 - 1)


def pair_of(case):
    return lc.NormalPair(*(case[key] for key in ("mean1", "cov1", "mean2", "cov2")))


def random_pair(rng, p=None, spread=1.0):
    p = p or rng.integers(1, 7)

    def cov():
        turn = np.linalg.qr(rng.normal(size=(p, p)))[0]
        return turn * np.exp(spread * rng.normal(size=p)) @ turn.T

    return lc.NormalPair(rng.normal(size=p), cov(), rng.normal(size=p), cov())


def exact_margins(pair, rule):
    """(1.7) from the rule's b and c, in 60-digit arithmetic."""
    if np.isinf(rule.c):
        return rule.c, -rule.c
    with mp.workdps(60):
        b = mp.matrix(rule.b.tolist())

        def margin(mean, cov):
            gap = rule.c - (b.T * mp.matrix(mean.tolist()))[0]
            return float(gap / mp.sqrt((b.T * mp.matrix(cov.tolist()) * b)[0]))

        return margin(pair.mean1, pair.cov1), -margin(pair.mean2, pair.cov2)


def risk(rule, prior1):
    return prior1 * rule.error1 + (1 - prior1) * rule.error2
