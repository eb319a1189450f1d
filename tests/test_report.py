"""report: the rule that it judges, its numbers by other routes, its tables and its plots."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from scipy import stats
from sklearn import config_context
from sklearn import model_selection as ms
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import confusion_matrix, precision_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler, TargetEncoder

import linclass as lc

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
Model = lc.AndersonBahadurClassifier
PLOTS = "plot", "plot_scores", "plot_confusion", "plot_importance", "plot_calibration", "plot_roc"


def lda():
    return Model(shrinkage=0, pooling=1)


def two_classes(n0, n1, p=3, gap=2.0, seed=0):
    y = np.repeat([0, 1], [n0, n1])
    X = np.random.default_rng(seed).normal(size=(len(y), p))
    X[:, 0] += gap * y
    return X, y


def true_errors(model, gap=2.0):
    b, c = model.coef_[0], model.intercept_[0]
    return stats.norm.cdf(np.array([c, -gap * b[0] - c]) / np.linalg.norm(b))


def drawn(result, name):
    ax = Figure(layout="constrained").subplots()
    assert getattr(result, name)(ax) is ax
    ax.figure.draw_without_rendering()
    return ax


# The rule in hand


def test_new_rows_judge_the_fitted_rule():
    X, y = load_breast_cancer(return_X_y=True)
    shuffled = np.random.default_rng(0).permutation(y[::2])
    useless = Model("minimax", outliers="keep").fit(X[::2], shuffled)
    result = lc.report(useless, X[1::2], y[1::2])
    assert (result.confusion == confusion_matrix(y[1::2], useless.predict(X[1::2]))).all()
    assert "284 new rows" in result.heading and "cross-validated" not in repr(result)
    assert result.probabilities is None and result.folds is None


@pytest.mark.parametrize("k", [2, 3])
def test_the_arrangement_of_the_table_changes_nothing(k):
    X, y = two_classes(60, 60, gap=1)
    X, y = pd.DataFrame(X, columns=list("abc")), pd.Series(y + (k - 2) * (np.arange(120) > 90))
    first = lc.report(lda().fit(X, y), X, y)
    moved = (X * [1e-6, 1, 1e6] + [0, 1e4, 0]).sample(frac=1, random_state=0)[list("cab")]
    second = lc.report(lda().fit(moved.sort_index(), y), moved[list("bca")], y[moved.index])
    assert "cross-validated on 120 training rows" in second.heading
    assert second.scores == pytest.approx(first.scores[second.index], abs=1e-6)
    assert second.formula_errors == pytest.approx(first.formula_errors)
    assert second.importances == pytest.approx(first.importances[[2, 0, 1]])


def test_a_guaranteed_cap_gets_one_report_in_any_order():
    (X, y), order = two_classes(100, 100), np.random.default_rng(0).permutation(200)
    model = Model("fixed_error", protected_class=1).fit(X, y)
    first, second = (lc.report(model, X[rows], y[rows]) for rows in (np.arange(200), order))
    assert second.scores == pytest.approx(first.scores[order])
    assert second.intervals == pytest.approx(first.intervals)


def test_a_part_is_named_and_a_mix_refused():
    X, y = two_classes(100, 100)
    model = lda().fit(X[::2], y[::2])
    assert "a part" in lc.report(model, X[::4], y[::4]).heading
    with pytest.raises(ValueError, match="a mix .* rows='training'"):
        lc.report(model, X, y)
    assert "200 new rows" in lc.report(model, X, y, rows="new").heading


@pytest.mark.parametrize(
    "change", [lambda X: X.round(1), lambda X: 1.02 * X + 0.1, lambda X: X[:45].round(2)]
)
def test_altered_training_rows_are_not_new(change):
    X, y = two_classes(30, 30, p=100, gap=0)
    with pytest.raises(ValueError, match="rounded or rescaled"):
        lc.report(Model().fit(X, y), change(X) + 0.05, y[: len(change(X))])


def test_a_model_without_fingerprints_asks():
    X, y = two_classes(50, 50)
    model = Model().fit_moments({k: lc.Moments.from_data(X[y == k]) for k in (0, 1)})
    assert lc.report(model, X, y).method == "cross-validated"
    with pytest.raises(ValueError, match="cannot tell"):
        lc.report(model, X[::2], y[::2])
    assert lc.report(model, X[::2], y[::2], rows="training").method == "cross-validated"


def test_a_stored_model_that_kept_no_means_is_cross_validated():
    X, y = two_classes(100, 100)
    model = Model("fixed_error", protected_class=1).fit(X, y)
    model.means_ = model.class_counts_ = model.fingerprints_ = model.guarantee_ = None  # as 0.1.0's
    result = lc.report(model, X, y, rows="training")
    assert result.method == "cross-validated" and "with confidence 0.95" in result.heading


def test_the_fitted_settings_are_quoted_and_refitted():
    X, y = two_classes(200, 200)
    model = Model("fixed_error", protected_class=1, max_error=0.3).fit(X, y)
    result = lc.report(model.set_params(max_error=0.05, criterion="bayes"), X, y)
    assert result.errors[1] > 0.15 and "fixed_error 0.3 on 1" in result.heading
    assert f"{len(model.set_aside_rows_)} rows were set aside" in repr(result)
    assert f"{200 - len(model.set_aside_rows_)} chose the direction" in repr(result)


def test_a_capped_rule_is_judged_at_its_own_cut():
    covered = 0
    for seed in range(12):
        X, y = two_classes(600, 100, seed=seed)
        model = Model("fixed_error", protected_class=1, shrinkage=0.1, pooling=1).fit(X, y)
        low, high = lc.report(model, X, y, cv=4, importance=False).intervals.T
        covered += (low <= true_errors(model)) & (true_errors(model) <= high)
    assert covered.min() >= 10


@pytest.mark.parametrize("name", ["sample_weight", "groups"])
def test_what_the_fit_was_given_is_asked_for(name):
    X, y = two_classes(150, 30, gap=1)
    given = {name: np.where(y, 5.0, 1.0) if name == "sample_weight" else np.arange(180) // 3}
    model = lda().fit(X, y, **given)
    with pytest.raises(ValueError, match=f"fitted with {name}"):
        lc.report(model, X, y)
    assert lc.report(model, X, y, **given).method == "cross-validated"
    assert lc.report(model, *two_classes(50, 50, seed=1)).method == "new rows"


def test_weights_count_on_new_rows():
    model, (X, y) = lda().fit(*two_classes(50, 50, seed=1)), two_classes(200, 100)
    weights = np.exp(-X[:, 0] * (2 * y - 1))
    result, called = lc.report(model, X, y, sample_weight=weights), model.predict(X)
    shares = confusion_matrix(y, called, sample_weight=weights, normalize="true")
    assert result.errors == pytest.approx(1 - shares.diagonal())
    assert result.auc == pytest.approx(roc_auc_score(y, result.scores, sample_weight=weights))
    assert result.positive_predictive_value == pytest.approx(
        precision_score(y, called, sample_weight=weights)
    )
    counts = np.arange(300) % 3 + 1
    counted = lc.report(model, X, y, sample_weight=counts)
    assert (counted.confusion == confusion_matrix(y, called, sample_weight=counts)).all()


def test_a_contingency_table_is_judged_as_its_rows():
    X, y = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (2, 1)), np.repeat([0, 1], 4)
    counts = np.array([300, 80, 90, 30, 20, 70, 100, 310])
    model = Model().fit(X, y, counts)
    result = lc.report(model, X, y, sample_weight=counts, importance=False)
    assert result.confusion.trace() / 1000 == pytest.approx(model.score(X, y, counts), abs=0.03)
    assert np.ptp(result.intervals, axis=1).max() < 0.12


def test_frozen_parts_are_not_cross_validated():
    X, y = two_classes(30, 30, p=500, gap=0)
    whole = make_pipeline(SelectKBest(k=10), Model()).fit(X, y)
    assert lc.report(FrozenEstimator(whole), X, y, cv=3, importance=False).errors.mean() > 0.3
    for parts in [
        (FrozenEstimator(whole[0]), Model()),
        (SelectKBest(k=10), FrozenEstimator(whole[1])),
    ]:
        with pytest.raises(ValueError, match="FrozenEstimator"):
            lc.report(make_pipeline(*parts).fit(X, y), X, y)


@pytest.mark.parametrize("still_on", [True, False])
def test_routed_groups_reach_a_step_in_every_fold(still_on):
    (X, y), groups = two_classes(30, 30), np.arange(60) // 3
    chooser = RFECV(LinearDiscriminantAnalysis(), cv=ms.GroupKFold(2))
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(chooser, Model()).fit(X, y, groups=groups)
    with config_context(enable_metadata_routing=still_on):
        assert lc.report(model, X, y, groups, cv=3, importance=False).errors.mean() < 0.35


@pytest.mark.parametrize("step, vouched", [(StandardScaler(), True), (SelectKBest(k=20), False)])
def test_a_guarantee_is_vouched_for_only_if_no_step_learnt_from_its_rows(step, vouched):
    X, y = two_classes(100, 100, p=60, gap=4)
    model = make_pipeline(step, Model("fixed_error", protected_class=1)).fit(X, y)
    for rows in ((X, y), two_classes(50, 50, p=60, seed=1)):
        text = repr(lc.report(model, *rows, importance=False))
        assert ("with confidence" in text) == vouched == ("does not hold" not in text)


def test_the_protected_class_is_positive_and_the_scores_point_to_it():
    X, y = two_classes(150, 150)
    y = np.where(y, "died", "lived")
    result = lc.report(Model("fixed_error", protected_class="died").fit(X, y), X, y)
    assert result.positive == "died" and result.sensitivity > 0.9
    assert ((result.scores > 0) == (result.predictions == "died")).all()
    assert result.auc == pytest.approx(roc_auc_score(y == "died", result.scores))


def test_leaving_one_out_of_noise_finds_nothing():
    studies = (two_classes(12, 12, gap=0, seed=seed) for seed in range(12))
    found = [
        lc.report(Model().fit(X, y), X, y, cv=ms.LeaveOneOut(), importance=False)
        for X, y in studies
    ]
    assert np.mean([[one.auc, one.errors.mean()] for one in found], axis=0) == pytest.approx(
        [0.5, 0.5], abs=0.1
    )


def test_a_rare_outcome_has_its_area_and_its_column():
    shortfalls = []
    for X, y in (two_classes(1940, 60, gap=1, seed=seed) for seed in range(5)):
        result = lc.report(model := Model().fit(X, y), X, y)
        assert result.importance_intervals[0, 0] > max(0, *result.importances[1:])
        shortfalls.append(roc_auc_score(y, model.decision_function(X)) - result.auc)
    assert 0 < np.mean(shortfalls) < 0.02


def test_the_plug_in_figures_are_shown_on_request():
    X, y = two_classes(40, 40)
    for asked in (False, True):
        result = lc.report(lda().fit(X, y), X, y, plug_in=asked)
        names = " ".join(
            line.get_label() for plot in ("plot", "plot_roc") for line in drawn(result, plot).lines
        )
        assert ("formula" in repr(result)) == ("plug-in" in names) == asked


def test_a_step_changed_since_the_fit_is_noticed():
    X, y = two_classes(50, 50)
    X[:, 1] *= 10
    model = make_pipeline(PCA(1), lda()).fit(X, y).set_params(pca__n_components=3)
    with pytest.warns(UserWarning, match="another rule"):
        lc.report(model, X, y, cv=2)


def test_intervals_reach_the_fitted_rule_when_refits_cut_elsewhere():
    X, y = two_classes(3000, 12)
    X[-6:, 0] += 3  # the one refit sees only the other six of its class
    model, every = Model("minimax", shrinkage=0, pooling=1).fit(X, y), np.arange(3012)
    test = np.r_[:1500, 3006:3012]
    result = lc.report(model, X, y, cv=[(np.setdiff1d(every, test), test)], importance=False)
    counted = stats.binomtest(result.confusion[0, 1], 1500).proportion_ci()
    assert result.intervals[0, 0] < true_errors(model)[0] < counted.low


def test_rows_of_no_weight_are_left_out():
    X, y = two_classes(40, 40)
    weights = (np.arange(80) % 4 > 0) * 1.0
    result = lc.report(lda().fit(X, y, weights), X, y, sample_weight=weights)
    assert result.index.tolist() == np.flatnonzero(weights).tolist()


# Folds


def test_leaving_one_out_is_plain_lda():
    X, y = load_iris(return_X_y=True)
    result = lc.report(lda().fit(X, y), X, y, cv=ms.LeaveOneOut(), importance=False)
    theirs = ms.cross_val_predict(LinearDiscriminantAnalysis(), X, y, cv=ms.LeaveOneOut())
    assert (result.predictions == theirs).all() and (theirs != y).sum() == 3


@pytest.mark.parametrize(
    "cv", [None, 4, ms.GroupKFold(4), ms.KFold(4, shuffle=True, random_state=0)]
)
def test_repeated_measures_stay_in_one_fold(cv):
    rng, animal = np.random.default_rng(0), np.repeat(range(40), 10)
    X, y = rng.normal(size=(40, 30))[animal] + 0.3 * rng.normal(size=(400, 30)), animal % 2
    result = lc.report(lda().fit(X, y), X, y, groups=animal, cv=cv, importance=False)
    assert result.errors.mean() > 0.3 and np.ptp(result.intervals, axis=1).min() > 0.25
    assert not np.ptp(result.folds.reshape(40, 10), axis=1).any()


@pytest.mark.parametrize("cv", [None, ms.StratifiedKFold(5, shuffle=True, random_state=0)])
def test_copies_stay_in_one_fold(cv):
    X, y = (part.repeat(3, axis=0) for part in two_classes(20, 20, p=20, gap=0))
    result = lc.report(lda().fit(X, y), X, y, cv=cv, importance=False)
    assert not np.ptp(result.folds.reshape(40, 3), axis=1).any() and "40 distinct" in repr(result)


def test_coincidences_are_not_copies():
    rng, y = np.random.default_rng(0), np.arange(800) % 2
    X = rng.random((800, 2)) < 0.2 + 0.6 * y[:, None]
    model = lda().fit(X[:400], y[:400])
    old, new = lc.report(model, X[399::-1], y[399::-1]), lc.report(model, X[400:], y[400:])
    assert (old.method, new.method) == ("cross-validated", "new rows")
    assert old.errors.mean() == pytest.approx(0.2, abs=0.05) and np.ptp(old.intervals[0]) < 0.15


def test_splitters_that_repeat_or_skip_rows():
    X, y = two_classes(40, 40)
    model, once = lda().fit(X, y), list(ms.StratifiedKFold(4).split(X, y))
    twice = lc.report(model, X, y, cv=once * 2)
    assert twice.probabilities == pytest.approx(
        ms.cross_val_predict(model, X, y, cv=once, method="predict_proba")
    )
    assert lc.report(model, X, y, cv=once[:1]).index.tolist() == once[0][1].tolist()


@pytest.mark.parametrize("kind", ["pipeline", "search"])
def test_the_whole_model_is_refitted(kind):
    X, y = two_classes(30, 30, p=80)
    model = make_pipeline(StandardScaler(), PCA(), Model(shrinkage=0.5, pooling=1, outliers="keep"))
    if kind == "search":
        model = ms.GridSearchCV(model, {"pca__n_components": [1, 9]}, cv=2)
    result = lc.report(model.fit(X, y), X, y, cv=ms.StratifiedKFold(3), importance=False)
    theirs = ms.cross_val_predict(model, X, y, cv=3, method="predict_proba")
    assert result.probabilities == pytest.approx(theirs)
    with pytest.raises(ValueError, match="a mix"):
        lc.report(model, np.r_[X[10:], X[:40] + 1], np.r_[y[10:], y[:40]])


def test_a_search_inside_a_pipeline_is_given_the_groups():
    (X, y), groups = two_classes(30, 30), np.arange(60) // 3
    search = ms.GridSearchCV(lda(), {"shrinkage": [0, 1]}, cv=ms.GroupKFold(2))
    model = make_pipeline(StandardScaler(), search).fit(X, y, gridsearchcv__groups=groups)
    assert "20 groups" in repr(lc.report(model, X, y, groups, cv=2))
    search.set_params(cv=list(ms.StratifiedKFold(2).split(X, y))).fit(X, y)
    with pytest.raises(ValueError, match="lists rows by position"):
        lc.report(search, X, y)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("encoder", [OneHotEncoder(sparse_output=False), TargetEncoder()])
def test_a_pipeline_is_judged_on_its_own_columns(library, encoder):
    X, y = two_classes(60, 60)
    frame = library.DataFrame({"site": list("abc") * 40, "size": X[:, 0], "noise": X[:, 1]})
    model = make_pipeline(
        make_column_transformer((encoder, ["site"]), remainder="passthrough"), lda()
    )
    result = lc.report(model.fit(frame, y), frame[["noise", "site", "size"]], y, cv=3)
    assert result.method == "cross-validated" and result.importance_frame().index[0] == "size"
    assert result.rule_frame().index[0] == "remainder__size"


# The numbers


def test_both_estimates_match_independent_ones():
    X, y = two_classes(2000, 2000)
    model = Model("minimax").fit(X, y)
    result, b, c = lc.report(model, X, y, cv=3), model.coef_[0], -model.intercept_[0]
    plugged = lc.NormalPair.from_samples(X[y == 0], X[y == 1]).evaluate(b, c)
    assert result.formula_errors == pytest.approx([plugged.error1, plugged.error2])
    assert result.errors == pytest.approx(true_errors(model), abs=0.025)
    exact = stats.binomtest(result.confusion[0, 1], 2000).proportion_ci()
    assert result.intervals[0] == pytest.approx(tuple(exact), abs=0.005)
    assert result.importances == pytest.approx([0.5 - true_errors(model).mean(), 0, 0], abs=0.03)
    assert (result.importance_intervals[:, 0] > 0).tolist() == [True, False, False]


@pytest.mark.parametrize("criterion", ["bayes", "minimax"])
def test_formula_errors_are_errors_not_bounds(criterion):
    X, epoch = map(np.asarray, lc.datasets.load_skulls())
    model, rng, simulated = Model(criterion).fit(X, epoch), np.random.default_rng(0), []
    for label in model.classes_:
        own = X[epoch == label].astype(float)
        draws = rng.multivariate_normal(own.mean(axis=0), np.cov(own.T), 20_000)
        simulated.append(np.mean(model.predict(draws) != label))
    assert lc.report(model, X, epoch, cv=2).formula_errors == pytest.approx(simulated, abs=0.015)


@pytest.mark.parametrize("positive", [0, 1])
def test_the_diagnostic_measures(positive):
    model, (X, y) = lda().fit(*two_classes(50, 50, p=1, seed=1)), two_classes(70, 40, p=1)
    result = lc.report(model, X.round(), y, positive=positive, prevalence=0.02)  # with ties
    caught, cleared = (np.mean(result.predictions[y == k] == k) for k in (positive, 1 - positive))
    assert (result.sensitivity, result.specificity) == pytest.approx((caught, cleared))
    exact = stats.binomtest(result.confusion[0, 1], 70).proportion_ci()
    assert result.intervals[0] == pytest.approx(tuple(exact))
    odds = 0.02 / 0.98 * caught / (1 - cleared)
    assert result.positive_predictive_value == pytest.approx(odds / (1 + odds))

    pairs = (1 + np.sign(result.scores[y == positive, None] - result.scores[y != positive])) / 2
    sd = np.hypot(stats.sem(pairs.mean(axis=0)), stats.sem(pairs.mean(axis=1)))
    assert result.auc == pytest.approx(roc_auc_score(y == positive, result.scores))
    assert result.delong_interval == pytest.approx(stats.norm.interval(0.95, pairs.mean(), sd))
    curve = next(line for line in drawn(result, "plot_roc").lines if "AUC" in line.get_label())
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(result.auc)


def test_a_perfect_sample_is_not_a_perfect_test():
    X, y = two_classes(10, 10, gap=30)
    frame = lc.report(lda().fit(X, y), X, y).diagnostic_frame()
    assert (
        (frame["estimate"] == 1).all() and (frame["high"] == 1).all() and (frame["low"] < 0.8).all()
    )


def test_new_rows_may_lack_a_class():
    X, y = load_iris(return_X_y=True)
    result = lc.report(lda().fit(X[::2], y[::2]), X[1:100:2], y[1:100:2])
    assert (
        result.auc == 1 and result.sizes.tolist() == [25, 25, 0] and "no rows of 2" in repr(result)
    )


def test_wild_rows_are_named_by_the_frames_index():
    X, y = two_classes(60, 60)
    X[7, 1] = 1e4
    frame = pd.DataFrame(X, index=[f"case {i}" for i in range(120)])
    with pytest.warns(UserWarning):
        model = Model().fit(frame, y)
    result = lc.report(model, frame[::-1], y[::-1], cv=3)
    assert result.outlier_rows.tolist() == ["case 7"] and "'case 7'" in repr(result)
    assert result.rows_frame().query("wild").index.tolist() == ["case 7"]
    assert result.formula_errors.max() < 0.25


@pytest.mark.parametrize("k", [2, 3])
def test_gaps_are_taken_and_counted(k):
    X, y = (part[-50 * k :] for part in load_iris(return_X_y=True))
    X[np.random.default_rng(0).permutation(X.size).reshape(X.shape) < X.size / 5] = np.nan
    result = lc.report(Model().fit(X, y), X, y, cv=3)
    assert "20% of the cells are missing" in repr(result) and "nan" not in repr(result)
    assert result.errors.mean() < 0.15 and result.formula_errors.mean() < 0.15


def test_a_guaranteed_cap_is_judged_when_one_fold_has_every_gap():
    X, y = two_classes(100, 100)
    X[5, 1] = np.nan
    model = Model("fixed_error", protected_class=1, shrinkage=0, pooling=1).fit(X, y)
    result = lc.report(model, X, y)
    assert result.scores[5] == pytest.approx(model.decision_function(X)[5], abs=1)


# Tables and plots


@pytest.mark.parametrize("options", [{}, {"criterion": "fixed_error", "protected_class": 1}])
def test_the_printed_rule_gives_the_models_labels(options):
    X, y = two_classes(100, 100, p=40)
    X = 1013.2 + X / 100
    model = Model(**options).fit(X, y)
    title, _, *lines = repr(lc.report(model, X, y, cv=5)).split("\n\n")[-1].splitlines()
    score = sum(float(weight) * X[:, int(j)] for j, weight, _ in map(str.split, lines))
    score -= float(title.split("exceeds ")[1].split(",")[0])
    assert score == pytest.approx(model.decision_function(X), abs=1e-3)
    assert ((score > 0) == model.predict(X)).all()


def test_a_column_that_a_step_has_changed_loses_its_name():
    X, y = two_classes(40, 40)
    frame = pd.DataFrame(X, columns=list("abc"))
    for step, names in [
        (StandardScaler(), [f"transformed {c}" for c in "abc"]),
        (SelectKBest(k=1), ["a"]),
    ]:
        model = make_pipeline(step, lda()).fit(frame, y)
        assert list(lc.report(model, frame, y, cv=2).columns) == names


@pytest.mark.parametrize("case", ["three classes", "wide", "barely enough to guarantee"])
def test_labels_and_columns_stay_text(case):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X, model, plots = X.rename(columns={X.columns[0]: "<i>$x"}), lda(), PLOTS[:5]
    if case == "wide":
        (X, y), model, plots = two_classes(10, 10, 1500), Model(), PLOTS[:3] + PLOTS[4:]
    elif case != "three classes":
        model = Model("fixed_error", protected_class="<b>", shrinkage=0.1, pooling=1)
        (X, y), plots = two_classes(63, 63), PLOTS[:4]
    y = np.array(["<b>", r"$\bad{$", "_c"])[y]
    result = lc.report(model.fit(X, y), X, y)
    assert "&lt;b&gt;" in result._repr_html_() and "<i>" not in result._repr_html_()
    assert result.to_frame().index.tolist() == result.confusion_frame().columns.tolist()
    assert all(drawn(result, name).get_xlabel() for name in plots)


def test_thirty_classes_stay_legible():
    rng, y = np.random.default_rng(0), np.arange(600) % 30
    X, names = (
        rng.normal(size=(600, 3)) + 3 * rng.normal(size=(30, 3))[y],
        np.char.mod("group %d", y),
    )
    result = lc.report(
        Model("minimax", shrinkage=0, pooling=1).fit(X[:300], names[:300]), X[300:], names[300:]
    )
    assert max(map(len, repr(result).splitlines())) < 100
    for ax in (drawn(result, name) for name in PLOTS[:3]):
        for labels in (ax.get_yticklabels(), ax.get_xticklabels()):
            boxes = [label.get_window_extent() for label in labels]
            assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert len({line.get_color() for line in drawn(result, "plot_scores").lines[:30]}) == 30


def test_reports_of_the_first_release_open_whole():
    stored = pickle.loads((Path(__file__).parent / "stored/reports/0.1.0.pickle").read_bytes())
    for result, errors, rule in stored:
        assert result.to_frame().to_dict("list") == errors
        assert result.rule_frame().to_dict("list") == rule
        assert all(drawn(result, name).get_xlabel() for name in PLOTS[:3])
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
        assert not result.errors.flags.writeable
    assert "90% intervals" in repr(stored[0][0]) and stored[0][0].auc > 0.95


@pytest.mark.parametrize(
    "options, message",
    [
        ({"model": Model()}, "not fitted"),
        ({"model": LinearDiscriminantAnalysis()}, "not a LinearDiscriminantAnalysis"),
        ({"y": np.arange(40) % 3}, "model's classes"),
        ({"X": np.full((40, 3), np.inf)}, "infinity in column 0, row 0"),
        ({"groups": np.arange(39)}, "groups must hold one label"),
        ({"groups": np.arange(40) // 20}, "needs 2 groups"),
        ({"cv": 1}, "cv must be from 2 to 40"),
        ({"cv": "five"}, "cv"),
        ({"cv": ms.KFold}, "cv must be"),
        ({"cv": ms.GroupKFold()}, "needs groups"),
        ({"cv": ms.KFold(2)}, "no rows of class 0"),
        ({"cv": [(range(30), range(25, 40))]}, "also trains on"),
        ({"cv": [(range(30), range(30, 50))]}, "beyond the 40"),
        ({"positive": 2}, "positive must be one of"),
        ({"prevalence": 5}, "prevalence must lie"),
        ({"rows": "old"}, "rows must be"),
    ],
)
def test_bad_input_is_named(options, message):
    X, y = two_classes(20, 20)
    with pytest.raises(ValueError, match=message):
        lc.report(**{"model": lda().fit(X, y), "X": X, "y": y, **options})


def test_too_few_rows_are_refused():
    X, y = two_classes(2, 2)
    with pytest.raises(ValueError, match="needs 3 rows"):
        lc.report(Model().fit(X, y), X, y)


def test_the_whole_table_is_not_new_to_a_model_of_its_rare_class_and_a_few_others():
    X, y = np.random.default_rng(0).normal(size=(1000, 30)), np.arange(1000) < 20
    with pytest.raises(ValueError, match="rows='training'"):
        lc.report(Model().fit(X[:40], y[:40]), X, y)


def test_a_search_over_a_pipeline_is_searched_in_each_fold_of_groups():
    rng, y, groups = np.random.default_rng(0), np.arange(400) // 2 % 2, np.arange(400) // 2
    X, steps = rng.normal(0.8 * y[:, None], size=(400, 10)), make_pipeline(SelectKBest(), Model())
    search = ms.GridSearchCV(steps, {"selectkbest__k": [1, 10]}, cv=ms.StratifiedGroupKFold(2))
    search.fit(X, y, groups=groups, andersonbahadurclassifier__groups=groups)
    assert lc.report(search, X, y, groups, cv=3, importance=False).errors.max() < 0.2


def test_products_of_scaled_columns_do_not_pass_for_raw_ones():
    X, y = two_classes(40, 40)
    frame = pd.DataFrame(X[:, :2], columns=["a", "b"])
    model = make_pipeline(StandardScaler(), PolynomialFeatures(include_bias=False), lda())
    names = lc.report(model.fit(frame, y), frame, y, importance=False).rule_frame().index
    assert sorted(names) == [f"transformed {name}" for name in ("a", "a b", "a^2", "b", "b^2")]


def test_a_contingency_table_takes_a_baseline():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 2, [0] * 4 + [1] * 4
    counts = [200, 80, 50, 20, 15, 30, 40, 90]
    model, rival = Model().fit(X, y, counts), LinearDiscriminantAnalysis()
    table = lc.report(model, X, y, sample_weight=counts, baseline=rival).baseline_frame()
    assert table.loc["error", "baseline"] == pytest.approx(105 / 525, abs=0.03)
