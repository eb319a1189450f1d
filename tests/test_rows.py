"""Frames, labels, weights and priors are read alike from every library, or refused by name."""

import subprocess
import sys
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linclass as lc
from linclass.inputs.classes import read_labelled
from linclass.inputs.columns import matched_rows
from linclass.inputs.labels import read_groups, read_labels
from linclass.inputs.priors import by_class, levels_are_sorted
from linclass.inputs.rows import read_rows

CELLS = {"a": [1.5, None, 3.0], "b": [4, 5, None], "c": [True, None, False]}
NUMBERS = np.array([[1.5, 4, 1], [np.nan, 5, np.nan], [3, np.nan, 0]])
MASKED = np.ma.array(np.nan_to_num(NUMBERS, nan=np.inf), mask=np.isnan(NUMBERS))
FRAMES = {
    "pandas": pd.DataFrame(CELLS),
    "objects": pd.DataFrame(CELLS, dtype=object).fillna(pd.NA),
    "nullable": pd.DataFrame(CELLS).convert_dtypes(),
    "pandas on Arrow": pd.DataFrame(CELLS).convert_dtypes(dtype_backend="pyarrow"),
    "categorical": pd.DataFrame(CELLS).astype({"b": "category"}),
    "sparse columns": pd.DataFrame(NUMBERS, columns=list("abc")).astype(pd.SparseDtype()),
    "polars": pl.DataFrame(CELLS),
    "Arrow": pa.table(CELLS),
    "chunks": pa.concat_tables([pa.table(CELLS)[:1], pa.table(CELLS)[1:]]),
    "batch": pa.record_batch(CELLS),
    "decimals": pa.table(CELLS | {"a": [Decimal("1.5"), None, Decimal(3)]}),
    "dict": CELLS,
}
ARRAYS = {
    "lists": list(zip(*CELLS.values(), strict=True)),
    "mask": MASKED,
    "masked rows": list(MASKED),
}
birds = pd.DataFrame({"mass": [4.0, 3, 5, 6], "wing": [1.0, 2, 4, 3]}, ["Di", "Bo", "Cy", "Al"])
kinds = pd.Series(list("abab"), birds.index)


@pytest.mark.parametrize("kind", FRAMES | ARRAYS)
def test_every_kind_of_gap_becomes_nan(kind):
    rows = read_rows((FRAMES | ARRAYS)[kind])
    np.testing.assert_array_equal(np.vstack(list(rows.blocks(allow_missing=True))), NUMBERS)
    assert rows.columns == (("a", "b", "c") if kind in FRAMES else None)
    with pytest.raises(ValueError, match="missing value .* column ('a'|0), row 1"):
        rows.checked()


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_text_and_infinity_are_named_in_every_library(make):
    with pytest.raises(ValueError, match="column 'b' holds text: '3,5' in row 1"):
        read_rows(make({"a": [1, 2], "b": ["4", "3,5"]}))
    with pytest.raises(ValueError, match="infinity in column 'b', row 1"):
        read_rows(make({"a": [None, 2.0], "b": [1.0, np.inf]})).checked(allow_missing=True)


def test_repeated_columns_and_lazy_frames_are_refused():
    for twice in (birds[["mass", "mass"]], pa.table([[1], [2]], names=["mass", "mass"])):
        with pytest.raises(ValueError, match="more than one column named 'mass'"):
            read_rows(twice)
    with pytest.raises(ValueError, match="lazy frame"):
        read_rows(pl.LazyFrame(CELLS))


def test_arrays_and_plain_frames_are_not_copied():
    values = np.ones((10, 3), np.float32)
    frame = pd.DataFrame(values, copy=False)
    assert read_rows(values).values is values
    assert np.shares_memory(read_rows(frame).values, values)
    assert read_rows(frame).index is frame.index


@pytest.mark.parametrize(
    ("index", "name"),
    [
        (birds.index, "'Cy'"),
        ([40, 30, 20, 10], "20"),
        ([0, 1, 0, 1], r"0 \(position 2\)"),
        (pd.MultiIndex.from_product([["x", "y"], [1, 2]]), r"\('y', 1\)"),
        (pd.date_range("2020-01-01", periods=4), "2020-01-03"),
    ],
)
def test_a_row_goes_by_the_frames_index(index, name):
    X, third = birds.set_axis(index), np.arange(4) == 2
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


def test_rows_keep_their_names_when_picked_or_reordered():
    rows = matched_rows(birds, "X", 2, ("wing", "mass")).take(np.array([3, 1]))
    assert rows.row_name(0) == "'Al'" and rows.values.tolist() == [[3, 6], [2, 3]]
    assert read_rows(birds.to_numpy()).row_name(3) == "3"


@given(st.permutations(range(4)).filter(lambda order: order != sorted(order)))
def test_the_same_index_in_another_order_is_refused(order):
    with pytest.raises(ValueError, match="X and y have the same index labels in different orders"):
        read_labelled(birds, kinds.iloc[order])
    with pytest.raises(ValueError, match="X and sample_weight have the same index"):
        read_labelled(birds, kinds, birds["mass"].iloc[order])
    assert read_labelled(birds.iloc[order], kinds.iloc[order]).codes.tolist() == [
        i % 2 for i in order
    ]


