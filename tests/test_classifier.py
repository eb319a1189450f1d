"""What the classifier promises: its landmarks, its criteria, and scikit-learn's conventions."""

import pickle
import re
import tracemalloc

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import linclass as lc

Model = lc.AndersonBahadurClassifier
CRITERIA = ["bayes", "minimax", "fixed_error"]
PAPER = {"shrinkage": 0, "pooling": 0, "threshold": "normal"}
X, y = load_breast_cancer(return_X_y=True)
pytestmark = pytest.mark.filterwarnings("ignore::linclass.OutlierWarning")


def Capped(protected_class=1, **options):
    return Model("fixed_error", protected_class=protected_class, **options)


def model_for(criterion, **options):
    return Capped(**options) if criterion == "fixed_error" else Model(criterion, **options)


@parametrize_with_checks([Model("bayes"), Model("minimax")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@parametrize_with_checks([Capped(confidence=None), Capped()])
def test_a_cap_passes_the_checks_unless_it_must_refuse_their_data(estimator, check):
    try:
        check(estimator)
    except (AssertionError, ValueError) as fault:
        refusals = "protected_class must be one of|rows to count equally|To cap the error"
        assert re.search(refusals, f"{fault} {fault.__context__}")


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_no_shrinkage_and_full_pooling_is_lda(load):
    X, y = load(return_X_y=True)
    lda = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    assert Model(shrinkage=0, pooling=1).fit(X, y).predict_proba(X) == pytest.approx(
        lda.predict_proba(X), abs=1e-6
    )


@pytest.mark.parametrize("p", [40, 300])
def test_it_is_still_lda_with_more_columns_than_rows(p):
    labels = np.arange(60) % 3
    rows = np.random.default_rng(0).normal(size=(60, p)) + labels[:, None] / 2
    ours, lda = Model(shrinkage=0, pooling=1), LinearDiscriminantAnalysis()
    found, expected = (m.fit(rows[:30], labels[:30]).predict_proba(rows) for m in (ours, lda))
    assert found == pytest.approx(expected, abs=1e-4)
    assert np.abs(ours.transform(rows)) == pytest.approx(np.abs(lda.transform(rows)), abs=1e-4)


def test_the_normal_threshold_is_the_papers_rule():
    pair = lc.NormalPair.from_samples(X[y == 0], X[y == 1])
    for options, rule in [
        ({"criterion": "minimax"}, pair.minimax()),
        ({"priors": (0.2, 0.8), "costs": {0: 3, 1: 1}}, pair.bayes((0.2, 0.8), (3, 1))),
        ({"criterion": "fixed_error", "protected_class": 1}, pair.fixed_error(error2=0.05)),
        ({"criterion": "fixed_error", "protected_class": 0}, pair.fixed_error(error1=0.05)),
    ]:
        scores = Model(**options, **PAPER).fit(X, y).decision_function(X)
        assert scores == pytest.approx(X @ rule.b - rule.c, abs=1e-6)


@pytest.mark.parametrize("name", ["Crossed ellipses", "Two Bayes basins", "Worse than a coin"])
@pytest.mark.parametrize("moments", [False, True])
def test_defaults_approach_the_best_rule_on_normal_data(name, moments):
    pair, rng = lc.explore.stage.PAIRS[name], np.random.default_rng(0)
    first = rng.multivariate_normal(pair.mean1, pair.cov1, 8000)
    second = rng.multivariate_normal(pair.mean2, pair.cov2, 12_000)

    def fitted(model):
        if moments:
            model.fit_moments({0: lc.Moments.from_data(first), 1: lc.Moments.from_data(second)})
        else:
            model.fit(np.r_[first, second], np.repeat([0, 1], [8000, 12_000]))
        return pair.evaluate(model.coef_[0], -model.intercept_[0])

    rule = fitted(Model())
    assert (
        0.4 * rule.error1 + 0.6 * rule.error2
        < pair.compare((0.4, 0.6)).risks["best linear"] + 0.003
    )
    rule = fitted(Model("minimax"))
    assert max(rule.error1, rule.error2) < pair.minimax().error1 + 0.01


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
@pytest.mark.parametrize("threshold", ["auto", "normal"])
def test_probabilities_agree_with_predict_and_never_underflow(load, threshold):
    X, y = load(return_X_y=True)
    model, far = Model(threshold=threshold).fit(X[::2], y[::2]), np.r_[X, 300 * X, -300 * X]
    logs = model.predict_log_proba(far)
    assert np.isfinite(logs).all() and (logs.min() < -1000) == (threshold == "normal")
    assert np.exp(logs).sum(axis=1) == pytest.approx(1)
    assert (logs.argmax(axis=1) == model.predict(far)).all()
    assert threshold == "normal" or log_loss(y[1::2], model.predict_proba(X[1::2])) < 0.16


def test_costs_move_decisions_and_not_probabilities():
    even, wary = (
        Model(costs=costs, shrinkage=0.1, pooling=0.5).fit(X, y) for costs in (None, (30, 1))
    )
    assert np.sum(wary.predict(X) == 0) > np.sum(even.predict(X) == 0)
    assert wary.predict_proba(X) == pytest.approx(even.predict_proba(X))


@pytest.mark.parametrize("options", [{}, PAPER])
def test_a_constant_best_rule_has_finite_scores(options):
    rng, labels = np.random.default_rng(0), np.arange(4000) % 2
    rows = (rng.normal(size=4000) * np.where(labels, 1, 3) + labels)[:, None]
    model = Model(priors=(0.97, 0.03), **options).fit(rows, labels)
    assert not model.predict(100 * rows).any()
    assert np.isfinite(model.decision_function(100 * rows)).all()
    assert not model.predict_proba(100 * rows).argmax(axis=1).any()
    assert options == PAPER or (np.diff(model.predict_proba([[-2], [0], [2]])[:, 1]) > 0).all()


LAWS = {
    "skewed": lambda rng, n: rng.lognormal(size=(n, 3)),
    "tied": lambda rng, n: rng.poisson(1, size=(n, 3)).astype(float),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("protected", [0, 1])
def test_the_cap_holds_with_its_confidence(law, protected):
    rng, labels, fits = np.random.default_rng(protected), np.repeat([0, 1], 60), 200
    fresh, broken = LAWS[law](rng, 20_000) + protected, 0
    model = Model(
        "fixed_error",
        max_error=0.1,
        confidence=0.8,
        protected_class=protected,
        shrinkage=0.1,
        pooling=0.5,
    )
    for _ in range(fits):
        model.fit(LAWS[law](rng, 120) + labels[:, None], labels)
        broken += np.mean(model.predict(fresh) != protected) > 0.1
    assert 0 < broken <= stats.binom.ppf(0.999, fits, 0.2)


@pytest.mark.parametrize("n", [15, 60])
def test_without_confidence_the_cap_holds_on_average(n):
    rng, labels = np.random.default_rng(n), np.repeat([0, 1], n)
    truth, errors = lc.NormalPair(np.zeros(5), np.eye(5), np.ones(5), np.eye(5)), []
    for _ in range(150):
        model = Capped(confidence=None).fit(rng.normal(size=(2 * n, 5)) + labels[:, None], labels)
        errors.append(truth.evaluate(model.coef_[0], -model.intercept_[0]).error2)
    assert 0.03 < np.mean(errors) < 0.06


def test_too_few_protected_rows_are_refused_with_the_number_needed():
    rows = np.r_[np.flatnonzero(y == 0), np.flatnonzero(y == 1)[:61]]
    assert Capped().fit(X[rows], y[rows]).protected_class_ == 1
    with pytest.raises(ValueError, match="needs 61 .*59 .*there are 60.*confidence=None"):
        Capped().fit(X[rows[:-1]], y[rows[:-1]])


@pytest.mark.parametrize("criterion", CRITERIA)
def test_weights_batches_and_moments_equal_fit(criterion):
    options = {"criterion": criterion, "shrinkage": 0.1, "pooling": 0.3, "threshold": "normal"}
    options = model_for(**options).get_params()
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    expected = (
        Model(**options).fit(X.repeat(weights, axis=0), y.repeat(weights)).decision_function(X)
    )
    batched = Model(**options)
    for rows in np.array_split(np.argsort(y), 9):  # the first batches hold one class only
        batched.partial_fit(X[rows], y[rows], [0, 1], weights[rows])
    table = {k: lc.Moments.from_data(X[y == k], weights[y == k]) for k in (1, 0)}
    resumed = (
        Model(**options)
        .fit(X[:300], y[:300], weights[:300])
        .partial_fit(X[300:], y[300:], None, weights[300:])
    )
    for model in (
        Model(**options).fit(X, y, weights),
        batched,
        Model(**options).fit_moments(table),
        resumed,
    ):
        assert model.decision_function(X) == pytest.approx(expected, abs=1e-7)


def test_what_needs_rows_is_refused():
    assert not hasattr(Capped(), "partial_fit") and not hasattr(Capped(), "fit_moments")
    with pytest.raises(ValueError, match="sample_weight"):
        Capped().fit(X, y, X[:, 0])
    with pytest.raises(NotFittedError, match="Class 1 has 0 rows"):
        Model().partial_fit(X[y == 0], y[y == 0], [0, 1]).predict(X)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_pipelines_grid_search_and_pickling(criterion):
    pipeline = make_pipeline(StandardScaler(), model_for(criterion))
    search = GridSearchCV(pipeline, {"andersonbahadurclassifier__pooling": [0, "auto"]}, cv=3).fit(
        X, y
    )
    assert search.best_score_ > 0.9
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


@pytest.mark.parametrize("criterion", ["bayes", "minimax"])
@pytest.mark.parametrize("share", [0.5, 0.3])
def test_wide_data_need_little_memory_and_match_nearest_centroid(criterion, share):
    rng, p = np.random.default_rng(0), 20_000

    def draw(n):
        labels = (np.arange(n) < share * n).astype(int)
        return rng.standard_normal((n, p), np.float32) + np.float32(0.07) * labels[:, None].astype(
            np.float32
        ), labels

    train, test = draw(100), draw(1000)
    tracemalloc.start()
    model = Model(criterion).fit(*train)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert model.score(*test) > NearestCentroid().fit(*train).score(*test) - 0.02


def test_tall_data_are_not_copied():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 1_000_000)
    rows = rng.integers(0, 100, (len(labels), 50), np.int8)
    tracemalloc.start()
    Model().fit(rows, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.1 * 8 * rows.size


def test_the_average_cap_holds_for_counts():
    rng, counts, errors = np.random.default_rng(0), np.arange(40), []
    model = Capped(confidence=None, shrinkage=0, pooling=0)
    for _ in range(300):
        model.fit(rng.poisson(np.repeat([1, 3.5], 100))[:, None], np.repeat([0, 1], 100))
        errors.append(stats.poisson.pmf(counts, 3.5) @ (model.predict(counts[:, None]) == 0))
    assert 0.01 < np.mean(errors) < 0.05


@pytest.mark.parametrize("criterion", ["bayes", "minimax"])
@pytest.mark.parametrize("spread", [0.2, 2])
def test_labels_among_many_classes_are_those_of_all_the_pairs(criterion, spread):
    rng, y = np.random.default_rng(0), np.arange(2000) % 40
    X = rng.normal(size=(2000, 5)) * (1 + y[:, None] % 3) + spread * rng.normal(size=(40, 5))[y]
    model = lc.AndersonBahadurClassifier(criterion, outliers="keep").fit(X, y)
    X[::7, 1], X[::11] = np.nan, 1e4 * X[::11]
    assert (model.predict(X) == model.decision_function(X).argmax(axis=1)).all()
