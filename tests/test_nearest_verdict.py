"""nearest_population's printed verdict and its map, where the normal model does not hold."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import linclass as lc

STUDIES = 400
NOISE = 3 * (0.05 * 0.95 / STUDIES) ** 0.5


def study(rng, size, n, p, width=1.0, tail_df=None, apart=8):
    """A sample from the first of three groups, and the references."""
    y = np.repeat(range(3), [size + n, n, n])
    noise = (
        rng.normal(size=(len(y), p)) if tail_df is None else rng.standard_t(tail_df, (len(y), p))
    )
    X = apart * np.eye(3, p)[y] + np.where(y == 0, width, 1)[:, None] * noise
    return X[:size], X[size:], y[size:]


@pytest.mark.parametrize(
    ("size", "n", "tail_df"), [(1, 39, None), (1, 12, None), (1, 39, 4), (5, 30, None), (25, 30, 4)]
)
def test_the_verdict_holds_its_level_in_a_wide_group(size, n, tail_df):
    rng = np.random.default_rng(0)
    results = [lc.nearest_population(*study(rng, size, n, 8, 1.6, tail_df)) for _ in range(STUDIES)]
    assert np.mean([result.pvalues[0] <= 0.05 for result in results]) > 0.15
    assert 0.005 < np.mean([result.pvalue_any <= 0.05 for result in results]) < 0.05 + NOISE


@pytest.mark.parametrize(("size", "shift"), [(1, 4), (10, 1)])
def test_the_verdict_still_finds_strangers(size, shift):
    rng = np.random.default_rng(1)
    for _ in range(10):
        sample, X, y = study(rng, size, 30, 8)
        assert "resembles none of them" in repr(lc.nearest_population(sample - shift, X, y))


def drawn(sample, X, y, ax):
    for artist in [*ax.patches, *ax.lines, *ax.texts, *ax.artists]:
        artist.remove()
    return lc.nearest_population(sample, X, y).plot_map(ax)


@pytest.mark.parametrize(("size", "p", "width"), [(1, 30, 1), (1, 30, 1.6), (10, 30, 1)])
def test_the_maps_regions_cover(size, p, width):
    rng, ax, inside = np.random.default_rng(3), Figure().subplots(), []
    for _ in range(150):
        regions = drawn(*study(rng, size, 30, p, width, apart=5), ax).patches
        inside.append([region.get_path().contains_point((0, 0)) for region in regions])
    own, *others = np.mean(inside, axis=0)  # the sample is drawn at the origin
    assert 0.9 <= own < 1 and max(others) < 0.15


def test_the_sample_has_no_say_in_the_maps_axes():
    sample, X, y = study(np.random.default_rng(4), 1, 30, 30)
    maps = [drawn(row, X, y, Figure().subplots()) for row in (sample, 9 - sample)]
    first, second = (np.vstack([line.get_xydata() for line in ax.lines[1:]]) for ax in maps)
    assert np.diff(first, axis=0) == pytest.approx(np.diff(second, axis=0))
