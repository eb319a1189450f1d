"""The 60-digit reference answers, against margins recomputed from each rule's b and c."""

import pytest
from pairs import CASES, reference_errors


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_answers(case):
    # With means near 1e5, a double holds c itself to only about 1e-11.
    tolerance = 1e-10 if case["name"] == "far from the origin" else 1e-12
    for quantity, error in reference_errors(case):
        assert error < tolerance, quantity
