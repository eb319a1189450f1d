"""The theorems on the nearest population, on random studies."""

import numpy as np
import pytest
from hypothesis import given
from pairs import seeds

import linclass as lc
from linclass.casework.mahalanobis import Layout, layout_of
from linclass.casework.rivals import MOST_RIVALS
from linclass.casework.srivastava import srivastava_scores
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
    rows, group = np.vstack(groups), np.repeat(range(4), sizes)
    scores = lc.nearest_population(*arguments).scores
    for i, score in enumerate(scores, start=1):  # the R² of the positions on the measurements
        w = np.where(group == i, 0.5, group > 0)
        residual = np.linalg.lstsq(np.c_[np.ones(len(w)), rows], w)[1][0]
        assert score == pytest.approx(1 - residual / (len(w) * w.var()))
    known = lc.nearest_population(*arguments, S).scores
    assert known == pytest.approx(srivastava_scores(layout_of(means, sizes, S)))


@given(seeds)
def test_two_populations_of_one_size_go_by_distance(seed):
    rng = np.random.default_rng(seed)
    sizes = np.array([rng.integers(1, 9), 5, 5])
    _, means, S = study(rng, sizes)
    for df in (np.inf, sizes.sum() - 3):
        layout = layout_of(means, sizes, S / (sizes.sum() - 3), df)
        pick = srivastava_scores(layout, rng.uniform(-0.9, 0.9)).argmax()
        assert pick == layout.squared_distances.argmin()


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
