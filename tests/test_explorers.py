"""Every explorer, driven without a browser."""

import numpy as np
import pytest
from marks import overflowing_text, scene_of, settings, strays
from pairs import random_pair
from sklearn.datasets import load_breast_cancer

import linclass as lc

GEOMETRY = ["rule", "tangent", "frontier", "exceptional", "criteria", "bayes", "quadratic"]
SIMULATIONS = ["robustness", "estimates"]
TEN = lc.NormalPair(np.zeros(10), np.eye(10), np.full(10, 0.5), np.diag(np.geomspace(0.1, 10, 10)))


def tumours():
    X, benign = load_breast_cancer(return_X_y=True)
    return lc.NormalPair.from_samples(X[benign == 1, :2], X[benign == 0, :2])


OWN_PAIRS = {
    "one dimension": lc.NormalPair(0, 1, 3, 4),
    "five dimensions": random_pair(np.random.default_rng(0), 5),
    "singular": lc.NormalPair([0, 0], [[1, 1], [1, 1]], [1, 3], np.eye(2)),
    "odd units": lc.NormalPair(
        [1e9, 0], np.diag([1e6, 1e-18]), [1e9 + 900, 2e-9], np.diag([3e6, 4e-19])
    ),
    "far apart": lc.NormalPair([0, 0], np.eye(2), [300, 0], np.diag([2, 5])),
    "the tumours of lesson 2": tumours(),
}


@pytest.mark.parametrize("name", lc.explore.__all__)
def test_every_mark_is_in_view_at_every_preset_and_end(name):
    panel = getattr(lc.explore, name)()
    whole = name in [*GEOMETRY, *SIMULATIONS, "data"]
    assert [f for preset in panel.presets for f in strays(panel, preset, whole_lines=whole)] == []
    assert overflowing_text(panel) == []
    assert all(ax.get_xlabel() or ax.get_ylabel() for ax in panel.canvas.figure.axes)
    start = panel.image.value
    for slider in panel.sliders.values():
        slider.value = slider.max if slider.value != slider.max else slider.min
        assert panel.image.value != start
        panel.reset_button.click()
        assert panel.image.value == start
    panel.close()


@pytest.mark.parametrize("name", GEOMETRY + SIMULATIONS)
@pytest.mark.parametrize("kind", OWN_PAIRS)
def test_the_users_own_pair(name, kind):
    panel = getattr(lc.explore, name)(OWN_PAIRS[kind])
    assert panel.preset.value.startswith("Your pair")
    assert strays(panel, panel.preset.value, whole_lines=True) == []
    panel.close()


@pytest.mark.parametrize("name", ["frontier", "criteria", "quadratic"])
def test_the_frontier_reaches_its_dots(name):
    panel = getattr(lc.explore, name)(TEN)
    for preset in panel.presets:
        figure, update = scene_of(panel, preset)
        lines = {line.get_label(): line for line in figure.axes[1].lines}
        x, y = lines["admissible rules"].get_data()
        dots = lines.keys() & {"your rule", "fixed error", "Bayes", "best line"}
        assert dots
        for values in settings(panel, preset):
            update(**values)
            for error1, error2 in (lines[dot].get_xydata()[0] for dot in dots):
                assert abs(np.interp(error1 - error2, x - y, x) - error1) < 0.003
