"""linclass/ is exactly what the notebooks export, and is light to import."""

import shutil
import subprocess
import sys

from notebooks import ROOT


def modules(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in folder.rglob("*.py")
    }


def test_export_is_fresh(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    export = "from nbdev.doclinks import nbdev_export; nbdev_export.__wrapped__()"
    subprocess.run([sys.executable, "-c", export], cwd=tmp_path, check=True)
    fresh, committed = modules(tmp_path / "linclass"), modules(ROOT / "linclass")
    stale = [name for name in fresh | committed if fresh.get(name) != committed.get(name)]
    assert fresh and not stale, f"run nbdev-export: {stale}"


def test_import_loads_only_numpy_and_scipy():
    script = """
import sys
import numpy, scipy.linalg, scipy.optimize, scipy.special, scipy.stats
before = {name.partition(".")[0] for name in sys.modules}
import linclass
linclass.NormalPair(0, 1, 1, 2).minimax()
after = {name.partition(".")[0] for name in sys.modules}
print(*sorted(after - before - sys.stdlib_module_names))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
    assert done.stdout.split() == [b"linclass"]
