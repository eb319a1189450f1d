"""Every explorer, driven without a browser."""

import gc
import itertools
import tracemalloc

import numpy as np
import polars as pl
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from pairs import random_pair

import linclass as lc

WITH_PAIR = [
    "rule",
    "tangent",
    "frontier",
    "exceptional",
    "criteria",
    "bayes",
    "quadratic",
    "robustness",
    "estimates",
]
OWN_PAIRS = {
    "one dimension": lc.NormalPair(0, 1, 3, 4),
    "five dimensions": random_pair(np.random.default_rng(0), 5),
    "singular": lc.NormalPair([0, 0], [[1, 1], [1, 1]], [1, 3], np.eye(2)),
    "odd units": lc.NormalPair(
        [1e9, 0], np.diag([1e6, 1e-18]), [1e9 + 900, 2e-9], np.diag([3e6, 4e-19])
    ),
    "far apart": lc.NormalPair([0, 0], np.eye(2), [300, 0], np.diag([2, 5])),
}


def skull_frame():
    X, epoch = lc.datasets.load_skulls(as_frame=True)
    return X.assign(epoch=epoch)


def drive_to_every_corner(panel):
    ends = [(slider.min, slider.max) for slider in panel.sliders.values()]
    for corner in itertools.product(*ends):
        panel.move(**dict(zip(panel.sliders, corner, strict=True)))
        assert panel.readout and "nan" not in str(list(panel.readout.values()))


@pytest.mark.parametrize("name", lc.explore.__all__)
def test_every_preset_and_every_end(name):
    panel = (
        lc.explore.data(skull_frame(), "epoch") if name == "data" else getattr(lc.explore, name)()
    )
    start = panel.image.value
    for slider in panel.sliders.values():
        slider.value = slider.max if slider.value != slider.max else slider.min
        assert panel.image.value != start
        panel.reset_button.click()
        assert panel.image.value == start
    for preset in panel.preset.options:
        panel.preset.value = preset
        assert all(ax.get_xlabel() and ax.get_ylabel() for ax in panel.canvas.figure.axes)
        figure = panel.canvas.figure
        assert all(key.get_window_extent().width < figure.bbox.width for key in figure.legends)
        drive_to_every_corner(panel)


@pytest.mark.parametrize("name", WITH_PAIR)
@pytest.mark.parametrize("kind", OWN_PAIRS)
def test_the_users_own_pair(name, kind):
    panel = getattr(lc.explore, name)(OWN_PAIRS[kind])
    assert panel.preset.value.startswith("Your pair")
    drive_to_every_corner(panel)


def test_the_users_own_frame_stays_text():
    frame = skull_frame().replace({"epoch": {"c1850BC": "<b>", "c200BC": r"$\bad{$"}})
    panel = lc.explore.data(pl.from_dict(frame.to_dict("list")), "epoch")
    assert "error on &lt;b&gt;" in panel.text.value and panel._repr_mimebundle_()["image/png"]
    with pytest.raises(ValueError, match="column 'species'"):
        lc.explore.data(frame, "species")


def test_two_panels_do_not_interfere():
    first, second = lc.explore.frontier(), lc.explore.frontier()
    before = second.image.value
    first.preset.value = "Worse than a coin"
    first.move(t=1.3)
    second.move()
    assert second.image.value == before != first.image.value


def test_a_thousand_moves_leak_nothing():
    panel, windows = lc.explore.frontier(), pyplot.get_fignums()

    def after(moves):
        for i in range(moves):
            panel.sliders["t"].value = i % 100 / 100
        gc.collect()
        figures = sum(type(item) is Figure for item in gc.get_objects())
        return figures, tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    (figures, memory), (later_figures, later_memory) = after(100), after(1000)
    tracemalloc.stop()
    assert later_figures == figures and pyplot.get_fignums() == windows
    assert later_memory - memory < 200_000
