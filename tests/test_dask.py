"""Fitting and predicting on a local cluster of two worker processes."""

import tracemalloc

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import load_wine

import linclass as lc

Model = lc.AndersonBahadurClassifier
OPTIONS = {"shrinkage": 0.1, "pooling": 0.5, "threshold": "normal"}
frame, codes = load_wine(return_X_y=True, as_frame=True)
y = codes.map({0: "a", 1: "b", 2: "c"})


@pytest.fixture(scope="module", autouse=True)
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        yield client


def test_arrays_and_frames_equal_fit():
    weights = np.arange(len(y)) % 3
    expected = Model(**OPTIONS).fit(frame, y, weights)
    table = dd.from_pandas(frame.assign(label=y, weight=weights), npartitions=11)
    rows, features = da.from_array(frame.to_numpy(), chunks=(17, 5)), table[list(frame.columns)]
    for X, labels, w in [
        (rows, da.from_array(y.to_numpy(str), chunks=50), weights),
        (features, table["label"], table["weight"]),
        (features, y, da.from_array(weights)),
        (features.values, table["label"], weights),
    ]:
        model = Model(**OPTIONS).fit(X, labels, w)
        assert model.coef_ == pytest.approx(expected.coef_)
        assert (model.predict(X).compute() == expected.predict(frame)).all()
        assert model.predict_proba(X).compute() == pytest.approx(expected.predict_proba(frame))


def test_rows_stay_on_the_workers():
    rng = da.random.default_rng(0)
    labels = rng.integers(0, 2, 600_000, chunks=100_000)
    X = rng.normal(size=(600_000, 20), chunks=(100_000, 20)) + labels[:, None]

    tracemalloc.start()
    model = Model().fit(X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.blocks[0].nbytes  # this process never held even one block
    assert model.coef_[0] == pytest.approx(np.full(20, model.coef_.mean()), rel=0.1)


def test_a_bad_cell_is_located_in_the_whole_table():
    holed = frame.assign(label=y)
    holed.loc[[150, 170], "ash"] = np.nan
    table = dd.from_pandas(holed, npartitions=20)
    with pytest.raises(ValueError, match="column 'ash', row 150"):
        Model().fit(table.drop(columns="label"), table["label"])


def test_empty_partitions_and_the_guarantee():
    table = dd.from_pandas(frame.assign(label=y), npartitions=8)
    two = table[table["label"] != "a"]
    assert Model().fit(two.drop(columns="label"), two["label"]).classes_.tolist() == ["b", "c"]
    with pytest.raises(ValueError, match="needs rows"):
        Model("fixed_error").fit(two.drop(columns="label"), two["label"])
