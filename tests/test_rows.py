"""What the readers of tables, labels and weights must agree on."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from linclass.inputs.classes import read_labelled


@pytest.mark.parametrize(
    ("index", "name"),
    [
        (["Di", "Bo", "Cy", "Al"], "'Cy'"),
        ([40, 30, 20, 10], "20"),
        ([0, 1, 0, 1], r"0 \(position 2\)"),
        (pd.MultiIndex.from_product([["x", "y"], [1, 2]]), r"\('y', 1\)"),
        (pd.date_range("2020-01-01", periods=4), "2020-01-03"),
    ],
)
def test_a_row_goes_by_the_frames_index(index, name):
    X, third = (
        pd.DataFrame({"mass": [4.0, 3, 5, 6], "wing": [1.0, 2, 4, 3]}, index),
        np.arange(4) == 2,
    )
    faults = [
        (X.assign(wing=np.where(third, np.inf, 1)), list("abab"), None),
        (X.assign(wing=[1, 2, "?", 3]), list("abab"), None),
        (X, ["a", "b", None, "b"], None),
        (X.to_numpy(), pd.Series(["a", "b", None, "b"], index), None),
        (X, list("abab"), [1, 1, -1, 1]),
        (X, list("abab"), pl.Series([1, 1, None, 1])),
    ]
    for fault in faults:
        with pytest.raises(ValueError, match=f"row {name}"):
            read_labelled(*fault).rows.checked(allow_missing=True)


def test_arrays_load_no_frame_library():
    code = (
        "import sys, linclass as lc; lc.Moments.from_data([[1, 2], [3, 5]], [1, 2]);"
        "assert not {'narwhals', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
