"""identify and compare_groups: independent routes, invariances, levels, and bad input."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from matplotlib.figure import Figure
from pairs import seeds
from scipy import special, stats
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import linclass as lc
from linclass.casework.judging import judged
from linclass.casework.references import read_pool


def groups(rng, sizes, p, apart=1.0):
    y = np.repeat(range(len(sizes)), sizes)
    return apart * rng.normal(size=(len(sizes), p))[y] + rng.normal(size=(len(y), p)), y


def broken(X, share, rng):
    return np.where(rng.random(X.shape) < share, np.nan, X)


def within(X, y):
    means = np.array([X[y == j].mean(axis=0) for j in range(y.max() + 1)])
    return means, (X - means[y]).T @ (X - means[y])


def figures(cases):
    return np.array([cases.squared_distances, cases.posteriors, cases.typicalities])


@given(seeds)
def test_the_formula_is_students_density_on_the_columns_present(seed):
    rng, sizes, priors = np.random.default_rng(seed), np.array([16, 36, 80]), [0.2, 0.5, 0.3]
    X, y = groups(rng, sizes, 4)
    box = np.c_[broken(rng.normal(size=(3, 3)), 0.4, rng), rng.normal(size=3)]
    cases = lc.identify(box, X, y, priors)
    found = judged(box, read_pool(X, y), np.array(priors), 0.05)
    for i, row in enumerate(box):
        has = ~np.isnan(row)
        (means, S), df = within(X[:, has], y), 130 - has.sum()
        squares = cdist([row[has]], means, "mahalanobis", VI=np.linalg.inv(S / 129))[0] ** 2
        logs = [
            stats.multivariate_t.logpdf(row[has], mean, S * (1 + 1 / n) / df, df)
            for mean, n in zip(means, sizes, strict=True)
        ]
        expected = special.softmax(np.log(priors) + logs)
        assert cases.squared_distances[i] == pytest.approx(squares)
        assert found.by_formula[i] == pytest.approx(expected)


@pytest.mark.parametrize("share", [0, 0.15])
@settings(max_examples=15)
@given(seeds)
def test_units_origin_and_order_change_nothing(share, seed):
    rng = np.random.default_rng(seed)
    X, y = groups(rng, [12, 20, 15], 4)
    X, box = broken(X, share, rng), broken(rng.normal(size=(5, 4)), 0.3, rng)
    units, columns, rows = 10 ** rng.uniform(-9, 9, 4), rng.permutation(4), rng.permutation(47)
    moved_box, moved = (((values + 1e3) * units)[:, columns] for values in (box, X[rows]))

    expected = figures(lc.identify(box, X, y))
    in_order = figures(lc.identify(moved_box, moved[rows.argsort()], y))
    assert in_order == pytest.approx(expected, rel=1e-3)
    shuffled = figures(lc.identify(moved_box, moved, y[rows]))
    promised = [0, 2] if share else [0, 1, 2]  # the folds for missing values follow the rows' order
    assert shuffled[promised] == pytest.approx(expected[promised], rel=1e-3)
    plain, other = lc.compare_groups(X, y), lc.compare_groups(moved, y[rows])
    for name in ("squared_distances", "pvalues", "eigenvalues", "wilks_pvalue", "box", "means"):
        assert getattr(other, name) == pytest.approx(getattr(plain, name), rel=1e-4, abs=1e-6)
    assert other.loadings == pytest.approx(plain.loadings[columns], abs=1e-5)


def test_a_specimen_is_judged_alone_and_as_nearest_population_judges_it():
    rng = np.random.default_rng(0)
    X, y = groups(rng, [3, 30, 12], 6)
    X[3:], box = broken(X[3:], 0.1, rng), broken(2 * rng.normal(size=(8, 6)), 0.3, rng)
    together = figures(lc.identify(box, X, y))
    for i, row in enumerate(box):
        assert figures(lc.identify(row, X, y))[:, 0] == pytest.approx(together[:, i])
        nearest = lc.nearest_population(row, X, y)
        assert nearest.squared_distances == pytest.approx(together[0, i])
        assert nearest.typicalities == pytest.approx(together[2, i])


def test_every_kind_of_missing_value_is_the_same():
    X, y = lc.datasets.load_skulls(as_frame=True)
    holes = np.arange(600).reshape(150, 4) % 7 == 0
    floats = X.mask(holes).to_numpy()
    expected = figures(lc.identify(floats[:9], floats, y))
    for kind in (
        np.where(holes, None, X).tolist(),
        np.ma.masked_array(X.to_numpy(), holes),
        X.astype("Int64").mask(holes),
        pl.DataFrame(floats, schema=list(X), nan_to_null=True),
    ):
        assert figures(lc.identify(kind[:9], kind, y)) == pytest.approx(expected)
        assert lc.compare_groups(kind, y).missing == holes.mean()
        assert lc.nearest_population(kind[:9], kind, y).missing == (holes[:9].mean(), holes.mean())


def test_a_frame_keeps_its_index_and_is_matched_by_name():
    X, y = lc.datasets.load_skulls(as_frame=True)
    box = X[::60].set_axis(pd.Index(["tomb 9", "tomb 2", "pit"], name="find"))
    cases = lc.identify(box[box.columns[::-1]], X, y)
    assert cases.to_frame().index.equals(box.index)
    assert cases.posteriors == pytest.approx(lc.identify(box.to_numpy(), X, y).posteriors)
    assert [line[:6] for line in repr(cases).splitlines()[2:5]] == ["tomb 9", "tomb 2", "pit   "]
    assert cases.table("pit").to_frame().index[0] == cases.predictions[2]


def test_nothing_observed_gets_the_priors_and_a_giraffe_resembles_none():
    X, y = groups(np.random.default_rng(1), [12, 12], 3)
    cases = lc.identify([[None] * 3, [90, None, -90]], X, y, {0: 0.25, 1: 0.75})
    assert cases.posteriors[0].tolist() == [0.25, 0.75] and cases.predictions[0] is None
    assert cases.to_frame()["verdict"].tolist() == ["no verdict", "resembles none"]
    assert "66.7% of the cells of the specimens" in repr(cases)


def test_a_published_table_gives_the_rows_distances_and_hotellings_test():
    X, y = groups(np.random.default_rng(2), [10, 25], 3, apart=3)
    table, row = {j: lc.Moments.from_data(X[y == j]) for j in (0, 1)}, [0.5, None, 1]
    cases = lc.identify(row, table)
    assert figures(cases)[:2] == pytest.approx(figures(lc.identify(row, X, y))[:2], abs=1e-4)
    assert cases.typicalities[0] == pytest.approx(lc.nearest_population(row, X, y).pvalues)


@pytest.mark.parametrize("share", [0, 0.25])
def test_verdicts_are_calibrated_among_many_unequal_heavy_tailed_groups(share):
    rng, y = np.random.default_rng(3), np.repeat(range(15), 40)
    widths = rng.uniform(0.7, 1.4, 15)[y, None] * np.sqrt(6 / rng.chisquare(8, (2, 600, 1)))
    noise = rng.normal(size=(2, 600, 16)) + rng.normal(size=(2, 600, 1))
    X, box = 0.7 * rng.normal(size=(15, 16))[y] + widths * noise
    box[(rng.random((40, 16)) < 1 / 3)[np.arange(600) % 40]] = np.nan
    cases = lc.identify(box, broken(X, share, rng), y)
    right = np.mean(cases.predictions == y)
    assert right > 0.5 and cases.posteriors.max(axis=1).mean() == pytest.approx(right, abs=0.05)
    assert 0.015 < np.mean(cases.typicalities[range(600), y] <= 0.05) < 0.08


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("n, p, share", [(60, 150, 0), (40, 900, 0), (40, 900, 0.2)])
@pytest.mark.parametrize("kind", ["lognormal", "rare counts"])
def test_among_many_columns_members_stay_and_strangers_go(kind, n, p, share):
    rng, y, found = np.random.default_rng(0), np.r_[np.arange(n) % 2, [0] * 40, [2] * 10], []
    for _ in range(8):
        logs = rng.normal(size=(3, p))[y] + rng.normal(-2, 1.5, p)
        X = rng.lognormal(logs, 0.7) if kind == "lognormal" else rng.poisson(np.exp(logs))
        cases = lc.identify(X[n:], broken(X[:n], share, rng), y[:n])
        found.append(
            [np.mean(cases.typicalities[:40, 0] <= 0.05), cases.resembles_none[40:].mean()]
        )
    members, strangers = np.mean(found, axis=0)
    assert members < 0.09 and strangers > 0.6


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_absurd_cell_among_many_columns_is_ruled_out_and_named():
    X, y = groups(np.random.default_rng(0), [31, 30], 400)
    X[0, 399], X[1:, :5] = 300, np.nan
    with pytest.warns(lc.OutlierWarning, match="far outside every class: column 399"):
        cases = lc.identify(X[0], X[1:], y[1:])
    assert cases.resembles_none[0] and cases.responsible[0][0] == 399


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_sample_may_show_a_rare_trait_but_not_another_site():
    rng, y, lost = np.random.default_rng(0), np.arange(120) % 3, []
    for _ in range(30):
        X = np.c_[rng.normal(size=(130, 3)), rng.random((130, 25)) < 0.01, np.ones(130)]
        lost.append(np.isinf(lc.nearest_population(X[120:], X[:120], y).squared_distances[0]))
    assert np.mean(lost) <= 0.1
    X[120:, -1] = 2
    assert np.isinf(lc.nearest_population(X[120:], X[:120], y).squared_distances).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("n, p", [(12, 3), (20, 10), (40, 100)])
def test_one_rare_flag_hides_neither_an_absurd_cell_nor_another_site(n, p):
    X, y = groups(np.random.default_rng(0), [n // 2] * 2, p)
    X, box = np.c_[X, np.arange(n) == 0, np.full(n, 4)], np.zeros((2, p + 2))
    box[0, 0], box[:, -1] = 1e6, [4, 400]
    assert lc.identify(box, X, y).resembles_none.all()


def test_a_wide_table_with_missing_values_has_honest_tests_under_a_known_covariance():
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(60):
        X, y = groups(rng, [50, 10], 220, apart=0)
        result = lc.nearest_population(X[:40], broken(X[40:], 0.2, rng), y[40:], cov=np.eye(220))
        pvalues.append(result.pvalues[0])
    assert stats.kstest(pvalues, "uniform").pvalue > 0.001


def test_typicalities_in_a_large_group_are_the_true_tail_areas():
    rng, y = np.random.default_rng(4), np.arange(40_000) % 2
    X = rng.normal(size=(40_000, 2)) * np.sqrt([0.5, 1.5])[y, None]
    expected = stats.chi2(2).sf(4 / np.array([0.5, 1.5]))
    assert lc.identify([2, 0], X, y).typicalities[0] == pytest.approx(expected, abs=0.008)
    assert lc.nearest_population([2, 0], X, y).typicalities == pytest.approx(expected, abs=0.015)


def test_iris_agrees_with_lda():
    X, y = load_iris(return_X_y=True)
    iris, lda = lc.compare_groups(X, y), LinearDiscriminantAnalysis().fit(X, y)
    assert iris.explained == pytest.approx(lda.explained_variance_ratio_)
    assert np.abs(np.corrcoef(iris.scores.T, lda.transform(X).T).diagonal(2)) == pytest.approx(1)
    assert (X - X.mean(axis=0)) @ iris.coefficients == pytest.approx(iris.scores)
    S = within(np.c_[X, iris.scores], y)[1]
    assert S[4:, 4:] / 147 == pytest.approx(np.eye(2))
    assert iris.loadings == pytest.approx(S[:4, 4:] / np.sqrt(147 * S.diagonal()[:4, None]))


@given(seeds)
def test_one_column_gives_the_analysis_of_variance(seed):
    X, y = groups(np.random.default_rng(seed), [5, 9, 7, 12], 1, apart=0.5)
    samples, found = [X[y == j, 0] for j in range(4)], lc.compare_groups(X, y)
    assert found.wilks_pvalue == pytest.approx(stats.f_oneway(*samples).pvalue)
    assert found.box.pvalue == pytest.approx(stats.bartlett(*samples).pvalue, abs=0.005)
    two = lc.compare_groups(X[:14], y[:14])
    assert two.pvalues[0, 1] == pytest.approx(stats.ttest_ind(*samples[:2]).pvalue)


@pytest.mark.parametrize(("n", "p", "share"), [(8, 5, 0), (30, 3, 0.2)])
def test_equal_groups_are_told_apart_at_the_stated_level(n, p, share):
    rng, pvalues = np.random.default_rng(5), []
    for _ in range(400):
        X, y = groups(rng, [n] * 4, p, apart=0)
        found = lc.compare_groups(broken(X, share, rng), y)
        pvalues.append([found.pvalues[0, 1], found.wilks_pvalue, found.box.pvalue])
    pair, wilks, box = np.mean(np.array(pvalues) <= 0.1, axis=0)
    assert [pair, wilks] == pytest.approx([0.1, 0.1], abs=0.045)
    assert (0.02 if share else 0.055) < box < 0.145  # with missing values, Box's test is cautious


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("zeros", [0, 0.6])
def test_a_small_group_of_skewed_amounts_keeps_the_level_and_the_power(zeros):
    rng, y, pvalues = np.random.default_rng(0), np.arange(215) < 15, []
    for _ in range(200):
        X = rng.lognormal(size=(215, 4)) * (rng.random((215, 4)) >= zeros)
        pvalues.append([lc.compare_groups(X + shift * y[:, None], y).pvalue for shift in (0, 2)])
    level, power = np.mean(np.array(pvalues) <= 0.05, axis=0)
    assert level < 0.08 and power > 0.8


def test_a_redundant_column_changes_nothing_until_a_specimen_breaks_it():
    X, y = groups(np.random.default_rng(6), [15] * 3, 3)
    padded = np.c_[X, X[:, 0] + X[:, 1]]
    plain, other = lc.compare_groups(X, y), lc.compare_groups(padded, y)
    assert other.pvalues == pytest.approx(plain.pvalues) and other.box == pytest.approx(plain.box)
    cases = lc.identify([[1, 1, 0, 2], [1, 1, 0, 2.1]], padded, y)
    found, expected = figures(cases)[:, 0], figures(lc.identify([1, 1, 0], X, y))[:, 0]
    assert found[::2] == pytest.approx(expected[::2])
    assert found[1] == pytest.approx(expected[1], abs=0.02)  # shrinkage sees one more column
    assert cases.resembles_none[1] and "in columns 0, 1, 3" in repr(cases)


def test_bad_input_names_the_cause():
    X, y = lc.datasets.load_skulls(as_frame=True)
    X, y = X.rename("s{}".format), y.rename("s{}".format)
    infinite = X.mask((X.index == "s7")[:, None] & (X.columns == "bl"), np.inf)
    for call in (lc.compare_groups, lambda *given: lc.identify(X[:1], *given)):
        for arguments, message in [
            ((infinite, y), "column 'bl', row 's7'"),
            ((infinite.mask(X > 140), y), "column 'bl', row 's7'"),
            ((X, y.mask(y.index == "s9")), "missing label .* row 's9'"),
        ]:
            with pytest.raises(ValueError, match=message):
                call(*arguments)
    for call, message in [
        (lambda: lc.identify(infinite, X, y), "specimens has infinity .* row 's7'"),
        (lambda: lc.identify(X.drop(columns="nh"), X, y), r"lacks the columns \['nh'\]"),
        (lambda: lc.identify(X, X, y, [0.5, 0.5]), "priors"),
        (lambda: lc.identify(X, X, y).table("s150"), "0 are called 's150'"),
        (lambda: lc.compare_groups(X[:30], y[:30]), "only one group"),
        (lambda: lc.compare_groups(X[::25], y[::25]), "Too few rows"),
        (lambda: lc.compare_groups(X * 0, y), "No column varies"),
        (lambda: lc.identify(X[:1], X * 0, y), "No column varies"),
        (lambda: lc.compare_groups(X.assign(era=y.factorize()[0]), y), "columns 'era'"),
        (lambda: lc.compare_groups(X, y).plot(variates=5), "variates must"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_results_are_read_only_picklable_and_free_of_the_callers_arrays():
    X, y = groups(np.random.default_rng(7), [10] * 3, 2)
    expected = repr(lc.nearest_population(X[:3], X, y))
    results = lc.identify(X[:3], X, y), lc.compare_groups(X, y), lc.nearest_population(X[:3], X, y)
    X[:] = 0
    assert repr(results[2]) == expected
    for result in results:
        copy = pickle.loads(pickle.dumps(result))
        assert repr(copy) == repr(result) and not copy.squared_distances.flags.writeable


def test_thirty_groups_have_thirty_legible_names_which_stay_text():
    X, y = groups(np.random.default_rng(8), [12] * 30, 6, apart=2)
    names = np.array(["<script>", r"$\bad{$", *(f"people {j}" for j in range(28))])[y]
    found, cases = lc.compare_groups(X, names), lc.identify(X[::12], X, names)
    nearest = lc.nearest_population(X[0], X, names)
    assert "<script>" not in found._repr_html_() + cases._repr_html_()
    for draw, texts in [
        (found.plot, lambda ax: ax.texts),
        (nearest.plot_map, lambda ax: ax.texts[1:]),
        (lambda ax: found.plot(ax, variates=1), lambda ax: ax.get_yticklabels()),
        (nearest.plot, lambda ax: ax.get_yticklabels()),
        (cases.plot, lambda ax: ax.get_xticklabels()),
    ]:
        ax = draw(Figure((8, 6)).subplots())
        ax.figure.draw_without_rendering()
        boxes = [text.get_window_extent() for text in texts(ax)]
        assert [box.count_overlaps(boxes) for box in boxes] == [1] * 30