def test_unrelated_indexes_are_paired_by_position():
    for index in (range(4), pd.MultiIndex.from_product([["x", "y"], [1, 2]])):
        assert read_labelled(birds, kinds.set_axis(index)).codes.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("names", [(1, 2, 3), (4, 5, 6), ("x", 0, 1)])
def test_numbered_columns_are_not_matched_by_position(names):
    for fitted, passed in ((names, range(3)), (range(3), names)):
        with pytest.raises(ValueError, match="lacks the columns"):
            matched_rows(pd.DataFrame(NUMBERS, columns=passed), "X", 3, tuple(map(str, fitted)))


def test_made_up_column_numbers_are_no_names():
    unnamed = pd.DataFrame([[7, 8, 9]])
    assert matched_rows(unnamed, "X", 3, ("c", "b", "a")).values.tolist() == [[7, 8, 9]]
    assert matched_rows(unnamed, "X", 3, ("2", "1", "0")).values.tolist() == [[9, 8, 7]]


LABELS = {
    "polars": pl.Series,
    "polars frame": lambda y: pl.DataFrame({"y": y}),
    "polars categorical": lambda y: pl.Series(y, dtype=pl.Categorical),
    "Arrow": pa.array,
    "Arrow table": lambda y: pa.table({"y": y}),
    "chunks": lambda y: pa.chunked_array([y[:1], y[1:]]),
    "dictionary": lambda y: pa.array(y).dictionary_encode(),
    "dictionary chunks": lambda y: pa.chunked_array([y[:1], y[1:]]).dictionary_encode(),
    "mask": lambda y: np.ma.masked_equal(list(map(str, y)), "None"),
}


@pytest.mark.parametrize("make", LABELS.values(), ids=LABELS)
def test_labels_and_groups_from_every_library(make):
    labels, codes = read_labels(make(["b", "a", "b"]), 3)
    assert labels.tolist() == ["a", "b"] and codes.tolist() == [1, 0, 1]
    assert read_groups(make(["b", "a", "b"]), 3).tolist() == [1, 0, 1]
    with pytest.raises(ValueError, match="groups has a missing label .* row 2"):
        read_groups(make(["b", "a", None]), 3)


CATEGORICALS = {
    "pandas": pd.Categorical,
    "series": lambda y, levels: pd.Series(pd.Categorical(y, levels)),
    "ordered": lambda y, levels: pd.Series(pd.Categorical(y, levels, ordered=True)),
    "frame": lambda y, levels: pd.DataFrame({"y": pd.Categorical(y, levels)}),
    "enum": lambda y, levels: pl.Series(y, dtype=pl.Enum(levels)),
    "Arrow": lambda y, levels: pa.array(pd.Categorical(y, levels)),
    "chunks": lambda y, levels: pa.chunked_array([pa.array(pd.Categorical(y, levels))]),
    "Dask": lambda y, levels: dd.from_pandas(pd.Series(pd.Categorical(y, levels)), 2),
}


@pytest.mark.parametrize("make", CATEGORICALS.values(), ids=CATEGORICALS)
def test_only_the_order_of_the_used_levels_matters(make):
    assert not levels_are_sorted(make(["high", "low", "low"], ["low", "high"]))
    assert levels_are_sorted(make(["low", "high", "low"], ["unused", "high", "low"]))


def test_other_labels_have_no_levels():
    for y in (None, ["b", "a"], pd.Series(["b", "a"]), pl.Series([2, 1]), pa.array(["b", "a"])):
        assert levels_are_sorted(y)
    assert not levels_are_sorted(pd.Series(pd.Categorical([1, 2], [2, 1])))


def test_priors_and_costs_by_class():
    labels = np.array(["a", "b"])
    shares = pd.Series(pd.Categorical(list("bbba"), list("zba"))).value_counts(normalize=True)
    assert by_class(shares, "priors", labels, False).tolist() == [0.25, 0.75]
    assert by_class("equal", "priors", labels, False).tolist() == [0.5, 0.5]
    assert by_class({"b": 3}, "costs", labels, False).tolist() == [1, 3]
    assert by_class((0.2, 0.8), "priors", labels, True).tolist() == [0.2, 0.8]
    assert by_class(None, "costs", labels, False) is None


@pytest.mark.parametrize(
    ("value", "name", "message"),
    [
        ((0.2, 0.8), "priors", "Give a dict"),
        ({"a": 1}, "priors", "'b' has none"),
        ({"B": 2}, "costs", "not 'B'"),
        ({"a": 0, "b": 1}, "priors", "must be positive"),
        ({"a": 0.3, "b": 0.3}, "priors", "add up to 1"),
        (pd.Series([1, 2], ["a", "a"]), "costs", "twice"),
        ("balanced", "priors", "must be 'equal'"),
        ("equal", "costs", "must be a sequence"),
    ],
)
def test_bad_priors_and_costs(value, name, message):
    with pytest.raises(ValueError, match=message):
        by_class(value, name, ["a", "b"], False)


def test_moments_refuse_gaps_and_weights_in_another_order():
    with pytest.raises(ValueError, match="column 'mass', row 'Bo'.* Moments take no gaps"):
        lc.Moments.from_data(birds.replace(3.0, np.nan))
    with pytest.raises(ValueError, match="different orders"):
        lc.Moments.from_data(birds, birds["mass"].sort_index())


def test_arrays_load_no_frame_library():
    code = (
        "import sys, linclass as lc; lc.Moments.from_data([[1, 2], [3, 5]], [1, 2]);"
        "assert not {'narwhals', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
