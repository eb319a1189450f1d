"""Each lesson's solutions satisfy its exercises, and the command line does what it says."""

import re

import nbformat
import pytest
from notebooks import ROOT, run

from linclass.teaching import classroom
from linclass.teaching.cli import main

LESSONS = sorted((ROOT / "nbs" / "lessons").glob("*.ipynb"))


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_solutions_are_accepted(path, tmp_path):
    notebook, cells, solved = nbformat.read(path, as_version=4), [], 0
    for cell in notebook.cells:
        cells.append(cell)
        for code in re.findall(r"Solution</summary>.*?```python\n(.*?)```", cell.source, re.S):
            verdicts = "assert exercise.check(answer), answer\nassert not exercise.check(-7)"
            cells.append(nbformat.v4.new_code_cell(code + verdicts))
            solved += 1
    assert solved == sum("= Exercise(" in cell.source for cell in notebook.cells) >= 4
    notebook.cells = cells
    nbformat.write(notebook, tmp_path / path.name)
    run(tmp_path / path.name)


def test_teach_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "week 1" / "class"
    assert main(["teach", str(folder), "--copy-only"]) == 0
    assert sorted(path.name for path in folder.iterdir()) == [path.name for path in LESSONS]
    (folder / LESSONS[0].name).write_text("my answers")
    assert main(["teach", str(folder), "--copy-only"]) == 0
    assert (folder / LESSONS[0].name).read_text() == "my answers"
    assert "left as it is" in capsys.readouterr().out


def test_teach_says_what_is_wrong(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    assert main(["teach", str(tmp_path / "file"), "--copy-only"]) == 1
    monkeypatch.setattr(classroom, "find_spec", lambda name: None)
    assert main(["teach", str(tmp_path / "new")]) == 1
    assert re.search(r'another folder.*pip install "\.\[teach\]"', capsys.readouterr().err, re.S)


def test_the_demo_replaces_no_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "linclass-frontier.png").write_text("mine")
    assert main(["demo"]) == 0
    assert (tmp_path / "linclass-frontier.png").read_text() == "mine"
    assert (tmp_path / "linclass-frontier-2.png").read_bytes().startswith(b"\x89PNG")
    printed = capsys.readouterr().out
    assert all(
        word in printed for word in ("Fisher", "minimax", "c3300BC", "linclass-frontier-2.png")
    )
