"""Run notebooks in a real kernel and save their outputs.

    python scripts/notebooks.py [NOTEBOOK ...]

A saved slider is its still picture, so the notebook reads well with no kernel behind it.
`nbdev-test --save` keeps the live widget, and misses an exception in its callback.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from kernels import QuickKernelManager
from nbclient import NotebookClient
from nbdev.clean import clean_nb
from nbdev.config import get_config
from nbformat import NotebookNode
from traitlets.config import Config

ROOT = Path(__file__).resolve().parents[1]
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
KERNEL = {"display_name": "python3", "language": "python", "name": "python3"}
CELL_SECONDS = 120  # less than a test is allowed, so that a hang is reported with its cell

# Runs first. ipywidgets logs an exception in a callback and carries on; this makes it count.
STRICT = """
import warnings
warnings.simplefilter("error", RuntimeWarning)
_shown_errors = []
def _record(*args, _show=get_ipython().showtraceback, **kwargs):
    import sys
    _shown_errors.append(repr(sys.exc_info()[1]))
    _show(*args, **kwargs)
get_ipython().showtraceback = _record
"""
# TQDM_DISABLE stops a bar of text, but tqdm's widget ignores it.
NO_BARS = """
get_ipython().display_formatter.ipython_display_formatter.for_type_by_name(
    "tqdm.notebook", "TqdmHBox", lambda bar: None
)
"""
VERDICT = "assert not _shown_errors, _shown_errors"


def all_notebooks() -> list[Path]:
    """Every notebook under nbs/."""
    paths = sorted((ROOT / "nbs").rglob("*.ipynb"))
    return [path for path in paths if ".ipynb_checkpoints" not in path.parts]


def run(path: Path) -> NotebookNode:
    """Execute a notebook. Any exception raises, a RuntimeWarning or one in a callback included."""
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    first, last = map(nbformat.v4.new_code_cell, [STRICT + NO_BARS, VERDICT])
    notebook.cells = [first, *notebook.cells, last]
    resources = {"metadata": {"path": str(path.parent)}}
    with TemporaryDirectory() as folder:  # sockets in a private folder: no ports to collide on
        sockets = {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
        config = Config({"KernelManager": sockets})
        client = NotebookClient(notebook, timeout=CELL_SECONDS, resources=resources, config=config)
        client.kernel_manager_class = QuickKernelManager
        client.coalesce_streams = True  # or a table that prints slowly is saved in pieces
        # nbclient echoes an Output widget's contents on the socket where it awaits the cell's reply.
        # That send can swallow ZeroMQ's one signal of the reply, which lies unread until the timeout.
        client.widget_registry.clear()
        client.execute(env=os.environ | {"TQDM_DISABLE": "1"})
    notebook.cells = notebook.cells[1:-1]
    return notebook


def clean(notebook: NotebookNode) -> None:
    """Do to a notebook what `nbdev-clean` would."""
    clean_nb(notebook, allowed_cell_metadata_keys=get_config(ROOT).allowed_cell_metadata_keys)


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Drop the live half of each slider, and what differs from run to run."""
    notebook.metadata = {"kernelspec": KERNEL}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)
    clean(notebook)
    return notebook


if __name__ == "__main__":
    for path in [Path(name).resolve() for name in sys.argv[1:]] or all_notebooks():
        print(path.relative_to(ROOT), flush=True)
        nbformat.write(tidy(run(path)), path)
