"""Every function that learns from rows takes the same tables, and survives the same faults."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import linclass as lc

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
rng = np.random.default_rng(0)
SKULLS, EPOCH = lc.datasets.load_skulls(as_frame=True)
y = EPOCH.to_numpy(str)
X = SKULLS.astype(float).assign(
    site=pd.Categorical(rng.choice(["Abydos", "Giza", "Thebes"], 150)),
    lead=rng.lognormal(np.arange(150) / 100),
)
NEW = X[::19]


def classifier(X, y, new=NEW, **options):
    return lc.AndersonBahadurClassifier(priors="equal", **options).fit(X, y).predict_proba(new)


def identify(X, y, new=NEW, **options):
    return lc.identify(new, X, y, **options).posteriors


def nearest(X, y, new=NEW, **options):
    return lc.nearest_population(new, X, y, **options).squared_distances


def compare(X, y, new=None, **options):
    return lc.compare_groups(X, y, **options).squared_distances


def explore(X, y, new=None, **options):
    readout = lc.explore.data(X, y, **options).readout
    return [float(text[8:13]) for text in readout.values() if text.startswith("formula")]


every = pytest.mark.parametrize("call", [classifier, identify, nearest, compare, explore])


@every
def test_a_factor_is_the_same_in_every_library(call):
    expected, polars = call(X, y), pl.from_pandas(X)
    assert len(expected)
    for table in [
        X.assign(site=X.site.cat.reorder_categories(["Thebes", "Abydos", "Giza"], ordered=True)),
        polars,
        polars.cast({"site": pl.Enum(["Thebes", "unused", "Giza", "Abydos"])}),
        pa.Table.from_pandas(X.set_axis(rng.permutation(150))),
    ]:
        assert call(table, y) == pytest.approx(expected)
    with pytest.raises(ValueError, match=r"'site' holds text.*Categorical"):
        call(X.astype({"site": str}), y)


@every
@settings(max_examples=5)
@given(st.floats(-6, 6), st.floats(-100, 100), st.sampled_from([-1, 1]))
def test_skew_needs_no_unit_and_no_origin(call, power, origin, sign):
    moved = X.assign(lead=(X.lead + origin) * sign * 10**power).iloc[:, ::-1]
    expected = call(X, y, skew="auto")
    assert call(moved, y, moved[::19], skew="auto") == pytest.approx(expected, rel=1e-5)
    assert call(X, y) != pytest.approx(expected, rel=1e-5)


@every
def test_a_slip_is_named_and_does_little_harm(call):
    typed = X.assign(bl=X.bl.mask(X.index == 70, 10 * X.bl))
    with pytest.warns(lc.OutlierWarning, match="column 'bl', row 70"):
        found = call(typed, y)
    clean = np.array(call(X.drop(index=70), np.delete(y, 70)))
    harm = np.abs(call(typed, y, outliers="keep") - clean).max()
    assert np.abs(found - clean).max() < harm / 2


@every
def test_a_code_is_a_missing_value(call):
    coded = X.index % 5 == 1
    with pytest.warns(lc.OutlierWarning, match="-9999 in column 'nh'"):
        found = call(X.assign(nh=X.nh.mask(coded, -9999)), y)
    assert found == pytest.approx(call(X.assign(nh=X.nh.mask(coded)), y))


@every
def test_empty_rows_and_columns_change_nothing(call):
    sheet, labels = X.reindex(range(153)).assign(blank=np.nan), [*y, None, None, None]
    assert call(sheet, labels, NEW.assign(blank=np.nan)) == pytest.approx(call(X, y))


@every
def test_a_misspelt_label_is_named_with_its_twin(call):
    with pytest.warns(UserWarning, match="'c200BC' and 'c200bc '"):
        call(X, np.where((y == "c200BC") & (X.index % 2 == 0), "c200bc ", y))


@pytest.mark.parametrize("call", [classifier, identify, nearest])
def test_new_rows_in_other_units_are_named(call):
    penguins, species = lc.datasets.load_penguins(as_frame=True)
    new = penguins[:9].assign(body_mass_g=penguins.body_mass_g / 1000)
    with pytest.warns(lc.OutlierWarning, match=r"'body_mass_g' \(9 of 9 rows\)"):
        call(penguins, species, new)


@pytest.mark.parametrize("p", [10, 60, 400])
def test_identify_gives_the_classifiers_probabilities_at_any_width(p):
    labels = np.arange(55) % 3
    rows = np.random.default_rng(p).normal(size=(55, p)) + labels[:, None] / 4
    given = rows[10:], labels[10:], rows[:10]
    assert identify(*given) == pytest.approx(classifier(*given))


def test_an_outlier_does_not_shrink_the_picture():
    with pytest.warns(lc.OutlierWarning):
        groups = lc.compare_groups(X.assign(bl=X.bl.mask(X.index == 7, 9000)), y)
    assert np.abs(groups.scores[7]).max() > 100 > np.abs(groups.plot().dataLim.extents).max()


def test_a_report_skips_an_empty_factor():
    table = X.assign(note=pd.Categorical([None] * len(X)))
    found, clean = (
        lc.report(lc.AndersonBahadurClassifier().fit(one, y), one, y, importance=False)
        for one in (table, X)
    )
    assert found.errors == pytest.approx(clean.errors)


@pytest.mark.parametrize("options", [{"priors": "equal"}, {"criterion": "minimax"}])
def test_values_that_one_class_lacks_do_not_move_the_threshold(options):
    rng, sides = np.random.default_rng(1), np.arange(4000) % 2
    rows = rng.normal(size=(4000, 3)) + np.outer(sides, [2, 0, 0])
    rows[::4, 0] = np.nan
    model = lc.AndersonBahadurClassifier(**options).fit(rows, sides)
    assert -model.intercept_[0] / model.coef_[0, 0] == pytest.approx(1, abs=0.1)


def test_a_level_that_a_small_group_happens_to_lack_is_no_difference():
    rng, sides = np.random.default_rng(1), np.arange(330) < 30
    smokers = pd.Categorical((np.arange(330) >= 315).astype(int))
    table = pd.DataFrame({"x": rng.normal(size=330), "smoker": smokers})
    assert lc.compare_groups(table, sides).pvalue > 0.1  # Fisher's exact test gives 0.38


def test_a_sample_may_lack_some_values_of_a_factor():
    sample = X[:30].assign(site=X["site"][:30].mask(np.arange(30) % 4 == 0))
    found = lc.nearest_population(sample, X[30:], y[30:]).squared_distances
    assert found == pytest.approx(
        lc.nearest_population(X[:30], X[30:], y[30:]).squared_distances, abs=0.5
    )


def test_a_scarce_column_rules_out_strangers_and_not_members():
    rng, groups = np.random.default_rng(2), np.arange(180) % 3
    rows, members = rng.normal(size=(2, 180, 4)) + np.outer(groups, [4, 0, 0, 0])
    rows[18:, 3] = np.nan
    assert lc.identify(members, rows, groups).resembles_none.mean() < 0.06
    strangers = members + np.array([0, 6, 0, 0])
    assert lc.identify(strangers, rows, groups, outliers="keep").resembles_none.mean() > 0.9


def test_a_column_that_one_group_seldom_has_is_no_difference():
    studies = np.random.default_rng(3).normal(size=(100, 120, 3))
    studies[:, 2:60, 2] = np.nan
    found = [
        lc.compare_groups(rows, np.arange(120) // 60, outliers="keep").pvalue for rows in studies
    ]
    assert np.mean(np.less(found, 0.05)) < 0.1


def rare_traits(rng, n, p):
    labels = np.arange(n) % 2
    return 1.0 * (rng.random((n, p)) < np.where(np.arange(p) % 2 == labels[:, None], 0.06, 0.006))


def error_of(model, rows, n, new=None):
    labels = np.arange(len(rows)) % 2
    return 1 - model.fit(rows[:n], labels[:n]).score((rows if new is None else new)[n:], labels[n:])


@pytest.mark.parametrize("share", [0.02, 0.3])
@pytest.mark.parametrize("before_the_split", [False, True])
def test_an_imputer_does_not_turn_rare_traits_into_codes(share, before_the_split):
    rng, Model = np.random.default_rng(0), lc.AndersonBahadurClassifier
    rows = rare_traits(rng, 2400, 30)
    rows[rng.random(rows.shape) < share] = np.nan
    rows = SimpleImputer().fit(rows if before_the_split else rows[:400]).transform(rows)
    assert error_of(Model(), rows, 400) < error_of(Model(outliers="keep"), rows, 400) + 0.015


@pytest.mark.parametrize("kind", ["amount", "covariate"])
def test_a_code_is_not_mistaken_for_an_imputed_flag_or_for_signal(kind):
    rng, labels = np.random.default_rng(0), np.arange(1000) % 2
    age, luck = rng.normal(45, 10, 1000).round(), rng.random(1000)
    if kind == "amount":
        spent = (rng.random(1000) < 0.1 + labels / 2) * rng.choice([5, 10, 20, 40], 1000)
        rows = np.c_[np.where(luck < 0.01, 999, spent), age]
    else:
        result = 0.3 * age + 2.5 * labels + rng.normal(size=1000)
        rows = np.c_[np.where(luck < 0.03 + labels / 10, 999, age), result]
    with pytest.warns(lc.OutlierWarning, match="999 in column 0"):
        lc.AndersonBahadurClassifier().fit(rows, labels)


def test_rows_without_weight_have_no_say_in_what_was_imputed():
    rng, labels = np.random.default_rng(0), np.arange(800) % 2
    rows = np.c_[rng.random(800) < 0.03, rng.normal(size=800) + labels]
    rows[::7, 0], rows[400:, 0] = 0.031, 5
    weights, Model = np.arange(800) < 400, lc.AndersonBahadurClassifier
    without, alone = Model().fit(rows, labels, weights), Model().fit(rows[:400], labels[:400])
    assert without.coef_ == pytest.approx(alone.coef_)


def test_a_few_missing_values_cost_a_wide_table_of_rare_traits_little():
    rng, Model, costs = np.random.default_rng(0), lc.AndersonBahadurClassifier, []
    for _ in range(4):
        rows = np.c_[rare_traits(rng, 1090, 100), rng.random((1090, 800)) < 0.02]
        holed = np.where(rng.random(rows.shape) < 0.01, np.nan, rows)
        costs.append(error_of(Model(), holed, 90, rows) - error_of(Model(), rows, 90))
    assert np.mean(costs) < 0.025


def test_far_values_that_are_all_the_signal_stay_in_a_rule_but_not_in_a_test():
    rng, Model = np.random.default_rng(0), lc.AndersonBahadurClassifier
    rows = np.where(rare_traits(rng, 2600, 20), 1, rng.beta(1, 60, (2600, 20)))
    with pytest.warns(lc.OutlierWarning, match="so they were kept"):
        assert error_of(Model(), rows, 600) < error_of(Model(outliers="keep"), rows, 600) + 0.015
    with pytest.warns(lc.OutlierWarning, match="so they were kept"):
        Model().partial_fit(rows[:600], np.arange(600) % 2, [0, 1]).predict(rows[:1])
    with pytest.warns(lc.OutlierWarning, match="look like codes"):
        assert lc.compare_groups(rows[:600], np.arange(600) % 2).pvalue > 0.01


@pytest.mark.parametrize("kind", ["kernel", "lognormal"])
def test_columns_that_are_nearly_all_tail_do_no_worse_than_logistic_regression(kind):
    peer, excess = make_pipeline(StandardScaler(), LogisticRegression()), []
    for rng in map(np.random.default_rng, range(10)):
        z = rng.normal(size=(3000, 10)) + np.outer(np.arange(3000) % 2, np.resize([0.7, -0.7], 10))
        mixed = np.c_[np.exp(z[:, :3]), z[:, 3:6] > 1.5, z[:, 6:8]]
        kernel = make_pipeline(StandardScaler(), Nystroem(n_components=80, gamma=1, random_state=0))
        rows = kernel.fit_transform(mixed) if kind == "kernel" else np.exp(4 * z)
        with warnings.catch_warnings(action="ignore"):
            ours = error_of(lc.AndersonBahadurClassifier(), rows, 1000)
        excess.append(ours - error_of(peer, rows, 1000))
    assert np.mean(excess) < 0.01
