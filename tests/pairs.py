"""Problems, and independent computations, that the tests of NormalPair share."""

import json
from pathlib import Path

import mpmath as mp
import numpy as np
from hypothesis import strategies as st
from scipy.special import ndtr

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


def reference_errors(case):
    """For each quantity, its largest error: relative, or absolute for a margin below 1."""
    pair = pair_of(case)

    def worst(found, wanted, floor):
        return np.max(np.abs(np.subtract(found, wanted)) / np.maximum(np.abs(wanted), floor))

    found = [*exact_margins(pair, pair.minimax()), pair.distance / 2]
    yield "minimax", worst(found, case["minimax_y"], 1)

    wanted = [(point["y1"], point["y2"]) for point in case["frontier"]]
    frontier = pair.frontier([y2 for _, y2 in wanted])
    found = [[exact_margins(pair, rule) for rule in frontier], np.c_[frontier.y1, frontier.y2]]
    yield "frontier", worst(found, wanted, 1)

    priors = [(point["prior1"], 1 - point["prior1"]) for point in case["bayes"]]
    found = [ndtr(np.negative(exact_margins(pair, pair.bayes(both)))) @ both for both in priors]
    yield "Bayes risk", worst(found, [point["risk"] for point in case["bayes"]], 0)

    rules = [pair.quadratic((point["prior1"], 1 - point["prior1"])) for point in case["quadratic"]]
    wanted = [(point["error1"], point["error2"]) for point in case["quadratic"]]
    yield "quadratic errors", worst([(rule.error1, rule.error2) for rule in rules], wanted, 1e-300)


def risk(rule, prior1):
    return prior1 * rule.error1 + (1 - prior1) * rule.error2
