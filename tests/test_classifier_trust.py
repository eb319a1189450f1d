"""The defaults on awkward but ordinary tables: accidents of the sample, typos, weights and order."""

import pickle
import warnings
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from pairs import seeds
from scipy.stats import binom, norm
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

import linclass as lc

Model = lc.AndersonBahadurClassifier
pytestmark = pytest.mark.filterwarnings("ignore::linclass.OutlierWarning")


def shifted(rng, sizes, p, gap):
    """Unit normal classes whose means are `gap` apart along the first column."""
    y = np.repeat(range(len(sizes)), sizes)
    return rng.normal(size=(len(y), p)) + np.outer(gap * y, np.eye(p)[0]), y


def true_errors(model, gap):
    (b,), (c,) = model.coef_, model.intercept_
    return norm.cdf(np.array([c, -gap * b[0] - c]) / np.linalg.norm(b))


def noise(rng, y, p):
    return rng.normal(size=(len(y), p))


def scattered(y, p, spread):
    return spread * np.random.default_rng(0).normal(size=(y.max() + 1, p))[y]


# Each family has its class sizes, and draws rows for given labels.
FAMILIES = {
    "rare flag": (
        [500, 250],
        lambda r, y: np.c_[noise(r, y, 2) + y[:, None], y * (r.random(len(y)) < 0.02)],
    ),
    "lucky flips": (
        [3, 3],
        lambda r, y: np.c_[noise(r, y, 1) + 6 * y[:, None], noise(r, y, 40) > 0],
    ),
    "lucky and wide": (
        [5, 5],
        lambda r, y: np.c_[noise(r, y, 30) + 2 * y[:, None], noise(r, y, 300) > 0],
    ),
    "columns near rows": ([20, 20], lambda r, y: noise(r, y, 38) + 0.6 * y[:, None]),
    "tiny classes": ([3] * 12, lambda r, y: noise(r, y, 4) + scattered(y, 4, 2)),
    "tiny minority": ([400, 4], lambda r, y: noise(r, y, 8) + 1.2 * y[:, None]),
    "heavy tails": ([60, 90], lambda r, y: r.standard_t(2.5, (len(y), 12)) + 0.8 * y[:, None]),
    "skewed": ([80, 50], lambda r, y: np.exp(noise(r, y, 8) + 0.8 * y[:, None])),
    "counts": ([40, 40, 25], lambda r, y: r.poisson(0.3 * np.exp(scattered(y, 30, 0.6)))),
    "no signal": ([40, 70], lambda r, y: noise(r, y, 20)),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_default_keeps_up_with_shrinkage_lda(family):
    (sizes, draw), rng, found = FAMILIES[family], np.random.default_rng(1), []
    y = np.repeat(range(len(sizes)), sizes)
    z = np.repeat(y, 1500 // len(y))
    rival = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis("lsqr", shrinkage="auto"))
    for _ in range(12):
        X, Z = draw(rng, y), draw(rng, z)
        fits = [model.fit(X, y) for model in (Model(), rival)]
        found.append([(1 - m.score(Z, z), log_loss(z, m.predict_proba(Z))) for m in fits])
    (error, loss), (their_error, their_loss) = np.mean(found, axis=0)
    assert error < their_error + 0.015 and loss < 1.15 * their_loss + 0.02


def test_a_column_that_separates_hundreds_of_rows_is_used():
    rng = np.random.default_rng(0)
    (X, y), (Z, z) = shifted(rng, [150, 150], 5, 1), shifted(rng, [2000, 2000], 5, 1)
    assert Model().fit(np.c_[X, y], y).score(np.c_[Z, z], z) == 1


def test_copies_share_a_vote_in_wide_data():
    X, y = shifted(np.random.default_rng(0), [15, 15], 300, 3)
    copied = np.c_[X, np.outer(X[:, 5], np.arange(1, 200))]
    expected = Model().fit(X, y).decision_function(X)
    assert Model().fit(copied, y).decision_function(copied) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("criterion", ["bayes", "fixed_error"])
@pytest.mark.parametrize("X", [np.ones((140, 2)), np.tile([[1.0], [1], [2], [2]], (35, 1))])
def test_equal_means_give_a_constant_rule(criterion, X):
    y, options = np.arange(140) % 2, {"priors": (0.3, 0.7)}
    if criterion == "fixed_error":
        options = {"protected_class": 1, "confidence": None}
    assert Model(criterion, **options).fit(X, y).predict(X).all()
    with pytest.raises(ValueError, match="same mean"):
        Model("minimax").fit(X, y)


# Probabilities


def test_many_clear_classes_are_called_with_confidence():
    rng, y = np.random.default_rng(0), np.repeat(range(20), 30)
    X, Z = (noise(rng, y, 10) + scattered(y, 10, 2.2) for _ in range(2))
    model = Model().fit(X, y)
    assert model.predict_proba(Z).max(axis=1).mean() == pytest.approx(model.score(Z, y), abs=0.02)


def test_rare_priors_give_rare_risks():
    rng = np.random.default_rng(0)
    Z, _ = shifted(rng, [9900, 100], 5, 1.5)
    fits = [Model(priors=(0.99, 0.01)).fit(*shifted(rng, [50, 50], 5, 1.5)) for _ in range(20)]
    assert 0.007 < np.median([fit.predict_proba(Z)[:, 1].mean() for fit in fits]) < 0.015


def test_probabilities_rank_rows_that_all_get_one_label():
    X, y = shifted(np.random.default_rng(0), [4900, 100], 3, 2)
    X[y == 1] /= 2
    model = Model().fit(X, y)
    assert model.predict(X).mean() < 0.002 and roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.78


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_costs_never_move_probabilities_and_priors_move_them_by_bayes_rule(load):
    X, y = load(return_X_y=True)
    plain, priors = Model().fit(X, y), np.arange(1, y.max() + 2) / np.arange(1, y.max() + 2).sum()
    assert (Model(costs={0: 50}).fit(X, y).predict_proba(X) == plain.predict_proba(X)).all()
    expected = plain.predict_proba(X) * priors / plain.priors_
    expected /= expected.sum(axis=1, keepdims=True)
    found = Model(priors=priors).fit(X, y).predict_proba(X)
    assert found == pytest.approx(expected, abs=1e-9 if len(priors) == 2 else 0.05)


def test_batches_are_as_calibrated_as_one_fit():
    rng, y = np.random.default_rng(0), np.repeat(range(6), 500)
    X, Z = (
        scattered(y, 4, 1.2) + np.exp(scattered(5 - y, 4, 0.6)) * noise(rng, y, 4) for _ in "XZ"
    )
    whole, parts = Model().fit(X, y), Model().partial_fit(X, y, range(6))
    assert log_loss(y, parts.predict_proba(Z)) < 1.05 * log_loss(y, whole.predict_proba(Z))


def test_a_narrow_class_is_cut_at_its_edge():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    pair = lc.NormalPair([0], [[1]], [1], [[0.05**2]])
    model = Model().fit(y[:, None] + np.where(y, 0.05, 1)[:, None] * noise(rng, y, 1), y)
    found, best = pair.evaluate(model.coef_[0], -model.intercept_[0]), pair.bayes()
    assert found.error1 + found.error2 < best.error1 + best.error2 + 0.01


# Wild values


@given(seeds)
@settings(max_examples=15)
def test_mistyped_rows_are_listed_and_stay_out_of_the_moments(seed):
    rng = np.random.default_rng(seed)
    X, y = shifted(rng, [80, 60, 40], 4, 3)
    X += 30
    rows = np.sort(rng.choice(180, 5, replace=False))
    X[rows, rng.integers(4, size=5)] *= rng.choice([0.1, 10, 100, -1], 5)
    with pytest.warns(lc.OutlierWarning, match="5 rows .* row 'r[0-9]+'"):
        model = Model().fit(pd.DataFrame(X, [f"r{i}" for i in range(180)]), y)
    clean, labels = np.delete(X, rows, axis=0), np.delete(y, rows)
    assert model.outlier_rows_.tolist() == rows.tolist()
    assert deepcopy(model).partial_fit(clean, labels).outlier_rows_.tolist() == rows.tolist()
    assert model.means_ == pytest.approx(np.array([clean[labels == k].mean(0) for k in range(3)]))


@pytest.mark.parametrize(
    "options", [{"outliers": "keep"}, {"shrinkage": 0, "pooling": 1}, {"threshold": "normal"}]
)
def test_every_row_is_kept_on_request_and_by_the_textbook_rules(options):
    X, y = shifted(np.random.default_rng(0), [50, 50], 2, 3)
    X[3, 1] = 1000
    with warnings.catch_warnings(action="error"):
        model = Model(**options).fit(X, y)
        Model(**options).partial_fit(X, y, [0, 1])
    assert not len(model.outlier_rows_) and model.means_[0] == pytest.approx(X[:50].mean(axis=0))


def test_batches_fit_as_memory_does_and_store_no_row():
    rng, y = np.random.default_rng(0), np.arange(40_000) % 2
    X = np.c_[rng.lognormal(y, 0.7), rng.normal(50 + y, 1)]
    X[[30, 25_000], 1], X[5::11, 0], model = [500, 5], -9999, Model()
    with pytest.warns(lc.OutlierWarning) as caught:
        for rows in np.split(np.arange(40_000), 40):
            model.partial_fit(X[rows], y[rows], [0, 1])
        assert model.outlier_rows_.tolist() == [30, 25_000]
        memory = Model().fit(X, y)
    assert "column 1, row 30" in " ".join(str(one.message) for one in caught)
    assert model.class_counts_.tolist() == [20_000] * 2
    assert (
        model.score(X[100:20_000], y[100:20_000])
        > memory.score(X[100:20_000], y[100:20_000]) - 0.003
    )
    stored = pickle.dumps(model)
    assert len(stored) < 15_000 and not any(x.tobytes() in stored for x in X[::7, 1])


def test_a_stored_model_goes_on_and_still_knows_a_slip():
    X, y = shifted(np.random.default_rng(0), [200, 200], 3, 3)
    model = pickle.loads(pickle.dumps(Model().partial_fit(X + 20, y, [0, 1])))
    with pytest.warns(lc.OutlierWarning, match="row 401"):
        model.partial_fit([[20, 20, 20], [200, 20, 20]], [0, 0])
    assert model.score(X + 20, y) > 0.9


def test_a_batch_is_copied_and_a_bad_one_changes_nothing():
    X, y = shifted(np.random.default_rng(0), [50, 50], 2, 3)
    expected, buffer = Model().fit(X, y).coef_, X.copy()
    model = Model().partial_fit(buffer, y, [0, 1])
    buffer[:] = 1e200
    with pytest.raises(ValueError, match="rescale"):
        model.partial_fit(buffer, y)
    assert model.coef_ == pytest.approx(expected)


def test_oversampling_does_not_pass_for_evidence():
    rng, broken = np.random.default_rng(0), 0
    model = Model("fixed_error", protected_class=1)
    for _ in range(40):
        X, y = shifted(rng, [300, 100], 10, 2)
        rows = np.r_[:300, rng.integers(300, 400, 400)]
        broken += true_errors(model.fit(X[rows], y[rows]), 2)[1] > 0.05
    assert broken <= binom.ppf(0.99, 40, 0.05)
    first, second = X[rng.integers(300, 400, (2, 200))]
    with pytest.raises(ValueError, match="SMOTE"):
        model.fit(np.r_[X, first + rng.random((200, 1)) * (second - first)], np.r_[y, [1] * 200])


# The guarantee


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("n", [100, 274])
def test_sorted_rows_keep_the_guarantee(sign, n):
    rng, broken = np.random.default_rng(n), 0
    for _ in range(150):
        X, y = shifted(rng, [100, n], 1, 2)
        order = np.argsort(sign * X[:, 0])
        broken += (
            true_errors(Model("fixed_error", protected_class=1).fit(X[order], y[order]), 2)[1]
            > 0.05
        )
    assert 0 < broken <= binom.ppf(0.999, 150, 0.05)


def test_with_groups_the_cap_holds_for_a_new_subject():
    rng, subject, broken = np.random.default_rng(0), np.repeat(range(60), 8), []
    model = Model("fixed_error", max_error=0.2, confidence=0.9, protected_class=1)
    for _ in range(80):
        X, y = shifted(rng, [30, 30], 3, 2)
        X, y = 0.99**0.5 * X[subject] + 0.1 * noise(rng, subject, 3), y[subject]
        broken.append(
            [true_errors(model.fit(X, y, groups=g), 1.99)[1] > 0.2 for g in (None, subject)]
        )
    ignored, respected = np.sum(broken, axis=0)
    assert respected <= binom.ppf(0.99, 80, 0.1) < ignored
    assert np.isin(subject, subject[model.set_aside_rows_]).sum() == len(model.set_aside_rows_)


def test_a_column_fixed_by_design_does_not_fix_the_rows_that_are_set_aside():
    rng, model, chosen = np.random.default_rng(0), Model("fixed_error", protected_class=1), set()
    for _ in range(10):
        X, y = shifted(rng, [100, 100], 1, 0.3)
        chosen.add(tuple(model.fit(np.c_[X, (1 - y) * (np.arange(200) % 2)], y).set_aside_rows_))
    assert len(chosen) == 10


def test_an_average_cap_counts_subjects_and_not_their_rows():
    rng, errors = np.random.default_rng(0), []
    model = Model("fixed_error", max_error=0.1, confidence=None, protected_class=1)
    for _ in range(25):
        X, y = shifted(rng, [100, 100], 1, 2)
        subject = np.repeat(range(200), np.where(X[:, 0] > 2, 10, 2))
        errors.append(true_errors(model.fit(X[subject], y[subject], groups=subject), 2)[1])
    assert 0.07 < np.mean(errors) < 0.12
    with pytest.raises(ValueError, match="had groups"):
        Model().fit(X[subject], y[subject], groups=subject).partial_fit(X, y)


def test_routed_groups_reach_the_model_unasked():
    X, y = shifted(np.random.default_rng(0), [60, 60], 2, 4)
    with config_context(enable_metadata_routing=True):
        groups = {"groups": np.arange(120) % 12}
        assert cross_val_score(Model(), X, y, cv=GroupKFold(3), params=groups).min() > 0.9


def test_the_guarantee_repeats_and_counts_its_rows():
    X, y = shifted(np.random.default_rng(0), [100, 68], 3, 2)
    first, again, other = (
        Model("fixed_error", protected_class=1, random_state=s).fit(X, y) for s in (0, 0, 1)
    )
    assert first.intercept_ == again.intercept_ != other.intercept_
    assert (
        tuple(first.guarantee_) == (0.05, 0.95, 59, 1, 9) and y[first.set_aside_rows_].sum() == 59
    )


def test_rows_that_were_set_aside_are_never_screened():
    X, y = shifted(np.random.default_rng(0), [100, 68], 2, 6)
    X[100:120, 0] -= 50
    model = Model("fixed_error", protected_class=1).fit(X, y)
    assert model.predict(X[model.set_aside_rows_]).all()


def test_two_rows_and_a_flag_can_choose_a_direction():
    y = np.repeat([0, 1], [60, 61])
    for rng in map(np.random.default_rng, range(30)):
        X = np.c_[(rng.random(121) < 0.94) * y, noise(rng, y, 1)]
        model = Model("fixed_error", protected_class=1).fit(X, y)
        assert model.predict(X[model.set_aside_rows_]).all()


# Weights and switches


@pytest.mark.parametrize("fit", ["fit", "partial_fit"])
def test_weights_constant_in_each_class_are_priors(fit):
    X, y = shifted(np.random.default_rng(0), [300, 30], 20, 2.5)
    options = {"classes": [0, 1]} if fit == "partial_fit" else {}
    expected = getattr(Model(priors="equal"), fit)(X, y, **options).predict_proba(X)
    for weights in (compute_sample_weight("balanced", y), np.where(y, 1000, 100)):
        model = getattr(Model(), fit)(X, y, sample_weight=weights, **options)
        assert model.predict_proba(X) == pytest.approx(expected)


@given(seeds)
@settings(max_examples=10)
def test_fractions_have_no_scale_and_whole_numbers_count_rows(seed):
    rng = np.random.default_rng(seed)
    X, y = shifted(rng, [30, 20, 20][: rng.integers(2, 4)], 4, 1.5)
    fractions, counts = rng.random(len(y)), rng.integers(0, 4, len(y))
    small, large = (Model().fit(X, y, scale * fractions).coef_ for scale in (1e-7, 3e4))
    assert small == pytest.approx(large, rel=1e-4)
    repeated = Model().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert Model().fit(X, y, counts).predict_proba(X) == pytest.approx(
        repeated.predict_proba(X), abs=1e-5
    )


def test_weights_too_extreme_to_square_are_named_and_counts_keep_a_wide_model_small():
    X, y = shifted(np.random.default_rng(0), [10, 10], 1000, 2)
    for scale in (1e-170, 1e170):
        with pytest.raises(ValueError, match="sample_weight is outside"):
            Model().fit(X, y, scale * np.arange(1, 21))
    assert len(pickle.dumps(Model().fit(X, y, np.arange(100, 120)))) < 1e6


def test_boosting_turns_the_next_rule_toward_the_mistakes():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    y = (X > -0.5).all(axis=1)
    boosted = AdaBoostClassifier(Model(), n_estimators=25).fit(X, y)
    first, second = (model.predict(X) != y for model in boosted.estimators_[:2])
    assert second[first].mean() < 0.9 and boosted.estimator_errors_[1] < 0.5
    assert boosted.score(X, y) > 0.85


@pytest.mark.parametrize(
    "options", [{}, {"criterion": "minimax"}, {"criterion": "fixed_error", "protected_class": 0}]
)
def test_numbers_only_skip_the_search(options):
    X, y = load_breast_cancer(return_X_y=True)
    first = Model(**options).fit(X, y)
    again = clone(first).set_params(shrinkage=first.shrinkage_, pooling=first.pooling_).fit(X, y)
    assert again.decision_function(X) == pytest.approx(first.decision_function(X))


def test_predictions_follow_the_coefficients_and_not_later_parameters():
    X, y = shifted(np.random.default_rng(0), [50, 50], 2, 2)
    model = Model().fit(X, y)
    before = model.predict_proba(X)
    assert (model.set_params(criterion="minimax").predict_proba(X) == before).all()
    assert not hasattr(model.fit(X, y).set_params(criterion="bayes"), "predict_proba")
    model.coef_[:], model.intercept_ = [[0, 1]], np.array([-0.5])
    assert model.decision_function(X) == pytest.approx(X[:, 1] - 0.5)


# Many classes


@pytest.mark.parametrize("way", ["rows", "moments", "formula"])
def test_three_on_a_line_share_the_error(way):
    model = Model("minimax", threshold="normal" if way == "formula" else "auto")
    grid = norm.ppf((np.arange(5000) + 0.5) / 5000)[:, None]
    if way == "rows":
        model.fit(np.concatenate([grid + 2 * k for k in range(3)]), np.repeat(range(3), 5000))
    else:
        model.fit_moments({k: lc.Moments(10**6, [2.0 * k], [[1.0]]) for k in range(3)})
    errors = [np.mean(model.predict(grid + 2 * k) != k) for k in range(3)]
    assert errors == pytest.approx([0.2198] * 3, abs=0.006)


def test_each_row_of_the_coefficients_favours_the_second_of_its_pair():
    X, y = load_wine(return_X_y=True)
    names = np.array(["c", "a", "b"])[y]
    model = Model().fit(X, names)
    assert model.pairs_.tolist() == [["a", "b"], ["a", "c"], ["b", "c"]]
    for (first, second), scores in zip(
        model.pairs_, (X @ model.coef_.T + model.intercept_).T, strict=True
    ):
        assert np.median(scores[names == first]) < 0 < np.median(scores[names == second])


@pytest.mark.parametrize("k", [2, 3, 12])
def test_the_surest_answers_allow_for_wrong_labels_that_training_did_not_show(k):
    rng, y = np.random.default_rng(k), np.arange(1200) % k
    model = lc.AndersonBahadurClassifier().fit(rng.normal(20 * np.eye(k)[y]), y)
    probabilities = model.predict_proba(rng.normal(20 * np.eye(k)[y]))
    assert 1 - probabilities[np.arange(1200), y] == pytest.approx(1 / 1400, rel=0.01)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("name", ["priors", "costs"])
def test_the_least_probability_moves_no_label_however_uneven_the_weights(k, name):
    rng, y = np.random.default_rng(k), np.arange(60) % k
    weights = np.array([1e-6, 1, 1])[:k] / (k - 1 + 1e-6)
    X = rng.normal(30 * np.eye(k)[y])
    model = lc.AndersonBahadurClassifier(**{name: weights}).fit(X, y)
    assert (model.predict(X) == y).all()
    assert (model.predict_proba(X)[np.arange(60), y] > 0.89).all()


@pytest.mark.filterwarnings("ignore::linclass.OutlierWarning")
@pytest.mark.parametrize("fault", ["one clinic", "a code throughout"])
def test_an_odd_batch_does_not_take_over_a_stored_model(fault):
    rng, y = np.random.default_rng(0), np.arange(20_000) % 2
    X = np.c_[rng.normal(55 + 6 * y, 10), rng.normal(0.8 * y)]
    late = (np.arange(20_000) < 4000) & (X[:, 0] > 70)
    batch = X[late] if fault == "one clinic" else X[late] * [0, 1] - [9999, 0]
    model = Model("minimax").fit(X[~late], y[~late]).partial_fit(batch, y[late])
    assert np.mean(model.predict(X) == Model("minimax").fit(X, y).predict(X)) > 0.98
