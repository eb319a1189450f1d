"""Every notebook runs, and what is saved in it can be read without a kernel."""

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError
from notebooks import ROOT, WIDGET_VIEW, all_notebooks, run

each_notebook = pytest.mark.parametrize(
    "path", all_notebooks(), ids=lambda path: path.relative_to(ROOT / "nbs").as_posix()
)


def written(folder, *sources):
    path, cells = folder / "test.ipynb", list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


@each_notebook
def test_runs(path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")  # the kernel draws inline
    run(path)


@each_notebook
def test_saved_outputs_are_still_pictures_and_no_errors(path):
    for cell in nbformat.read(path, as_version=4).cells:
        outputs = cell.get("outputs", [])
        assert not any(out.output_type == "error" or out.get("name") == "stderr" for out in outputs)
        data = [out.get("data", {}) for out in outputs]
        assert not any(WIDGET_VIEW in item for item in data), "run scripts/notebooks.py"
        is_slider = cell.source.rpartition("\n")[2].startswith("lc.explore.")
        if cell.cell_type == "code" and (is_slider or "#| fig-alt" in cell.source):
            assert any("image/png" in item for item in data), "run scripts/notebooks.py"


@pytest.mark.parametrize(
    "source",
    [
        "import numpy; numpy.log(0.0)",
        "import ipywidgets as w; w.interact(lambda x: 1 / x, x=0)",
        "import ipywidgets as w\nwith w.Output(): 1 / 0",
        "import ipywidgets as w; b = w.Button(); b.on_click(lambda _: 1 / 0); b.click()",
    ],
    ids=["warning", "interact", "Output", "button"],
)
def test_the_runner_notices(source, tmp_path):
    with pytest.raises(CellExecutionError, match="(?i)divi.* by zero"):
        run(written(tmp_path, source))


def test_the_runner_sends_nothing_while_a_cell_runs(tmp_path):
    """An echo of the widget's output could cost the runner the cell's reply."""
    source = "import ipywidgets as w; out = w.Output()\nwith out: print(1)"
    run(written(tmp_path, source, "assert not out.outputs"))


@pytest.mark.parametrize("module", ["tqdm", "tqdm.auto"])
def test_no_progress_bar_is_saved(module, tmp_path):
    source = f"from {module} import tqdm\nprint(sum(tqdm(range(4))))"
    (cell,) = run(written(tmp_path, source)).cells
    assert [output.get("text") for output in cell.outputs] == ["6\n"]
