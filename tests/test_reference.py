"""The 60-digit reference answers, against margins recomputed from each rule's b and c."""

import pytest
from pairs import CASES, exact_margins, pair_of
from scipy.special import ndtr

pytestmark = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def close(value, case, scale=1.0):
    # With means near 1e5, a double holds c itself to only about 1e-11.
    tolerance = 1e-10 if case["name"] == "far from the origin" else 1e-12
    return pytest.approx(value, rel=tolerance, abs=tolerance * scale)


def test_minimax(case):
    pair = pair_of(case)
    assert exact_margins(pair, pair.minimax()) == close((case["minimax_y"],) * 2, case)
    assert pair.distance == close(2 * case["minimax_y"], case)


def test_frontier(case):
    pair = pair_of(case)
    frontier = pair.frontier([point["y2"] for point in case["frontier"]])
    for point, y1, rule in zip(case["frontier"], frontier.y1, frontier, strict=True):
        assert y1 == close(point["y1"], case)
        assert exact_margins(pair, rule) == close((point["y1"], point["y2"]), case)


def test_bayes(case):
    pair = pair_of(case)
    for point in case["bayes"]:
        prior = point["prior1"]
        y1, y2 = exact_margins(pair, pair.bayes((prior, 1 - prior)))
        assert prior * ndtr(-y1) + (1 - prior) * ndtr(-y2) == close(point["risk"], case, scale=0)


def test_quadratic(case):
    pair = pair_of(case)
    for point in case["quadratic"]:
        rule = pair.quadratic((point["prior1"], 1 - point["prior1"]))
        expected = pytest.approx((point["error1"], point["error2"]), rel=1e-11, abs=0)
        assert (rule.error1, rule.error2) == expected
