"""A panel's redraw, beside the same figure through ipywidgets.interact, in a real kernel."""

import json
from pathlib import Path
from subprocess import DEVNULL

import nbformat
from nbclient import NotebookClient

# Runs in the kernel. `interactive` is what `interact` builds and displays.
RACE = """
import itertools, json, sys
sys.path.insert(0, {folder!r})
import ipywidgets
from matplotlib import pyplot
from timing import best_times
import linclass as lc

def race(name):
    panel = getattr(lc.explore, name)()
    case, (key, slider) = panel.canvas.case, next(iter(panel.sliders.items()))
    values = {{key: slider.value for key, slider in panel.sliders.items()}}

    def redraw(value):
        figure = pyplot.figure(figsize=panel.canvas.figure.get_size_inches(), layout="constrained")
        print(panel._scene(figure, case)(**{{**values, key: value}}))
        for artist in figure.findobj(lambda artist: artist.get_animated()):
            artist.set_animated(False)
        figure.legend(loc="outside lower center", ncols=6)
        pyplot.show()

    twin = type(slider)(min=slider.min, max=slider.max, step=slider.step, value=slider.value)
    ipywidgets.interactive(redraw, value=twin)

    def mover(widget):
        step = widget.step if widget.value < widget.max else -widget.step
        places = itertools.cycle([widget.value + step, widget.value])
        return lambda: setattr(widget, "value", next(places))

    times = best_times(mover(slider), mover(twin), rounds=3, at_least=0.1)
    panel.close()
    return times

times = {{name: race(name) for name in lc.explore.__all__}}
"""


def redraws():
    """One slider move, until the picture has been sent"""
    yield ["explorer", "panel, ms", "interact, ms", "times faster"]
    source = RACE.format(folder=str(Path(__file__).parent))
    cells = [*map(nbformat.v4.new_code_cell, [source, "print(json.dumps(times))"])]
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=900)
    client.widget_registry.clear()  # echoing an Output widget can make the client miss a reply
    client.execute(stderr=DEVNULL)
    for name, (ours, theirs) in json.loads(cells[1].outputs[0].text).items():
        yield [name, 1e3 * ours, 1e3 * theirs, theirs / ours]


TABLES = [redraws]
