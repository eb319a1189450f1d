"""The chapters' plain code for the nearest population, against the package and at any scale."""

import numpy as np
import pytest
from hypothesis import given
from pairs import seeds

import linclass as lc
from linclass.casework.distance import Layout
from linclass.casework.mahalanobis import squared_mahalanobis, theorem1_scores
from linclass.casework.rivals import MOST_RIVALS
from linclass.casework.srivastava import regression_scores, theorem2_scores, total_scatter
from linclass.casework.uncertainty import may_be_nearest


def study(rng, sizes, p=3):
    groups = [rng.normal(size=(n, p)) + 2 * rng.normal(size=p) for n in sizes]
    S = sum((rows - rows.mean(axis=0)).T @ (rows - rows.mean(axis=0)) for rows in groups)
    return groups, np.array([rows.mean(axis=0) for rows in groups]), S


@given(seeds)
def test_the_package_runs_the_chapters_rule(seed):
    rng = np.random.default_rng(seed)
    sizes = np.r_[rng.integers(1, 5), rng.integers(4, 9, 3)]
    groups, means, S = study(rng, sizes)
    arguments = groups[0], np.vstack(groups[1:]), np.repeat([1, 2, 3], sizes[1:]), "srivastava"
    for cov, M in [(S, S), (None, total_scatter(means, sizes, S))]:
        expected = regression_scores(means, sizes, M)
        assert lc.nearest_population(*arguments, cov).scores == pytest.approx(expected)


@given(seeds)
def test_equal_sizes_give_the_papers_theorems(seed):
    _, means, S = study(np.random.default_rng(seed), [4] * 5)
    sizes, scale = np.full(5, 4), 4 * 5 / (5 * 4 - 4)  # n (k + 1) / (5k - 4)
    W = total_scatter(means, sizes, S)
    assert regression_scores(means, sizes, S) == pytest.approx(scale * theorem1_scores(means, S))
    assert regression_scores(means, sizes, W) == pytest.approx(scale * theorem2_scores(means, 4, S))


@given(seeds)
def test_two_populations_of_one_size_go_by_distance(seed):
    rng = np.random.default_rng(seed)
    sizes = np.array([rng.integers(1, 9), 5, 5])
    _, means, S = study(rng, sizes)
    nearest = squared_mahalanobis(means[1:], means[0], S).argmin()
    for M in (S, total_scatter(means, sizes, S)):
        assert regression_scores(means, sizes, M, rng.uniform(-0.9, 0.9)).argmax() == nearest


@pytest.mark.parametrize("k", [1, 4, MOST_RIVALS + 10])
def test_candidates_of_stacked_studies_are_those_of_each(k):
    rng = np.random.default_rng(k)
    layout = Layout(rng.normal(size=(20, k, 3)), rng.integers(2, 40, k).astype(float), 7, 60)
    each = [may_be_nearest(layout._replace(offsets=one), 0.9) for one in layout.offsets]
    assert np.array_equal(may_be_nearest(layout, 0.9), each)


def test_the_first_releases_lesson_finds_what_it_quotes():
    regions = lc.explore.regions()
    assert regions.readout["at the centres of A, B, C the paper picks"] == "A, B, C"
    regions.move(y=0)
    assert regions.readout["at the centres of A, B, C the paper picks"] == "A, B, B"

    picks = lc.explore.right_pick()
    picks.move(n=200)
    assert (picks.preset.value, picks.sliders["k"].value) == ("The others surround it", 5)
    assert picks.readout["the paper's rule is right"] == "0%"
