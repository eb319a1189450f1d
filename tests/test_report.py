"""report: its two estimates of each error, its tables and its plots."""

import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn.datasets import load_iris

import linclass as lc
from linclass.learning import report as module

Model = lc.AndersonBahadurClassifier


def normal_rows(n, p=3):
    labels = np.arange(2 * n) % 2
    return np.random.default_rng(0).normal(size=(2 * n, p)) * (1 + labels[:, None]) + labels[
        :, None
    ], labels


def test_both_estimates_match_independent_ones():
    X, y = normal_rows(2000)
    model = Model("minimax").fit(X, y)
    result, b, c = lc.report(model, X, y), model.coef_[0], -model.intercept_[0]
    plugged = lc.NormalPair.from_samples(X[y == 0], X[y == 1]).evaluate(b, c)
    assert result.formula_errors == pytest.approx([plugged.error1, plugged.error2])
    truth = lc.NormalPair(np.zeros(3), np.eye(3), np.ones(3), 4 * np.eye(3)).evaluate(b, c)
    assert result.errors == pytest.approx([truth.error1, truth.error2], abs=0.025)
    exact = stats.binomtest(round(2000 * result.errors[0]), 2000).proportion_ci()
    assert result.intervals[0] == pytest.approx(tuple(exact))


@pytest.mark.parametrize("case", ["three classes", "wide", "barely enough to guarantee"])
def test_labels_and_columns_stay_text(case):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X = X.rename(columns={X.columns[0]: "<i>$x"})
    model = Model()
    if case == "wide":
        X, y = normal_rows(10, 500)
    elif case != "three classes":
        (X, y), model = normal_rows(63), Model("fixed_error", shrinkage=0.1, pooling=1)
    y = np.array(["<b>", r"$\bad{$", "_c"])[y]
    result = lc.report(model.fit(X, y), X, y)
    assert "&lt;b&gt;" in result._repr_html_() and "<i>" not in result._repr_html_()
    assert result.to_frame().index.tolist() == sorted(set(y))
    for draw in (result.plot, result.plot_scores):
        ax = Figure().subplots()
        assert draw(ax) is ax
        ax.figure.draw_without_rendering()


def test_only_long_work_shows_progress(monkeypatch, capsys):
    X, y = normal_rows(20)
    model = Model().fit(X, y)
    for step, expected in ((0, ""), (1, "fold 10 of 10\n")):
        monkeypatch.setattr(module, "monotonic", itertools.count(0, step).__next__)
        lc.report(model, X, y)
        assert capsys.readouterr().err.rpartition(": ")[2] == expected


def test_bad_input_is_named():
    X, y = normal_rows(20)
    with pytest.raises(ValueError, match="not fitted"):
        lc.report(Model(), X, y)
    with pytest.raises(ValueError, match="model's classes"):
        lc.report(Model().fit(X, y), X, y + 1)
    with pytest.raises(ValueError, match="needs 3 rows"):
        lc.report(Model().fit(X[:4], y[:4]), X[:4], y[:4])
